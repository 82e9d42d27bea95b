"""What a crawl has shown about the entries of a published sitemap.

An entry leaves the sitemap only on evidence. That is its own answer, or that no link leads to it in a crawl without a
hole. A hole is a page or sitemap that failed, so that what it links to may not have been reached.
"""

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cached_property

from crawlkit import urls
from crawlkit.checks.probes import NotFoundPages
from crawlkit.options import Options
from crawlkit.sitemap.googlebot import GooglebotRules
from crawlkit.store.queued_url import Role
from crawlkit.store.reader import CrawlReader, SideFile, StoredResponse, side_file, side_files
from crawlkit.store.topology import Topology
from crawlkit.store.walk import Walk
from crawlkit.text.masking import has_secret
from crawlkit.urls.link import Link
from crawlkit.urls.outcomes import Reason
from crawlkit.urls.parameters import Unwanted
from crawlkit.urls.routes import is_route
from crawlkit.urls.rules import UrlRules
from crawlkit.urls.scope import Scope

_GONE = (404, 410)
_MOVED_FOR_GOOD = (301, 308)
_IS_AWAY = "internal AND (is_shell OR status IN (302, 303, 307))"
# These judge the link that led to a URL, and a page that failed may have had a better one.
_REASONS_OF_THE_LINK = (
    Reason.RULE,
    Reason.NOFOLLOW,
    Reason.MAX_DEPTH,
    Reason.MAX_REDIRECTS,
    Reason.TRAP,
    Reason.UNAPPROVED,
)


class Standing(Enum):
    """What is known of an entry."""

    CRAWLED = auto()  # it gave a page, which the analysis judges like any other
    OUT = auto()  # it is gone, has moved for good, is not indexable, or the options rule it out
    IN_DOUBT = auto()  # it failed, or redirects for the time being
    UNREACHED = auto()  # no link led to it, and it was not requested
    LIVE = auto()  # no link led to it, but a request showed it fit to be listed


class EntryEvidence:
    """Reads an entry's standing from the crawl's record, as of the last commit."""

    def __init__(self, topology: Topology, options: Options) -> None:
        self._topology = topology
        self._database = topology.database
        self._options = options
        self._reader = CrawlReader(self._database)
        self._robots_failed = set(self._database.get("robots_failed", ()))
        self._googlebot = GooglebotRules(self._database)
        self._is_plain_spider = self._database.get("chooses_pages", False)
        self._rules = UrlRules(options.filters)
        self._unwanted = Unwanted(options.drop_params, options.ignore_query)

    def standing(self, url: str) -> Standing:
        if is_route(url) or has_secret(url) or self._googlebot.forbid(url):  # whatever it answers
            return Standing.OUT
        url_id = self._topology.id_of(url)
        response = self._reader.response(url_id) if url_id else None
        if response and response.status is not None:
            return self._of_answer(response)
        if self._is_ruled_out(url):
            return Standing.OUT
        if response and response.skipped == Reason.ROBOTS and urls.origin(url) in self._robots_failed:
            return Standing.IN_DOUBT
        if response and response.skipped and response.skipped not in _REASONS_OF_THE_LINK:
            return Standing.OUT
        file = side_file(self._database, url)
        return self._of_former_page(file) if file and file.role == Role.FORMER else Standing.UNREACHED

    def _of_answer(self, response: StoredResponse) -> Standing:
        if not response.internal:
            return Standing.OUT
        if response.status == 200 and not response.fault:
            return Standing.CRAWLED
        chain, loops = self._topology.chain(response.id)
        has_moved = response.status in _MOVED_FOR_GOOD and len(chain) > 1 and not loops
        return Standing.OUT if has_moved or self._ends_gone(response.id) else Standing.IN_DOUBT

    def _of_former_page(self, file: SideFile) -> Standing:
        if file.status is None:  # with an error, it was ruled out rather than requested
            return Standing.OUT if file.error else Standing.UNREACHED
        if file.status == 200:
            return Standing.OUT if file.error or self._probes.confirm(file.url, file.sketch) else Standing.LIVE
        has_moved = file.status in _MOVED_FOR_GOOD and file.redirect != file.url
        target_id = self._topology.id_of(file.redirect) if file.redirect else 0
        if file.status in _GONE or has_moved or (target_id and self._ends_gone(target_id)):
            return Standing.OUT
        return Standing.IN_DOUBT

    def _ends_gone(self, url_id: int) -> bool:
        """Tell whether the URL, after any redirects, answers that there is no such page."""
        end = self._reader.response(self._topology.chain(url_id)[0][-1])
        sketch = self._database.value("SELECT sketch FROM answer WHERE url_id = ?", end.id)
        return (end.status in _GONE and not end.fault) or self._probes.confirm(end.url, sketch)

    def _is_ruled_out(self, url: str) -> bool:
        """Tell whether the options keep the crawl from this URL, whatever links to it."""
        if self._rules.excludes(url):
            return True
        if self._is_plain_spider:  # its own code says where it goes
            return False
        is_rewritten = self._unwanted.drop([Link(url)])[0].url != url
        return is_rewritten or not self._options.follow or url not in self._scope

    @cached_property
    def _scope(self) -> Scope:
        return self._topology.scope(self._options)

    @cached_property
    def _probes(self) -> NotFoundPages:
        return NotFoundPages(self._database)


