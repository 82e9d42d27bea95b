"""A URL's way through the frontier: offered as a request, queued, taken to be sent, and finished."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from scrapy import Request

from crawlkit import urls
from crawlkit.core.ending import FINISHED, MAX_PAGES
from crawlkit.engine.stopping import StoppedError
from crawlkit.frontier.limits import Limits
from crawlkit.frontier.places import Places
from crawlkit.frontier.queue import UrlQueue
from crawlkit.items import LinkBatch, PageItem
from crawlkit.store.queued_url import QueuedUrl, Role
from crawlkit.store.results import Results
from crawlkit.store.side_files import SideFiles
from crawlkit.terminal.tally import Tally
from crawlkit.traps.detector import TrapDetector
from crawlkit.traps.held import stored_targets
from crawlkit.urls.outcomes import Reason

if TYPE_CHECKING:
    from crawlkit.engine.site_crawl import SiteCrawl

_URLS_IN_A_STEP = 2000


class Frontier:
    def __init__(self, crawl: "SiteCrawl") -> None:
        self._crawl, self._scope = crawl, crawl.scope
        self.requests = crawl.requests
        options = self._options = self._crawl.options
        writer = self._writer = self._crawl.writer
        self.traps = TrapDetector(writer, self._scope.__contains__, self._targets_on)
        self._crawl.on_closing.append(self._close_traps)
        self.held_requests: dict[str, Request] = {}  # what a user's code has made of the links that `traps` holds
        self.queue, self.side_files = UrlQueue(writer.batch), SideFiles(writer)
        self._notices, self._stopper = crawl.notices, crawl.stopper
        self._actions, self._permissions = crawl.actions, crawl.permissions
        self.limits = Limits(self._crawl.plan, writer, self._notices.add, self._permissions)
        # Twice the lanes, so that the next request is at hand when a lane comes free.
        pacing = crawl.pacing
        self.places = Places(self.queue, 2 * pacing.most_lanes if pacing.is_kept else options.concurrency)
        self.requested = Results(writer.database).resource_count() - self.queue.answered_count()
        self.tally = Tally(self.requested)
        self.is_open = False  # nothing is sent before the spider's `start` has had its say
        self.parked: list[QueuedUrl] = []  # pages that are side files too, until the frontier is empty
        self.pages: dict[int, PageItem] = {}  # on their way from the spider to the end of the pipelines
        self._offered: dict[int, set[str]] = {}  # by the entry whose links they are, until that is finished
        self._renamed: dict[str, str] = {}

    @property
    def at_max_pages(self) -> bool:
        return 0 < self._options.max_pages <= self.requested

    def begin(self) -> None:
        """Record what the crawl starts from."""
        plan, scope = self._crawl.plan, self._scope.current()
        for notice in filter(None, (plan.notice, *plan.options.notices)):
            self._notices.add(notice)
        if self._actions.are_avoided and plan.resuming:
            self._actions.note(self._writer.links_skipped_for(Reason.ACTION))
            self._actions.note(self._writer.links_skipped_for(Reason.UNAPPROVED))
        self._writer.remember("domains", self._scope.domains)
        for url, expected in () if plan.resuming else plan.starts.items():
            self._writer.skip(url, Reason.MIDDLEWARE)
            self._writer.add_start(url, url not in plan.options.url, expected)
            if url not in scope:
                self._notices.add(f"domain_regex does not match {url}; it is fetched, but links to its host are not")
        self._crawl.commit()

    def unqueued_starts(self) -> list[QueuedUrl]:
        plan = self._crawl.plan
        spellings = plan.spellings | plan.options.spellings
        return [
            QueuedUrl(url, start=url, spelling=spellings.get(url, "")) for url in self._writer.unaccepted(plan.starts)
        ]

    async def follow(self, batch: LinkBatch, parent: QueuedUrl | None) -> AsyncIterator[Request]:
        """Record a batch's verdicts, and give a request for each URL that is left and within the limits.

        Raises `StoppedError` if the crawl stops in the middle of a large batch. Its page then stays in the queue.
        """
        if parent and parent.repeat:
            return
        self._actions.judge(batch)
        batch.need_no_permission = self._permissions.not_needed_for(batch, parent)
        targets = [*batch.verdicts, *batch.undecided]
        for start in range(0, len(targets), _URLS_IN_A_STEP):
            if start:
                await asyncio.sleep(0)
                if self._stopper.reason:
                    self.pages.pop(parent.id if parent else 0, None)
                    raise StoppedError
            for queued in self._offer_links(batch, targets[start : start + _URLS_IN_A_STEP], parent):
                yield self.requests.new(queued, batch.requests.get(queued.url))
        batch.is_recorded = True
        if batch.sitemap_id:
            self.side_files.add_entries(batch.sitemap_id, batch.links)

    def _offer_links(self, batch: LinkBatch, targets: list[str], parent: QueuedUrl | None) -> list[QueuedUrl]:
        # Pages that are just ahead of this one may have offered some, which have not reached the queue yet.
        on_offer = {url for offered in self._offered.values() for url in offered.intersection(targets)}
        entries = []
        for url in targets:
            if not (link := batch.undecided.get(url)):
                self._writer.skip(url, batch.verdicts[url])
                continue
            repeat = url in on_offer or self._writer.is_accepted(url)
            if not (repeat and batch.once):
                entries.append(queued := batch.queued_for(link))
                queued.repeat, queued.unscoped, queued.spelling = repeat, not batch.scoped, link.spelling
                queued.needs_no_permission = url in batch.need_no_permission
                if url in batch.rules:
                    queued.rule, queued.text = batch.rules[url], link.text
        if batch.visit:
            too_long = [url for url in targets if batch.verdicts.get(url) == Reason.TRAP]
            entries = self.traps.sift(batch.visit, entries, too_long)
            self.held_requests |= {url: batch.requests[url] for url in batch.visit.held if url in batch.requests}
        entries = self.offer(entries, batch.exempt)
        if entries and parent:
            self._offered.setdefault(parent.id, set()).update(queued.url for queued in entries)
        return entries

    def offer(self, entries: Iterable[QueuedUrl], exempt: bool = False) -> list[QueuedUrl]:
        """Those within the limits. Each counts as dropped by a middleware until its request reaches `add`."""
        admitted = [queued for queued in entries if self.limits.admit(queued, exempt)]
        for queued in admitted:
            self._writer.skip(queued.url, Reason.MIDDLEWARE)
        return admitted

    def add(self, offered: QueuedUrl, request: Request) -> bool:
        """Queue a request that has passed the spider middlewares. They may have given it another URL."""
        is_unchanged = request.url == offered.written
        url = offered.url if is_unchanged else urls.identity(request.url)
        if url and url != offered.url:
            self._renamed[offered.url] = url
        if url is None or (self._writer.is_accepted(url) and not offered.repeat):
            return False
        queued = replace(offered, url=url, row_id=self._writer.accept(url))
        queued.spelling = offered.spelling if is_unchanged else urls.spelling(request.url)
        self.queue.push(queued, urgent=bool(queued.chain) or request.priority > 0)
        self.requests.keep(queued, request)
        return True

    def take(self) -> Request | None:
        while queued := self.places.take():
            if not self._permissions.allow(queued):  # it was queued before a `resume`, when more was allowed
                self._writer.withdraw(queued.url, Reason.UNAPPROVED, queued.details())
                self.finish(queued)
                continue
            if queued.role != Role.PAGE or queued.again or queued.url not in self.side_files:
                return self.to_send(queued)
            self._count(queued)
            self.places.release(queued)
            self.parked.append(queued)
            if self.at_max_pages:
                break
        return None

    def to_send(self, queued: QueuedUrl) -> Request:
        if queued.role == Role.PAGE:
            self._count(queued)
        return self.requests.to_send(queued)

    def second_requests(self) -> list[QueuedUrl]:
        """The entries of URLs that count as requested already, so that `max_pages` does not hold them back."""
        return self.queue.second_requests() if self._crawl.commit() else []

    async def store(self, page: PageItem) -> None:
        if not page.is_stored:
            self.store_now(page)

    def store_now(self, page: PageItem) -> None:
        for link in page.links if self._renamed else ():
            if link.url in self._renamed and not self._writer.is_accepted(link.url):
                link.url = self._renamed[link.url]
        self._crawl.store(page)
        self.tally.add(page.queued.url, page.outcome, len(page.links), len(self._offered.get(page.queued.id, ())))

    async def complete(self, queued: QueuedUrl) -> None:
        """The entry's page has gone as far as it goes."""
        if page := self.pages.pop(queued.id, None):
            await self.store(page)
            if page.second_try:
                self.queue.push(page.second_try, urgent=True)
            self.finish(queued)

    def finish(self, queued: QueuedUrl) -> None:
        self.queue.finish(queued)
        self.places.release(queued)
        self.requests.changed.pop(queued.id, None)
        self._offered.pop(queued.id, None)

    def _targets_on(self, url: str) -> Iterable[str]:
        """A page's links may be answered before the page has reached the end of the pipelines."""
        for page in self.pages.values():
            if page.queued.url == url:
                return page.batch.targets()
        return stored_targets(self._writer.database, url) if self._crawl.commit() else ()

    async def _close_traps(self, reason: str) -> str | None:
        """Only `max_pages` can finish a crawl while held links still have a turn."""
        if not self._crawl.error and self.traps.close() and reason == FINISHED:
            return MAX_PAGES
        return None

    def _count(self, queued: QueuedUrl) -> None:
        # The redirects of a start URL from `urls_file` never change the scope.
        is_start = queued.start is not None and (not queued.chain or queued.start in self._options.url)
        queued.internal = is_start or queued.unscoped or queued.url in self._scope
        self.requested += not queued.again
