"""Requests that are no resources: sitemap files, probes for the not-found page, and former pages."""

import re
from collections.abc import Iterator
from itertools import islice

from crawlkit import urls
from crawlkit.core.crawl import Crawl
from crawlkit.core.responses import html_text
from crawlkit.downloadhandlers.messages import FetchResponse, Read
from crawlkit.frontier.former_pages import FormerPages
from crawlkit.frontier.frontier import Frontier
from crawlkit.frontier.not_found_probes import NO_SUCH_PAGE, NotFoundProbes
from crawlkit.frontier.robots_files import RobotsFiles, location_in
from crawlkit.items import LinkBatch, PageItem
from crawlkit.options.checks import facts_to_read
from crawlkit.parsing.media import type_of as type_of
from crawlkit.parsing.not_found import fingerprint
from crawlkit.parsing.reader import Reader
from crawlkit.parsing.scan import Received
from crawlkit.parsing.sitemaps import MAX_BYTES, Entry, read_sitemap
from crawlkit.parsing.sitemaps.entries import SitemapError
from crawlkit.store.queued_url import QueuedUrl, Role
from crawlkit.store.reader import CrawlReader
from crawlkit.text import status_text
from crawlkit.urls.link import Link
from crawlkit.urls.outcomes import NO_ANSWER, Outcome
from crawlkit.urls.resolver import resolve_links

BODIES: dict[str, Read] = {Role.SITEMAP: Read.SUCCESS, Role.PROBE: Read.EVERYTHING, Role.FORMER: Read.MARKUP}

_ROBOTS_ROLE = "robots"
_ENTRIES_AT_ONCE = 1000
_MAX_NESTING = 20


