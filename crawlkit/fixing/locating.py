"""When a crawl ends: storing the source of each place, and the edit that would mend it."""

from collections.abc import Iterator
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from crawlkit import urls
from crawlkit.fixing.destinations import Destination, Destinations, FileDestination, NoEditError, NoSuggestionError
from crawlkit.fixing.generator import LinkInFile, SiteGenerator
from crawlkit.fixing.matching import LinkMatcher, name_of
from crawlkit.fixing.page_sources import PageSources
from crawlkit.fixing.queries import Edit, PageLink, SourceQueries
from crawlkit.fixing.redirects import RedirectJudge
from crawlkit.fixing.respelling import Speller, relative_file
from crawlkit.fixing.source_files import SourceFiles, encoded
from crawlkit.fixing.syntaxes import SourceLink
from crawlkit.inputs.host import FileHost
from crawlkit.inputs.project_files import from_here
from crawlkit.options import Options
from crawlkit.store.results import Source
from crawlkit.store.topology import Topology


class _Occurrence(NamedTuple):
    """Tells apart the occurrences of one link of the sources that may each need another edit."""

    is_own: bool  # whether it is on the page that its file makes
    page: str  # empty, unless where the link leads depends on it
    finding_id: int


def locate_links(
    topology: Topology, queries: SourceQueries, options: Options, host: FileHost | None, home: str
) -> None:
    """Find where the links of the findings were written, and store that with the edits that would mend them."""
    base = host.base if host else urls.folder(home)
    outputs = [topology.database.path.parent.resolve()]
    if host:
        outputs.append(host.root)
    files = SourceFiles(options.sources, left_out=outputs)
    pages = PageSources(files, ((url, host.file_for(url) if host else None) for url in queries.pages()), base)
    generator = SiteGenerator(files, pages, queries, base)
    redirects = RedirectJudge(topology, queries, base)
    destinations = Destinations(topology, redirects, generator, check_anchors=options.runs("missing_anchor"))
    _Locator(queries, generator, destinations).run()


class _Locator:
    """Goes through the pages that have a faulty link, and gathers the sources and the edits."""

    def __init__(self, queries: SourceQueries, generator: SiteGenerator, destinations: Destinations) -> None:
        self._queries = queries
        self._generator = generator
        self._destinations = destinations
        self._speller = Speller(generator)
        self._faults = queries.faults_by_link
        names = {name_of(link) for link in queries.links() if link.id in self._faults}
        self._namesakes = {link.id: link for link in queries.links() if name_of(link) in names}
        self._matcher = LinkMatcher(generator, {link.id: name_of(link) for link in self._namesakes.values()})
        sound = [link for link in self._namesakes.values() if link.id not in self._faults]
        self._sound_as_written = {link.written for link in sound}
        self._sound_in_a_language = {
            (generator.without_language(link.url), link.fragment) for link in sound if link.url
        }
        self._has_anchor = cache(queries.has_anchor)
        self._edits: dict[tuple[Path, int], dict[_Occurrence, Edit]] = {}  # by file and offset

    def run(self) -> None:
        sources: dict[tuple[str, int, int | None], Source] = {}
        pages = self._queries.links_by_page(self._namesakes, self._faults.keys())
        for page, (links, candidates, is_paired) in self._matcher.matches(pages, self._faults):
            faulty = next(link for link in links if link.id in self._faults)
            for candidate in candidates:
                self._plan(candidate, page, faulty)
            if is_paired:
                for link, candidate in zip(links, cycle(candidates)):
                    sources.setdefault((page, link.id, link.line), _source_of(candidate))
        self._queries.store(sources, self._agreed_edits())

    def _plan(self, candidate: LinkInFile, page: str, link: PageLink) -> None:
        """Note the edit that this page needs at a link of the sources, or why there is none."""
        file, spelling = candidate
        faults = self._faults[link.id]
        if not faults:
            return
        is_own = file in self._generator.pages.files_of.get(page, ())
        depends_on_page = not spelling.from_root and _depends_on_page(spelling.value)
        occurrence = _Occurrence(is_own, page if depends_on_page else "", faults[0].finding_id)
        planned = self._edits.setdefault((file.path, spelling.start), {})
        if occurrence in planned:
            return
        try:
            if not is_own and self._works_elsewhere(spelling, link):
                raise NoEditError("it works on other pages")
            new, is_guess = self._replacement(candidate, page, link)
            reason = f"{new} is only a guess" if is_guess else None
        except NoEditError as error:
            new = None
            reason = str(error)
        old = encoded(file.text[spelling.start : spelling.end])
        planned[occurrence] = Edit(_source_of(candidate), file.digest, spelling.start, old, new, reason)

    def _works_elsewhere(self, spelling: SourceLink, link: PageLink) -> bool:
        """Tell whether a template's link, which may lead elsewhere on each page or in each language, works on some."""
        if spelling.value.startswith("#"):  # such a link is not stored where its anchor exists
            return self._has_anchor(unquote(link.fragment))
        if spelling.from_root and link.url:
            return (self._generator.without_language(link.url), link.fragment) in self._sound_in_a_language
        return _depends_on_page(spelling.value) and link.written in self._sound_as_written

    def _replacement(self, candidate: LinkInFile, page: str, link: PageLink) -> tuple[str, bool]:
        """Return what to write in place of the link, and whether that is a guess. Raises `NoEditError`."""
        faults = self._faults[link.id]
        try:
            destination = self._destinations.page_for(link, faults)
        except NoSuggestionError:
            meant = self._destinations.file_for(candidate) if faults[0].fix == "target" else None
            if meant is None:
                raise
            return self._replacement_by_file(candidate, link, meant)
        return self._speller.spelt(candidate, page, link, destination), destination.is_guess

    def _replacement_by_file(self, candidate: LinkInFile, link: PageLink, meant: FileDestination) -> tuple[str, bool]:
        """Link to a source file. If that is prose, it must make a page, which must have the link's fragment."""
        fragment = link.fragment
        is_guess = meant.is_guess
        target = self._generator.files.by_path.get(meant.path)
        if target and target.is_prose:
            url = self._generator.pages.page_of.get(target)
            if url is None:
                raise NoEditError(f"{relative_file(candidate, meant.path)} may be meant, but no page is made from it")
            self._queries.suggest(self._faults[link.id][0].finding_id, url)
            _, fragment, is_guess = self._destinations.verified(Destination(url, fragment, is_guess))
        return self._speller.spelt_as_file(candidate, meant.path, fragment), is_guess

    def _agreed_edits(self) -> Iterator[Edit]:
        """Yield one edit for each link. Its own page decides; without one, all that show it must want the same."""
        for planned in self._edits.values():
            edits = [edit for occurrence, edit in planned.items() if occurrence.is_own] or list(planned.values())
            if len({edit.new for edit in edits}) == 1:
                yield next((edit for edit in edits if edit.reason), edits[0])  # a guess on any page is a guess
            else:
                yield edits[0]._replace(new=None, reason="the pages that show it need different links")


def _source_of(candidate: LinkInFile) -> Source:
    file, link = candidate
    return Source(from_here(file.path).as_posix(), *file.position(link.start))


def _depends_on_page(reference: str) -> bool:
    return reference.startswith("#") or urls.is_path_relative(reference)
