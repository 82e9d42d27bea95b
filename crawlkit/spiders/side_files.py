"""Requests that are no resources: sitemap files, probes for the not-found page, and former pages."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.http import Response

from crawlkit import urls
from crawlkit.downloadhandlers.messages import PARTIAL, Read
from crawlkit.engine import meta
from crawlkit.items import LinkBatch, PageItem
from crawlkit.options.checks import facts_to_read
from crawlkit.parsing.directives import header_text
from crawlkit.parsing.reader import plain_headers, text_of
from crawlkit.parsing.scanner import type_of
from crawlkit.parsing.sitemaps import MAX_BYTES, Entry, SitemapError, read_sitemap
from crawlkit.spiders.former_pages import FormerPages
from crawlkit.spiders.probes import NO_SUCH_PAGE, Probes
from crawlkit.spiders.rules import Rules
from crawlkit.store.queued_url import QueuedUrl, Role
from crawlkit.store.reader import CrawlReader
from crawlkit.text import status_text
from crawlkit.urls.link import Link
from crawlkit.urls.outcomes import NO_ANSWER, REDIRECT_STATUSES

if TYPE_CHECKING:
    from crawlkit.engine.site_crawl import SiteCrawl

_ROBOTS_ROLE = "robots"
_ENTRIES_AT_ONCE = 1000
_MAX_NESTING = 20
_BODIES: dict[str, Read] = {Role.SITEMAP: Read.SUCCESS, Role.PROBE: Read.EVERYTHING, Role.FORMER: Read.MARKUP}


class SideRequests:
    """Queues them, and records their answers."""

    def __init__(self, crawl: "SiteCrawl", rules: Rules | None) -> None:
        """`rules` are a subclass's own, if it has any."""
        self._probes, self._former_pages = Probes(crawl), FormerPages(crawl, rules)
        self._frontier, self._crawl = crawl.frontier, crawl
        self._scope, self._robots_files = crawl.scope, crawl.robots_files
        self._reader, self._options = crawl.reader, self._crawl.options
        self._files = self._frontier.side_files
        sources = self._options.sitemap_sources if self._options.follow else ()
        self._from_robots, self._hierarchical = "robots" in sources, "hierarchical" in sources
        self._origins: set[str] = set()
        self._pages: set[str] = set()  # that sitemap files redirect to
        self._last_listed = 0.0
        self._reads = facts_to_read(self._options)
        for source in sources:
            if source not in ("robots", "hierarchical") and source not in self._files:
                spelling = self._options.spellings.get(source, "")
                self._queue(QueuedUrl(source, role=Role.SITEMAP, spelling=spelling), named=True)

    async def discover(self, page: PageItem) -> None:
        """Queue the side files that a page in scope gives reason to ask for."""
        if not (page.queued.internal and 200 <= page.outcome.status < 300):
            return
        url = page.queued.url
        if probe := self._probes.for_page(url, page.document):
            self._queue(QueuedUrl(probe, role=Role.PROBE))
        if self._from_robots and (origin := urls.origin(url)) not in self._origins:
            await self._queue_from_robots(origin)
            self._origins.add(origin)
        if self._hierarchical and page.document.is_html:
            origin = urls.origin(url)
            folders = re.findall("[^/]+/", urls.path(url))
            limit = len(folders) if self._options.sitemap_depth < 0 else self._options.sitemap_depth
            for depth in range(min(limit, len(folders)) + 1):
                self._queue(QueuedUrl(f"{origin}/{''.join(folders[:depth])}sitemap.xml", role=Role.SITEMAP))

    def queue_last(self) -> bool:
        """Queue what is known to be needed only when the frontier is empty. Returns whether there was any."""
        if self._former_pages.begin():
            return True
        probes = set(self._probes.for_unconfirmed_pages()) if self._crawl.commit() else ()
        for url in sorted(probes):
            self._queue(QueuedUrl(url, role=Role.PROBE))
        return bool(self._frontier.queue.unfinished)

    def prepare(self, request: Request, queued: QueuedUrl) -> None:
        """`sitemap_delay` comes before each file that an index lists, one after the other."""
        request.meta[meta.READ] = _BODIES[queued.role]
        if queued.role == Role.SITEMAP and queued.depth and not queued.chain and self._options.sitemap_delay:
            self._last_listed = max(self._last_listed, time.time()) + self._options.sitemap_delay
            request.meta[meta.NOT_BEFORE] = self._last_listed
            self._frontier.places.rest(queued)

    async def answered(self, queued: QueuedUrl, response: Response) -> AsyncIterator[LinkBatch]:
        """Yields a sitemap's entries, some at a time."""
        if queued.role == Role.FORMER and response.status == 200:
            self._former_pages.record_page(queued, response)
            self._frontier.finish(queued)
            return
        location = response.headers.get("Location") if response.status in REDIRECT_STATUSES else None
        errors, redirect, sketch = list[str | None](), None, None
        if location:
            redirect, *errors = self._follow(queued, header_text(location), b"Set-Cookie" in response.headers)
        elif not 200 <= response.status < 300:
            errors.append(status_text(response.status))
        elif queued.role == Role.SITEMAP:
            for batch in self._read_sitemap(queued, response, errors):
                yield batch
            await asyncio.sleep(0)  # for the engine to schedule the last of the entries
        if queued.role == Role.PROBE and not location and (text := text_of(response)):
            from crawlkit.parsing.similarity import fingerprint

            sketch = fingerprint(text, queued.url)
        content_type = type_of(plain_headers(response), response.body)
        self._files.end(queued.row_id, response.status, content_type, next(iter(errors), None), redirect, sketch)
        self._frontier.finish(queued)

    def failed(self, queued: QueuedUrl, error: str) -> None:
        self._files.end(queued.row_id, NO_ANSWER, error=error)
        self._frontier.finish(queued)

    def _queue(self, queued: QueuedUrl, named: bool = False, index_id: int | None = None) -> None:
        if self._files.add(queued.url, queued.role, named, index_id):
            queued.row_id = self._files.id_of(queued.url)
            self._frontier.queue.push(queued, urgent=True)

    async def _queue_from_robots(self, origin: str) -> None:
        robots = await self._robots_files.of(origin)
        if robots.rules is None:  # the sitemaps that it names are missed
            self._crawl.writer.remember("unread_robots_file", robots.url)
        for written in robots.rules.sitemaps if robots.rules else ():
            self._queue_listed(written, robots.url)
        if not self._options.robots:  # RobotsMiddleware would otherwise answer a link to the file
            url = origin + "/robots.txt"
            answer = await self._robots_files.download(url)
            if isinstance(answer, Response) and answer.status == 200 and self._files.add(url, _ROBOTS_ROLE):
                self._files.end(self._files.id_of(url), 200, type_of(dict(answer.headers), answer.body))

    def _queue_listed(self, written: str, source: str, index: QueuedUrl | None = None) -> None:
        if url := urls.identity(written, source):
            queued = QueuedUrl(url, depth=index.depth + 1 if index else 0, role=Role.SITEMAP)
            queued.spelling = urls.spelling(written, source)
            self._queue(queued, named=True, index_id=index.row_id if index else None)
        elif self._files.add(written, Role.SITEMAP, named=True):
            self._files.end(self._files.id_of(written), -1, error=f"{source} names it, but it is not a valid URL")

    def _follow(self, queued: QueuedUrl, location: str, sets_cookie: bool) -> tuple[str | None, str | None]:
        """The redirect's target, or why it is not followed."""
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
        # A probe that is sent to a real page leaves that page to the crawl.
        elif queued.role == Role.SITEMAP or (NO_SUCH_PAGE in urls.path(target) and target in self._scope):
            self._queue(queued.hop(target, sets_cookie, spelling))
        return target, None

    def _is_known_page(self, url: str) -> bool:
        """Many sites send every unknown URL to their home page, which must not be requested twice."""
        writer = self._crawl.writer
        is_unknown = url not in self._pages and url not in self._files and writer.is_accepted(url)
        if is_unknown and self._crawl.commit() and CrawlReader(writer.database).is_html(url):
            self._pages.add(url)
        return url in self._pages

    def _read_sitemap(self, queued: QueuedUrl, response: Response, errors: list[str | None]) -> Iterator[LinkBatch]:
        """Yield every whole entry, and add what is wrong with the file to `errors`."""
        self._files.drop_entries(queued.row_id)
        body = response.body
        if PARTIAL in response.flags:
            errors.append("it is larger than 50 MiB" if len(body) > MAX_BYTES else "it was cut off")
            body = body if body.lstrip()[:1] != b"h" else body.rpartition(b"\n")[0]  # half a line of a text file
        entries = _whole_entries(body, errors)
        while some := list(islice(entries, _ENTRIES_AT_ONCE)):
            if "markup" in self._reads:
                self._store_alternates(some, queued.url)
            if links := [Link(each.loc, "", "sitemap", each.line, each.loc) for each in some if not each.is_sitemap]:
                batch = LinkBatch(queued.url, self._reader.resolved(links, response))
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
                    self._files.add_alternate(url, code, urls.identity(written, sitemap) or written)


def _whole_entries(body: bytes, errors: list[str | None]) -> Iterator[Entry]:
    try:
        yield from read_sitemap(body)
    except SitemapError as problem:
        errors.append(str(problem))
