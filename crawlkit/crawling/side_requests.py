"""Requests that are no resources: sitemap files as a source of links, and probes for the not-found page."""

from __future__ import annotations

import re
import time
from itertools import islice
from typing import TYPE_CHECKING

from scrapy.http import Response

from crawlkit.crawling.handler import PARTIAL
from crawlkit.crawling.reader import text_of
from crawlkit.crawling.robots_files import RobotsFiles
from crawlkit.crawling.shared import shared
from crawlkit.links import urls
from crawlkit.links.link import Link
from crawlkit.outcomes import REDIRECT_STATUSES, Outcome
from crawlkit.parsing.directives import header_text
from crawlkit.parsing.scanner import type_of
from crawlkit.parsing.sitemaps import MAX_BYTES, Entry, SitemapError, read_sitemap
from crawlkit.store.queued_url import QueuedUrl, Role
from crawlkit.store.reader import CrawlReader as Evidence
from crawlkit.store.side_files import SideFiles
from crawlkit.text import status_text

if TYPE_CHECKING:
    from crawlkit.crawling.session import Session

_NO_SUCH_PAGE = "crawlkit-probe-7c1e94b0d25f"
_ROBOTS_ROLE = "robots"
_ENTRIES_AT_ONCE = 1000
_MAX_NESTING = 20