class SideRequests:
    """Queues the side files that a crawl needs, and records their responses."""

    def __init__(
        self, crawl: Crawl, frontier: Frontier, reader: Reader, robots_files: RobotsFiles, former_pages: FormerPages
    ) -> None:
        self._crawl = crawl
        self._options = options = crawl.options
        self._frontier = frontier
        self._files = frontier.side_files
        self._reader = reader
        self._robots_files = robots_files
        self._former_pages = former_pages
        self._probes = NotFoundProbes(crawl)
        self._sources = options.sitemap_sources if options.follow else ()
        self._origins_seen: set[str] = set()
        self._known_pages: set[str] = set()  # that sitemap files redirect to
        self._stores_alternates = "markup" in facts_to_read(options)
        for source in self._sources:
            if source not in ("robots", "hierarchical") and source not in self._files:
                spelling = options.spellings.get(source, "")
                self._queue(QueuedUrl(source, role=Role.SITEMAP, spelling=spelling), named=True)

    async def discover(self, page: PageItem) -> None:
        """Queue the side files that a page in scope gives reason to request."""
        if not (page.queued.internal and 200 <= page.outcome.status < 300):
            return
        url = page.queued.url
        if probe := self._probes.for_page(url, page.document):
            self._queue(QueuedUrl(probe, role=Role.PROBE))
        if "robots" in self._sources and urls.origin(url) not in self._origins_seen:
            await self._queue_from_robots(urls.origin(url))
            self._origins_seen.add(urls.origin(url))
        if "hierarchical" in self._sources and page.document.is_html:
            self._queue_from_folders(url)

    def queue_last_probes(self) -> None:
        """Queue the probes that are known to be needed only when the queue is empty."""
        if self._crawl.commit():
            for url in sorted(set(self._probes.for_unconfirmed_pages())):
                self._queue(QueuedUrl(url, role=Role.PROBE))

    def record(self, queued: QueuedUrl, response: Received, outcome: Outcome, is_partial: bool) -> Iterator[LinkBatch]:
        """Record a response, and yield a sitemap's entries, some at a time. The caller then finishes the entry."""
        if queued.role == Role.FORMER and response.status == 200:
            self._former_pages.record(queued, response, outcome)
            return
        content_type = type_of(response.headers, response.body)
        if location := location_in(response.status, response.headers):
            target, error = self._follow(queued, location, b"Set-Cookie" in response.headers)
            self._files.end(queued.row_id, response.status, content_type, error, target)
            return
        errors: list[str] = []
        if not 200 <= response.status < 300:
            errors.append(status_text(response.status))
        elif queued.role == Role.SITEMAP:
            yield from self._read_sitemap(queued, response, is_partial, errors)
        sketch = _sketch_of(response) if queued.role == Role.PROBE else None
        self._files.end(queued.row_id, response.status, content_type, next(iter(errors), None), sketch=sketch)

    def record_failure(self, queued: QueuedUrl, error: str) -> None:
        """Record that no response came, and finish the entry."""
        self._files.end(queued.row_id, NO_ANSWER, error=error)
        self._frontier.finish(queued)

    def _queue(self, queued: QueuedUrl, named: bool = False, index_id: int | None = None) -> None:
        if self._files.add(queued.url, queued.role, named, index_id):
            queued.row_id = self._files.id_of(queued.url)
            self._frontier.queue.push(queued, urgent=True)

    async def _queue_from_robots(self, origin: str) -> None:
        """Queue the sitemaps that an origin's robots.txt names."""
        robots = await self._robots_files.of(origin)
        if robots.failure is not None:  # the sitemaps that it names are missed
            self._crawl.writer.remember("unread_robots_file", robots.url)
        if robots.rules:
            for written in robots.rules.sitemaps:
                self._queue_listed(written, robots.url)
        if not self._options.robots:  # RobotsMiddleware would otherwise answer a link to the file
            url = origin + "/robots.txt"
            response = await self._robots_files.response_for(url)
            if isinstance(response, FetchResponse) and response.status == 200 and self._files.add(url, _ROBOTS_ROLE):
                self._files.end(self._files.id_of(url), 200, type_of(response.headers, response.body))

    def _queue_from_folders(self, url: str) -> None:
        """Queue a sitemap.xml in each folder above a page, as far down as `sitemap_depth` allows."""
        folders = re.findall("[^/]+/", urls.path(url))
        if self._options.sitemap_depth >= 0:
            folders = folders[: self._options.sitemap_depth]
        for depth in range(len(folders) + 1):
            self._queue(QueuedUrl(f"{urls.origin(url)}/{''.join(folders[:depth])}sitemap.xml", role=Role.SITEMAP))

    def _queue_listed(self, written: str, source: str, index: QueuedUrl | None = None) -> None:
        """Queue a sitemap that robots.txt or an index names."""
        if url := urls.identity(written, source):
            queued = QueuedUrl(url, depth=index.depth + 1 if index else 0, role=Role.SITEMAP)
            queued.spelling = urls.spelling(written, source)
            self._queue(queued, named=True, index_id=index.row_id if index else None)
        elif self._files.add(written, Role.SITEMAP, named=True):
            error = f"{source} names it, but it is not a valid URL"
            self._files.end(self._files.id_of(written), NO_ANSWER, error=error)

    def _follow(self, queued: QueuedUrl, location: str, sets_cookie: bool) -> tuple[str | None, str | None]:
        """Follow a redirect. Return its target, or else why it is not followed."""
        target = urls.identity(location, queued.url)
        if target is None:
            return None, "it redirects to something that is not a valid URL"
        if len(queued.chain or ()) >= self._options.max_redirects:
            return None, "too many redirects"
        if queued.role == Role.SITEMAP and self._is_known_page(target):
            return None, f"it redirects to the page {target}"
        spelling = urls.spelling(location, queued.written)
        if second_try := queued.respelling(target, spelling) or queued.second_try(target, sets_cookie, spelling):
            second_try.row_id = self._files.id_of(target)
            self._frontier.queue.push(second_try, urgent=True)
        elif queued.role == Role.FORMER:
            self._former_pages.follow(queued.hop(target, sets_cookie, spelling))
        # A probe that is sent to a real page leaves that page to the crawl.
        elif queued.role == Role.SITEMAP or (NO_SUCH_PAGE in urls.path(target) and target in self._crawl.scope):
            self._queue(queued.hop(target, sets_cookie, spelling))
        return target, None

    def _is_known_page(self, url: str) -> bool:
        """Tell whether the crawl has a page at a URL. Many sites send every unknown URL to their home page."""
        writer = self._crawl.writer
        may_be_one = url not in self._known_pages and url not in self._files and writer.is_accepted(url)
        if may_be_one and self._crawl.commit() and CrawlReader(writer.database).is_html(url):
            self._known_pages.add(url)
        return url in self._known_pages

    def _read_sitemap(
        self, queued: QueuedUrl, response: Received, is_partial: bool, errors: list[str]
    ) -> Iterator[LinkBatch]:
        """Yield every whole entry, and add what is wrong with the file to `errors`."""
        self._files.drop_entries(queued.row_id)
        body = response.body
        if is_partial:
            errors.append("it is larger than 50 MiB" if len(body) > MAX_BYTES else "it was cut off")
            if body.lstrip().startswith(b"h"):  # a text file, whose last line may be half a URL
                body = body.rpartition(b"\n")[0]
        address = response.requested or response.url
        entries = _whole_entries(body, errors)
        while some := list(islice(entries, _ENTRIES_AT_ONCE)):
            if self._stores_alternates:
                self._store_alternates(some, queued.url)
            if links := [Link(each.loc, "", "sitemap", each.line, each.loc) for each in some if not each.is_sitemap]:
                batch = LinkBatch(queued.url, self._reader.clean(resolve_links(links, address, address)))
                batch.sitemap_id = queued.row_id
                yield batch
            for listed in (each.loc for each in some if each.is_sitemap):
                if queued.depth < _MAX_NESTING:
                    self._queue_listed(listed, queued.url, queued)
                else:
                    errors.append(f"indexes are nested more than {_MAX_NESTING} deep")

    def _store_alternates(self, entries: list[Entry], sitemap: str) -> None:
        for entry in entries:
            if entry.alternates and (url := urls.identity(entry.loc, sitemap)):
                for code, written in entry.alternates:
                    self._files.add_alternate(url, code, urls.identity(written) or written)


def _whole_entries(body: bytes, errors: list[str]) -> Iterator[Entry]:
    try:
        yield from read_sitemap(body)
    except SitemapError as problem:
        errors.append(str(problem))


def _sketch_of(response: Received) -> str | None:
    """Return the sketch of a probe's page, to compare other pages with."""

    text = html_text(response.headers, response.body)
    return fingerprint(text, response.url) if text else None
