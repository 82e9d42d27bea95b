"""When a crawl ends: storing the source of each place, and the edit that would mend it."""

import posixpath
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from crawlkit import urls
from crawlkit.fixing.destinations import Destination, Destinations, FileDestination, NoEditError, NoSuggestionError
from crawlkit.fixing.generator import LinkInFile, LinkParts, SiteGenerator
from crawlkit.fixing.git.evidence import Move
from crawlkit.fixing.matching import LinkMatcher, name_of
from crawlkit.fixing.moves import GitMoves
from crawlkit.fixing.page_sources import PageSources
from crawlkit.fixing.queries import Edit, LinkFault, PageLink, SourceQueries, Story
from crawlkit.fixing.redirects import RedirectJudge
from crawlkit.fixing.respelling import Speller, relative_file
from crawlkit.fixing.source_files import PROSE, SourceFiles, encoded
from crawlkit.fixing.syntaxes import SourceLink
from crawlkit.inputs.file_types import content_type
from crawlkit.inputs.host import FileHost
from crawlkit.inputs.kinds import input_of
from crawlkit.inputs.project_files import from_here
from crawlkit.options import Options
from crawlkit.store.results import Source
from crawlkit.store.topology import Topology
from crawlkit.urls.link import EXEMPT, UNCHECKED


class _Occurrence(NamedTuple):
    """Tells apart the occurrences of one link of the sources that may each need another edit."""

    is_own: bool  # whether it is on the page that its file makes
    page: str  # empty, unless where the link leads depends on it
    finding_id: int


def locate_links(topology: Topology, options: Options, host: FileHost | None, home: str) -> None:
    """Find where the links of the findings were written, and store that with the edits that would mend them."""
    queries = SourceQueries(topology)
    base = host.base if host else urls.folder(home)
    outputs = [topology.database.path.parent.resolve()]
    if host:
        outputs.append(host.root)
    files = SourceFiles(options.sources, left_out=outputs)
    pages = PageSources(files, ((url, host.file_for(url) if host else None) for url in queries.pages()), base)
    generator = SiteGenerator(files, pages, queries, base)
    redirects = RedirectJudge(topology, queries, base)
    destinations = Destinations(topology, redirects, generator, check_anchors=options.runs("missing_anchor"))
    with ExitStack() as cleanups:
        root = host.root if host and not input_of(options).is_built else None
        moves = GitMoves(generator, root, cleanups)
        _Locator(queries, generator, destinations, moves, host).run()
        queries.store_notes([*sorted(moves.limits), *moves.strays()], moves.is_outside_git)


class _Locator:
    """Goes through the pages that have a faulty link, and gathers the sources and the edits."""

    def __init__(
        self,
        queries: SourceQueries,
        generator: SiteGenerator,
        destinations: Destinations,
        moves: GitMoves,
        host: FileHost | None,
    ) -> None:
        self._moves = moves
        self._host = host
        self._stories: dict[int, dict[Source, Story]] = {}  # by finding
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
            exempt = set()
            if is_paired and len(links) == len(candidates):
                exempt = {each for link, each in zip(links, candidates, strict=True) if link.flags & EXEMPT}
            for candidate in candidates:
                if candidate not in exempt:
                    self._plan(candidate, page, faulty)
            if is_paired:
                for link, candidate in zip(links, cycle(candidates)):
                    sources.setdefault((page, link.id, link.line), _source_of(candidate))
        self._queries.store(sources, self._agreed_edits())
        self._queries.explain(self._stories)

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
        if fault := _dead_end(link, faults):
            # In a generator's sources only the build knows the anchors, so there a fragment stays as it is.
            fragment = "" if link.flags & UNCHECKED else link.fragment
            if move := self._moves.of(candidate, page, link, fragment):
                return self._replacement_by_move(candidate, page, link, fault, move)
        try:
            destination = self._destinations.page_for(link, faults)
        except NoSuggestionError:
            meant = self._destinations.file_for(candidate) if faults[0].fix == "target" else None
            if meant is None:
                raise
            return self._replacement_by_file(candidate, link, meant)
        return self._speller.spelt(candidate, page, link, destination), destination.is_guess

    def _replacement_by_move(
        self, candidate: LinkInFile, page: str, link: PageLink, fault: LinkFault, move: Move
    ) -> tuple[str, bool]:
        """Lead a link to where Git shows that its target is now, and say so in its finding."""
        stories = self._stories.setdefault(fault.finding_id, {})
        stories[_source_of(candidate)] = Story(move.story, None)
        if move.path is None:
            raise NoEditError(move.story)
        fragment = link.fragment if move.fragment is None else move.fragment
        is_guess = not move.is_certain
        url = self._url_of(move.path)
        if root := self._moves.root:
            new = self._speller.spelt_in_repository(candidate, link, root, move.path, fragment)
        elif url is None:
            raise NoEditError(f"{move.story}, but the site does not have that")
        else:
            destination = self._destinations.verified(Destination(url, fragment, is_guess))
            _, fragment, is_guess = destination
            if url != link.url and _names_a_source_file(candidate):
                new = self._speller.spelt_as_file(candidate, move.path, fragment)
            else:
                new = self._speller.spelt(candidate, page, link, destination)
        suggestion = f"{url}#{fragment}" if url and fault.fix == "fragment" else url
        stories[_source_of(candidate)] = Story(move.story, suggestion)
        return new, is_guess

    def _url_of(self, path: Path) -> str | None:
        """Return the URL of a source file's page, or of its copy in the site."""
        file = self._generator.files.by_path.get(path)
        if url := file and self._generator.pages.page_of.get(file):
            return url
        for url in self._moves.urls_for(path):
            if self._destinations.is_live(url) or (self._host and self._host.file_for(url)):
                return url
        return None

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


def _dead_end(link: PageLink, faults: list[LinkFault]) -> LinkFault | None:
    """Return the fault that a change of the sources may have caused: a dead target, or a missing anchor."""
    if any(fault.fix == "final_url" for fault in faults):
        return None
    return next((fault for fault in faults if fault.is_internal and fault.url.partition("#")[0] == link.url), None)


def _names_a_source_file(candidate: LinkInFile) -> bool:
    """Tell whether a link in prose is the way to another file of the sources, which a generator turns into a URL."""
    file, link = candidate
    path = LinkParts.of(link.value).path
    if not file.is_prose or link.is_html or link.from_root or not urls.is_path_relative(path):
        return False
    extension = posixpath.splitext(path)[1]
    return extension in PROSE or content_type(path).startswith("image/")


def _source_of(candidate: LinkInFile) -> Source:
    file, link = candidate
    return Source(from_here(file.path).as_posix(), *file.position(link.start))


def _depends_on_page(reference: str) -> bool:
    return reference.startswith("#") or urls.is_path_relative(reference)