def first_hole(topology: Topology, options: Options, published: Iterable[str]) -> str | None:
    """Describe one of the crawl's holes. None means that a page which was not reached is not linked.

    `published` has the URLs of the sitemap that is to be replaced.
    """
    if topology.database.get("from_jobdir"):
        return "this run is only one part of the job in JOBDIR"
    failed = min(_failed_sitemaps(topology), default=None) or min(_failed_pages(topology, options), default=None)
    return failed or min(_pages_that_are_away(topology, published), default=None)


def _pages_that_are_away(topology: Topology, published: Iterable[str]) -> Iterator[str]:
    """Describe the published pages whose links were not seen, as they redirect for now or show nothing."""
    database = topology.database
    if not database.value(f"SELECT 1 FROM answer WHERE {_IS_AWAY}"):
        return
    for url in published:
        status = database.value(f"SELECT status FROM url JOIN answer ON url_id = id WHERE url = ? AND {_IS_AWAY}", url)
        if status == 200:
            yield f"{url} shows nothing without scripts"
        elif status:
            yield f"{url} redirects for the time being"


def _failed_sitemaps(topology: Topology) -> Iterator[str]:
    """Describe the sitemaps that could not be read. One that was only guessed at need not exist."""
    files = side_files(topology.database, Role.SITEMAP)
    expected = {url for file in files if file.named for url in (file.url, file.redirect)}
    for file in files:
        is_absent = file.status in _GONE or (200 <= (file.status or 0) < 400 and not file.has_entries)
        if file.error and (file.url in expected or not is_absent):
            yield f"{file.url} failed ({file.error})"
    if url := topology.database.get("unread_robots_file"):
        yield f"{url} failed"


def _failed_pages(topology: Topology, options: Options) -> Iterator[str]:
    failures = dict(_failures(topology, options))
    # A browser may need any script or data to show a page's links, and another spider may read links from anything.
    if failures and not (options.render or topology.database.get("chooses_pages")):
        failures = _without_assets(failures, topology)
    for url_id, how in failures.items():
        yield f"{topology.url(url_id)} failed ({how})"


def _failures(topology: Topology, options: Options) -> Iterator[tuple[int, str]]:
    """Yield the id of each URL in scope that gave neither a page nor word that there is none, and what it gave."""
    reader = CrawlReader(topology.database)
    for response in reader.unsuccessful():
        if response.internal and (response.fault or response.status not in _GONE):
            yield response.id, response.describe()
    for url_id in topology.redirects:
        _, loops = topology.chain(url_id)
        if loops and reader.response(url_id).internal:
            yield url_id, "redirect loop"
    if origins := set(topology.database.get("robots_failed", ())):
        scope = topology.scope(options)
        for url_id, url in reader.skipped(Reason.ROBOTS):
            if urls.origin(url) in origins and url in scope:
                yield url_id, "its robots.txt could not be read"


def _without_assets(failures: dict[int, str], topology: Topology) -> dict[int, str]:
    """Keep the failures that a visitor can open or a sitemap lists, directly or by a redirect."""
    walk = Walk(topology)
    is_opened = {url_id: walk.clicked[url_id] or walk.listed[url_id] for url_id in failures}
    for url_id in topology.forwards:
        if walk.clicked[url_id] or walk.listed[url_id]:
            is_opened[topology.route(url_id)[0][-1]] = True
    return {url_id: how for url_id, how in failures.items() if is_opened[url_id]}
