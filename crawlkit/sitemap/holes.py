"""The holes of a crawl: the pages and sitemaps that failed, so that what they link to may not have been reached."""

from collections.abc import Iterable, Iterator

from crawlkit import urls
from crawlkit.options import Options
from crawlkit.store.queued_url import Role
from crawlkit.store.reader import CrawlReader
from crawlkit.store.side_files import side_files
from crawlkit.store.topology import Topology
from crawlkit.store.walk import Walk
from crawlkit.urls.outcomes import Reason

GONE = (404, 410)
_IS_AWAY = "internal AND (is_shell OR status IN (302, 303, 307))"


def first_hole(topology: Topology, options: Options, published: Iterable[str]) -> str | None:
    """One of the crawl's holes, in words. None means that a page which was not reached is not linked.

    `published` has the URLs of the sitemap that is to be replaced.
    """
    if topology.database.get("from_jobdir"):
        return "this run is only one part of the job in JOBDIR"
    failed = min(_failed_sitemaps(topology), default=None) or min(_failed_pages(topology, options), default=None)
    return failed or min(_pages_that_are_away(topology, published), default=None)


def _pages_that_are_away(topology: Topology, published: Iterable[str]) -> Iterator[str]:
    """The published pages that now redirect for the time being, or show nothing, so that their links were not seen."""
    database = topology.database
    if not database.value(f"SELECT 1 FROM answer WHERE {_IS_AWAY}"):
        return
    for url in published:
        if status := database.value(
            f"SELECT status FROM url JOIN answer ON url_id = id WHERE url = ? AND {_IS_AWAY}", url
        ):
            yield f"{url} shows nothing without scripts" if status == 200 else f"{url} redirects for the time being"


def _failed_sitemaps(topology: Topology) -> Iterator[str]:
    """A sitemap that was only guessed at need not exist."""
    files = side_files(topology.database, Role.SITEMAP)
    expected = {url for file in files if file.named for url in (file.url, file.redirect)}
    for file in files:
        is_absent = file.status in GONE or (200 <= (file.status or 0) < 400 and not file.has_entries)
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
    """The id of each URL in scope that gave neither a page nor word that there is none, and what it gave."""
    reader = CrawlReader(topology.database)
    for answer in reader.unsuccessful():
        if answer.internal and (answer.fault or answer.status not in GONE):
            yield answer.id, answer.describe()
    for url_id in topology.redirects:
        if topology.chain(url_id)[1] and reader.answer(url_id).internal:
            yield url_id, "redirect loop"
    if origins := set(topology.database.get("robots_failed", ())):
        scope = topology.scope(options)
        for url_id, url in reader.skipped(Reason.ROBOTS):
            if urls.origin(url) in origins and url in scope:
                yield url_id, "its robots.txt could not be read"


def _without_assets(failures: dict[int, str], topology: Topology) -> dict[int, str]:
    """Those that a visitor can open or a sitemap lists, directly or by a redirect."""
    walk = Walk(topology)
    is_opened = {url_id: walk.clicked[url_id] or walk.listed[url_id] for url_id in failures}
    for url_id in topology.forwards:
        if walk.clicked[url_id] or walk.listed[url_id]:
            is_opened[topology.route(url_id)[0][-1]] = True
    return {url_id: how for url_id, how in failures.items() if is_opened[url_id]}
