"""When a crawl ends: storing the source of each place, and the edit that would mend it."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from crawlkit import urls
from crawlkit.fixing.destinations import Destination, Destinations, NoEditError, NoSuggestionError
from crawlkit.fixing.matching import Matcher, name_of
from crawlkit.fixing.queries import Edit, PageLink, SourceQueries
from crawlkit.fixing.readings import Address, Candidate, Readings
from crawlkit.fixing.redirects import Redirects
from crawlkit.fixing.respelling import Speller
from crawlkit.fixing.routes import Routes
from crawlkit.fixing.source_files import SourceFiles, encoded
from crawlkit.fixing.syntaxes.source_link import SourceLink
from crawlkit.inputs.host import Host
from crawlkit.inputs.project_files import from_here
from crawlkit.options import Options
from crawlkit.store.results import Source
from crawlkit.store.topology import Topology

_Span = tuple[Path, int]


def locate_sources(topology: Topology, options: Options, host: Host | None, home: str) -> None:
    queries = SourceQueries(topology)
    if not home or not queries.faults_by_link:
        queries.store({}, [])
        return
    base = host.base if host else urls.folder(home)
    files = SourceFiles(options.sources, [topology.database.path.parent.resolve(), *([host.root] if host else [])])
    routes = Routes(files, ((url, host.file_for(url) if host else None) for url in queries.pages()), base)
    destinations = Destinations(topology, Redirects(topology, queries, base), options.check_anchors)
    _Locator(queries, Readings(files, routes, base), destinations).run()


class _Locator:
    def __init__(self, queries: SourceQueries, readings: Readings, destinations: Destinations) -> None:
        self._queries, self._readings, self._destinations = queries, readings, destinations
        self._speller = Speller(readings, queries)
        self._faults = queries.faults_by_link
        names = {name_of(link) for link in queries.links() if link.id in self._faults}
        self._namesakes = {link.id: link for link in queries.links() if name_of(link) in names}
        self._matcher = Matcher(readings, {link.id: name_of(link) for link in self._namesakes.values()})
        sound = [link for link in self._namesakes.values() if link.id not in self._faults]
        self._sound_as_written = {link.written for link in sound}
        self._sound_in_a_language = {(readings.without_language(link.url), link.fragment) for link in sound if link.url}
        self._has_anchor = cache(queries.has_anchor)
        self._edits: dict[_Span, dict[tuple[bool, str, int], Edit]] = {}

    def run(self) -> None:
        sources: dict[tuple[str, int, int | None], Source] = {}
        pages = self._queries.links_by_page(self._namesakes, self._faults.keys())
        for page, (links, candidates, is_paired) in self._matcher.matches(pages, self._faults):
            faulty = [link for link in links if link.id in self._faults]
            for candidate in candidates:
                self._plan(candidate, page, faulty[0])
            for number, link in enumerate(links if is_paired else ()):
                candidate = candidates[number % len(candidates)]
                sources.setdefault((page, link.id, link.line), _source_of(candidate))
        self._queries.store(sources, self._agreed_edits())

    def _plan(self, candidate: Candidate, page: str, link: PageLink) -> None:
        file, spelling = candidate
        faults = self._faults[link.id]
        is_own = file in self._readings.routes.files_of.get(page, ())
        depends_on_page = not spelling.from_root and _depends_on_page(spelling.value)
        planned = self._edits.setdefault((file.path, spelling.start), {})
        key = (is_own, page if depends_on_page else "", faults[0].finding_id if faults else 0)
        if not faults or key in planned:
            return
        try:
            if not is_own and self._works_elsewhere(spelling, link):
                raise NoEditError("it works on other pages")
            new, is_guess = self._replacement(candidate, page, link)
            reason = f"{new} is only a guess" if is_guess else None
        except NoEditError as error:
            new, reason = None, str(error)
        old = encoded(file.text[spelling.start : spelling.end])
        source = _source_of(candidate)
        planned[key] = Edit(source, file.digest, spelling.start, old, new, reason)

    def _works_elsewhere(self, spelling: SourceLink, link: PageLink) -> bool:
        """A template's link may lead somewhere else on each page, or in each language."""
        if spelling.value.startswith("#"):  # such a link is not stored where its anchor exists
            return self._has_anchor(unquote(link.fragment))
        if spelling.from_root and link.url:
            return (self._readings.without_language(link.url), link.fragment) in self._sound_in_a_language
        return _depends_on_page(spelling.value) and link.written in self._sound_as_written

    def _replacement(self, candidate: Candidate, page: str, link: PageLink) -> tuple[str, bool]:
        """What to write in place of the link, and whether that is a guess. Raises `NoEditError`."""
        faults = self._faults[link.id]
        try:
            destination = self._destinations.of(link, faults)
        except NoSuggestionError:
            if faults[0].kind != "broken" or not (meant := self._speller.file_meant(candidate)):
                raise
        else:
            return self._speller.spelt(candidate, page, link, destination), destination.is_guess
        fragment, is_guess = link.fragment, meant.is_guess
        target = self._readings.files.by_path.get(meant.path)
        if target and target.is_prose:
            if not (url := self._readings.routes.page_of.get(target)):
                raise NoEditError(f"{meant.address} may be meant, but no page is made from it")
            self._queries.suggest(faults[0].finding_id, url)
            _, fragment, is_guess = self._destinations.verified(Destination(url, fragment, is_guess))
        address = meant.address + Address.of(candidate.link.value).query
        return self._speller.in_place(candidate, address, fragment), is_guess

    def _agreed_edits(self) -> Iterator[Edit]:
        """A link's own page decides. If it has none, all the pages that show it must want the same."""
        for planned in filter(None, self._edits.values()):
            edits = [edit for (is_own, *_), edit in planned.items() if is_own] or list(planned.values())
            if len({edit.new for edit in edits}) == 1:
                yield next((edit for edit in edits if edit.reason), edits[0])  # a guess on any page is a guess
            else:
                yield edits[0]._replace(new=None, reason="the pages that show it need different links")


def _source_of(candidate: Candidate) -> Source:
    file, link = candidate
    return Source(from_here(file.path).as_posix(), *file.position(link.start))


def _depends_on_page(reference: str) -> bool:
    return reference.startswith("#") or urls.is_path_relative(reference)