class SideRequests:
    def __init__(self, session: Session) -> None:
        self._session, self._options = session, session.options
        self.files = SideFiles(session.ledger)
        sources = self._options.sitemap_sources if self._options.follow else ()
        self._named = [source for source in sources if source not in ("robots", "hierarchical")]
        self._from_robots, self._hierarchical = "robots" in sources, "hierarchical" in sources
        self.wants_pages = self._from_robots or self._hierarchical or self._options.check_soft_404
        self._origins: set[str] = set()
        self._pages: set[str] = set()  # that sitemap files redirect to
        self._last_listed = 0.0

    def queue_named(self) -> None:
        for url in self._named:
            self._queue(QueuedUrl(url, role=Role.SITEMAP), named=True)

    async def discover(self, url: str, is_html: bool) -> None:
        """Queue the side files that a page in scope gives reason to ask for."""
        origin = urls.origin(url)
        if origin not in self._origins:
            if self._from_robots:
                await self._queue_from_robots(origin)
            if self._options.check_soft_404:
                self._queue(QueuedUrl(self._home(origin) + _NO_SUCH_PAGE, role=Role.PROBE))
            self._origins.add(origin)
        if self._hierarchical and is_html:
            folders = re.findall("[^/]+/", urls.path(url))
            limit = len(folders) if self._options.sitemap_depth < 0 else self._options.sitemap_depth
            for depth in range(min(limit, len(folders)) + 1):
                self._queue(QueuedUrl(f"{origin}/{''.join(folders[:depth])}sitemap.xml", role=Role.SITEMAP))

    def not_before(self, ticket: QueuedUrl) -> float | None:
        """`sitemap_delay` comes before each file that an index lists, one after the other."""
        if ticket.role != Role.SITEMAP or not ticket.depth or ticket.chain or not self._options.sitemap_delay:
            return None
        self._last_listed = max(self._last_listed, time.time()) + self._options.sitemap_delay
        return self._last_listed

    async def answered(self, ticket: QueuedUrl, response: Response, outcome: Outcome) -> None:
        location = response.headers.get("Location") if response.status in REDIRECT_STATUSES else None
        error = redirect = sketch = None
        if location:
            redirect, error = self._follow(ticket, header_text(location), b"Set-Cookie" in response.headers)
        elif not 200 <= response.status < 300:
            error = status_text(response.status)
        elif ticket.role == Role.SITEMAP:
            error = await self._read_sitemap(ticket, response)
        elif text := text_of(response):
            from crawlkit.parsing.similarity import fingerprint

            sketch = fingerprint(text, ticket.url)
        self.files.end(ticket.subject, response.status, outcome.content_type, error, redirect, sketch)
        self._session.finish(ticket)

    def failed(self, ticket: QueuedUrl, error: str) -> None:
        self.files.end(ticket.subject, -1, error=error)
        self._session.finish(ticket)

    def _home(self, origin: str) -> str:
        """The folder of the start URL on that origin: a site below the root may have its own not-found page."""
        homes = (self._session.scope.moved.get(url, url) for url in self._options.url)
        return next((urls.folder(url) for url in homes if urls.origin(url) == origin), origin + "/")

    def _queue(self, ticket: QueuedUrl, named: bool = False, index_id: int | None = None) -> None:
        if self.files.add(ticket.url, ticket.role, named, index_id):
            ticket.subject = self.files.id_of(ticket.url)
            self._session.frontier.push(ticket, urgent=True)

    async def _queue_from_robots(self, origin: str) -> None:
        robots_files = shared(self._session.crawler, RobotsFiles)
        robots = await robots_files.of(origin)
        for written in robots.rules.sitemaps if robots.rules else ():
            self._queue_listed(written, robots.url)
        if not self._options.robots:  # RobotsMiddleware would otherwise answer a link to the file
            url = origin + "/robots.txt"
            answer = await robots_files.download(url)
            if isinstance(answer, Response) and answer.status == 200 and self.files.add(url, _ROBOTS_ROLE):
                self.files.end(self.files.id_of(url), 200, type_of(dict(answer.headers), answer.body))

    def _queue_listed(self, written: str, source: str, index: QueuedUrl | None = None) -> None:
        if url := urls.identity(written, source):
            ticket = QueuedUrl(url, depth=index.depth + 1 if index else 0, role=Role.SITEMAP)
            self._queue(ticket, named=True, index_id=index.subject if index else None)
        elif self.files.add(written, Role.SITEMAP, named=True):
            self.files.end(self.files.id_of(written), -1, error=f"{source} names it, but it is not a valid URL")

    def _follow(self, ticket: QueuedUrl, location: str, sets_cookie: bool) -> tuple[str | None, str | None]:
        """The redirect's target, or why it is not followed."""
        target = urls.identity(location, ticket.url)
        if target is None:
            return None, "it redirects to something that is not a valid URL"
        if len(ticket.chain or ()) >= self._options.max_redirects:
            return None, "too many redirects"
        if ticket.role == Role.SITEMAP and self._is_known_page(target):
            return None, f"it redirects to the page {target}"
        if second_try := ticket.second_try(target, sets_cookie):
            second_try.subject = self.files.id_of(target)
            self._session.frontier.push(second_try, urgent=True)
        # A probe that is sent to a real page leaves that page to the crawl.
        elif ticket.role == Role.SITEMAP or (_NO_SUCH_PAGE in urls.path(target) and target in self._session.scope):
            self._queue(ticket.hop(target, sets_cookie))
        return target, None

    def _is_known_page(self, url: str) -> bool:
        """Many sites send every unknown URL to their home page, which must not be requested twice."""
        session = self._session
        if url not in self._pages and url not in self.files and session.ledger.is_accepted(url):
            session.on_full_batch()  # only what is committed can be looked up
            if Evidence(session.database).is_html(url):
                self._pages.add(url)
        return url in self._pages

    async def _read_sitemap(self, ticket: QueuedUrl, response: Response) -> str | None:
        """Pass on every whole entry, and return what is wrong with the file."""
        self.files.drop_entries(ticket.subject)
        body, error = response.body, None
        if PARTIAL in response.flags:
            error = "it is larger than 50 MiB" if len(body) > MAX_BYTES else "it was cut off"
            body = body if body.lstrip()[:1] != b"h" else body.rpartition(b"\n")[0]  # half a line of a text file
        entries = read_sitemap(body)
        while True:
            some: list[Entry] = []
            try:
                for entry in islice(entries, _ENTRIES_AT_ONCE):
                    some.append(entry)
            except SitemapError as problem:
                error = error or str(problem)
            if not some:
                return error
            error = await self._pass_on(some, ticket, response) or error

    async def _pass_on(self, entries: list[Entry], ticket: QueuedUrl, response: Response) -> str | None:
        links = [Link(entry.loc, "", "sitemap", entry.line, entry.loc) for entry in entries if not entry.is_sitemap]
        if links:
            await self._session.submit(ticket.url, self._session.reader.resolved(links, response), ticket.subject)
        if len(links) < len(entries) and ticket.depth >= _MAX_NESTING:
            return f"indexes are nested more than {_MAX_NESTING} deep"
        for entry in entries:
            if entry.is_sitemap:
                self._queue_listed(entry.loc, ticket.url, ticket)
        return None
