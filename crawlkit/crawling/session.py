"""The state of one running `SiteSpider` crawl, which its components share."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.crawler import Crawler

from crawlkit.crawling import meta
from crawlkit.crawling.admission import Admission
from crawlkit.crawling.extension_points import load_extensions
from crawlkit.crawling.fetcher import Fetcher
from crawlkit.crawling.incremental import open_previous
from crawlkit.crawling.reader import Reader
from crawlkit.crawling.side_requests import SideRequests
from crawlkit.crawling.visit import Candidates, Visit
from crawlkit.crawling.visitor import Visitor
from crawlkit.crawling.workspace import Plan, Workspace
from crawlkit.downloadhandlers.messages import Read
from crawlkit.exporters.outputs import CHECKS
from crawlkit.hooks import logged
from crawlkit.linkhandlers import HandlerGroup
from crawlkit.links import urls
from crawlkit.links.link import SAME_PAGE, Link
from crawlkit.links.scope import scope_of
from crawlkit.store.frontier import Frontier
from crawlkit.store.queued_url import QueuedUrl, Role
from crawlkit.store.results import Results
from crawlkit.store.writer import CrawlWriter
from crawlkit.terminal.console import Console, Tally

if TYPE_CHECKING:
    from crawlkit.crawling.scheduler import FrontierScheduler

ANSWERS_IN_A_BATCH = 200


@dataclass
class Setup:
    """What the spider, and whoever runs it, add to a session."""

    request_for: Callable[[QueuedUrl], Request]
    needs_bodies: bool = False  # callbacks look at responses, so a stored or remote reading will not do
    page_rows: bool = True
    allowed_domains: Iterable[str] = ()
    other_folders: Iterable[str] = ()  # names to try if the default folder is in use
    observer: Callable[[Visit], Awaitable[None]] | None = None


class Session:
    scheduler: FrontierScheduler

    def __init__(self, crawler: Crawler, plan: Plan, setup: Setup) -> None:
        self.crawler, self.plan, self.setup = crawler, plan, setup
        options = self.options = plan.options
        self.first_start = next(iter(plan.starts))
        self.moving_starts = set(options.url)  # those of `urls_file` never change the scope
        # Whatever can show an option to be wrong comes before the folder is touched.
        self.fetcher = Fetcher(options, list(plan.starts))
        self.reader = Reader(
            options,
            load_extensions(crawler, options, "link_extractors"),
            load_extensions(crawler, options, "link_transformers"),
        )
        self.link_filters = load_extensions(crawler, options, "link_filters")
        self.handlers = HandlerGroup(*load_extensions(crawler, options, "link_handlers"))
        self.needs_bodies = setup.needs_bodies or self.reader.is_extended or options.render
        if options.render:
            from crawlkit.downloadhandlers.browser.program import find_browser

            find_browser(options)

        self.workspace = Workspace(plan, setup.other_folders)
        try:
            self._open()
            self._begin()
        except BaseException:
            self.workspace.close()
            raise

    def _open(self) -> None:
        crawler, plan, setup, options = self.crawler, self.plan, self.setup, self.options
        database = self.database = self.workspace.database
        self.console = Console(crawler.settings, options.quiet)
        self.ledger = CrawlWriter(database)
        self.frontier = Frontier(self.ledger.batch)
        self.requested = Results(database).resource_count()  # as `max_pages` counts them
        self.tally = Tally(self.requested)
        domains = [domain for domain in setup.allowed_domains if domain]
        self.ledger.remember("domains", domains)
        self.scope = scope_of(options, list(plan.starts), database.get("moved"), domains)
        self.admission = Admission(options, self.ledger, self.frontier, self.notice)
        self.side = SideRequests(self)
        self.visitor = Visitor(self)
        self.previous = open_previous(self.workspace.folder, options, self.needs_bodies, self.notice)
        self.judges: list[Callable[[Candidates], Awaitable[None]]] = []  # the spider middlewares add theirs
        self.outputs = {CHECKS}  # and the pipelines theirs
        self.parked: list[QueuedUrl] = []
        self.on_full_batch: Callable[[], None] = self.ledger.commit
        self.scope_is_kept = False  # whether RelativityMiddleware is enabled; without it, everything is crawled
        self._uncommitted = 0

    @property
    def at_max_pages(self) -> bool:
        return 0 < self.options.max_pages <= self.requested

    def notice(self, message: str) -> None:
        if self.console.notice(message):
            self.ledger.add_notice(message)

    def request_for(self, ticket: QueuedUrl) -> Request | None:
        """None: the ticket is put aside until the frontier is empty."""
        if ticket.role != Role.PAGE:
            request = self.setup.request_for(ticket)
            request.meta[meta.READ] = Read.SUCCESS if ticket.role == Role.SITEMAP else Read.MARKUP
            if due := self.side.not_before(ticket):
                request.meta[meta.NOT_BEFORE] = due
            return request
        is_start = ticket.start is not None and (not ticket.chain or ticket.start in self.moving_starts)
        ticket.internal = is_start or ticket.url in self.scope or not self.scope_is_kept
        self.requested += not ticket.again
        if ticket.url in self.side.files and not ticket.again:
            self.parked.append(ticket)
            return None
        request = self.setup.request_for(ticket)
        request.meta.setdefault(meta.READ, self.reader.bodies if ticket.internal else Read.NOTHING)
        if self.previous:
            etag, modified = self.previous.validators(ticket.url, ticket.internal)
            for name, value in (("If-None-Match", etag), ("If-Modified-Since", modified)):
                if value:
                    request.headers[name] = value.encode("latin-1")
                    request.meta[meta.CONDITIONAL] = True
        return request

    async def announce(self, source: str, links: list[Link]) -> None:
        """Show newly extracted links to the link handlers."""
        if self.handlers.members and links:
            await self.handlers.handle([link for link in links if not link.flags & SAME_PAGE], source)

    async def submit(self, source: str, links: list[Link], side_id: int = 0, depth: int = 1) -> None:
        """Judge and queue links that come from no page: the entries of the side file `side_id`, if any."""
        if side_id:
            await self.announce(source, links)
        candidates = Candidates(source, links)
        for judge in self.judges:
            await judge(candidates)
        self.admission.admit(candidates, lambda link: QueuedUrl(link.url, depth=depth))
        if side_id:
            self.side.files.add_entries(side_id, links)

    async def record(self, visit: Visit) -> dict[str, Any] | None:
        """Store a visit whose links have their verdicts. Returns its row for feeds, if rows are wanted."""
        ticket, candidates = visit.ticket, visit.candidates
        second_try = self.visitor.second_try(visit)
        replaced = second_try is not None and second_try.url == ticket.url
        if self.setup.observer and not replaced:
            with logged("on_page", ticket.url):
                await self.setup.observer(visit)  # first, so that a slow observer slows the crawl
        if not ticket.repeat:
            queued = self.admission.admit(candidates, self.visitor.ticket_maker(visit))
            self.ledger.record(ticket.subject, visit.outcome, visit.document)
            self.tally.add(visit.ticket.url, visit.outcome, len(candidates.links), queued)
            if second_try:
                self.frontier.push(second_try, urgent=True)
        self.finish(ticket)
        return visit.row(tuple(self.options.extract)) if self.setup.page_rows and not replaced else None

    def finish(self, ticket: QueuedUrl) -> None:
        self.frontier.finish(ticket)
        self.scheduler.release(ticket)
        self._uncommitted += 1
        if self._uncommitted >= ANSWERS_IN_A_BATCH:
            self._uncommitted = 0
            self.on_full_batch()

    def _begin(self) -> None:
        for notice in filter(None, (self.plan.notice, *self.options.notices)):
            self.notice(notice)
        if self.fetcher.credentials and len(sites := set(map(urls.site, self.plan.starts))) > 1:
            self.notice(f"the credentials go to each of the {len(sites):,} hosts of the start URLs")
        if not self.plan.resuming:
            self.side.queue_named()
            for url, expected in self.plan.starts.items():
                url_id = self.ledger.add_start(url, url not in self.moving_starts, expected)
                self.frontier.push(QueuedUrl(url, url_id, start=url))
                if url not in self.scope:
                    self.notice(f"domain_regex does not match {url}; it is fetched, but links to its host are not")
        self.ledger.commit()
