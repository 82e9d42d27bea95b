"""A URL's way from its response to the record, whatever has fetched it."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from crawlkit import urls
from crawlkit.core.crawl import Crawl
from crawlkit.core.failures import Failed, Skipped
from crawlkit.core.incremental import Incremental
from crawlkit.downloadhandlers.messages import Read
from crawlkit.frontier.former_pages import FormerPages
from crawlkit.frontier.frontier import Frontier
from crawlkit.frontier.robots_files import RobotsFiles
from crawlkit.frontier.second_pass import SecondPass
from crawlkit.frontier.side_requests import SideRequests
from crawlkit.inputs.host import FileHost
from crawlkit.inputs.unlinked import unlinked_pages
from crawlkit.items import LinkBatch, PageItem
from crawlkit.parsing.document import Document
from crawlkit.parsing.reader import Reader
from crawlkit.sitemap.googlebot import GooglebotRecorder
from crawlkit.store.queued_url import QueuedUrl
from crawlkit.traps import limits
from crawlkit.urls.link import NO_REFERRER, Link
from crawlkit.urls.outcomes import REDIRECT_STATUSES, Fault, Outcome, Reason
from crawlkit.urls.parameters import drop_session_ids, without_session_id


class Work(NamedTuple):
    """What is left to do when the queue is empty. What needs no verdict has gone straight into the queue."""

    offered: Sequence[QueuedUrl | LinkBatch] = ()  # entries for the queue, and links that await their verdicts
    step: Callable[[], Awaitable[None]] | None = None  # queues more, but has to be awaited


class Mapper:
    """Makes a `PageItem` of each response, and finds what else to request. Scrapy drives it, or the loop over files."""

    def __init__(
        self,
        crawl: Crawl,
        frontier: Frontier,
        reader: Reader,
        robots_files: RobotsFiles,
        filter_entries: Callable[[LinkBatch], Awaitable[None]],
        host: FileHost | None,
    ) -> None:
        """`filter_entries` applies the filters and rules to links that pass no spider middleware."""
        self._crawl = crawl
        self._options = crawl.options
        self._frontier = frontier
        self._host = host
        self._internal_bodies = Read.PAGES if reader.tags.assets else Read.MARKUP
        self.incremental = Incremental(crawl, reader)
        self._second_pass = SecondPass(crawl, frontier)
        self._former_pages = FormerPages(crawl, frontier, reader, robots_files, filter_entries)
        self.side_requests = SideRequests(crawl, frontier, reader, robots_files, self._former_pages)
        self._googlebot = GooglebotRecorder(crawl, robots_files, host)
        self._robots_failed = dict.fromkeys(crawl.database.get("robots_failed", ()))

    def bodies_for(self, queued: QueuedUrl) -> Read:
        """Say which kinds of body are worth downloading for a page."""
        if queued.internal:
            return self._internal_bodies
        return Read.MARKUP if self.reads_external(queued) else Read.NOTHING

    def reads_external(self, queued: QueuedUrl) -> bool:
        """Tell whether a page out of scope is read: for its anchors, or to see if a URL has moved to a noindex page."""
        return self._options.check_external_anchors or bool(queued.start and self._crawl.plan.starts.get(queued.start))

    def page(self, queued: QueuedUrl, outcome: Outcome, document: Document, sets_cookie: bool = False) -> PageItem:
        """Make the page of a response that stands."""
        if outcome.fault not in (None, Fault.UNFINISHED):
            return self._make(queued, outcome, Document())
        if outcome.status in REDIRECT_STATUSES:
            return self._redirect(queued, outcome, document, sets_cookie)
        if queued.start and queued.chain:
            self._second_pass.move_scope(queued.start, queued.url)
        unchecked = self._host.review(queued.url, document) if self._host else {}
        page = self._make(queued, outcome, document)
        for url, reason in unchecked.items():
            page.batch.reject(url, reason)
        page.batch.queued_for = _children_of(queued, document.links)
        if 200 <= outcome.status < 300 and queued.internal:
            self._googlebot.note(queued.url)
            page.batch.visit = self._frontier.traps.observe(queued, document)
        return page

    def no_response(self, queued: QueuedUrl, outcome: Outcome, fate: Skipped | Failed) -> PageItem | None:
        """Make the page of a URL that has failed. One that is skipped after all has none, and is finished here."""
        if isinstance(fate, Failed):
            return self._make(queued, replace(outcome, fault=fate.fault, error=fate.message), Document())
        crawl = self._crawl
        if fate.reason == Reason.PRIVATE:
            crawl.notices.add("links to private addresses are skipped; private_hosts=true follows them")
        elif fate.unread_robots:
            origin = urls.origin(queued.url)
            crawl.notices.add(f"nothing is requested from {origin}: its {fate.message}")
            self._robots_failed[origin] = None
            crawl.writer.remember("robots_failed", self._robots_failed.keys())
        if not queued.repeat:
            crawl.writer.set_reason(queued.row_id, fate.reason)
        if queued.start == crawl.plan.first_start:
            crawl.writer.remember("start_refusals", {queued.url: fate.message})
        if not queued.again:
            self._frontier.requested -= 1
        self._frontier.finish(queued)
        return None

    def prepare_for_verdicts(self, batch: LinkBatch) -> None:
        """Apply `check_external` and `follow` to new links."""
        batch.may_leave = self._options.check_external
        if not (self._options.follow or batch.exempt):
            for url in list(batch.undecided):
                batch.reject(url, Reason.FOLLOW)

    def more_work(self) -> Work | None:
        """Find what can only be known when nothing is under way. None: the crawl has come to its end."""
        frontier = self._frontier
        offered = self._second_pass.more_work()
        if frontier.at_max_pages:
            return None
        if offered or frontier.queue.unfinished:
            return Work(offered)
        if self._host and (unlinked := unlinked_pages(self._crawl, self._host, frontier.side_files)):
            return Work([unlinked])
        if step := self._former_pages.begin():
            return Work(step=step)
        if not frontier.queue.unfinished:
            self.side_requests.queue_last_probes()
        return Work() if frontier.queue.unfinished else None

    def _make(self, queued: QueuedUrl, outcome: Outcome, document: Document) -> PageItem:
        outcome.internal = queued.internal
        page = PageItem(queued, outcome, document, extracted=tuple(self._options.extract))
        self._frontier.pages[queued.id] = page
        return page

    def _redirect(self, queued: QueuedUrl, outcome: Outcome, document: Document, sets_cookie: bool) -> PageItem:
        """Make the page of a redirect, which is a resource with one link."""
        # A redirect that comes back with a session id keeps it, or it would look like a loop.
        requested = set(map(without_session_id, (*(queued.chain or ()), queued.url)))
        drop_session_ids([link for link in document.links if without_session_id(link.url) not in requested])
        page = self._make(queued, outcome, document)
        page.batch.exempt = queued.start is not None
        page.batch.queued_for = lambda link: queued.hop(link.url, sets_cookie, link.spelling)
        for target, link in page.batch.targets().items():
            if respelling := queued.respelling(target, link.spelling):
                page.second_try = respelling
            elif second_try := queued.second_try(target, sets_cookie, link.spelling):
                second_try.row_id = self._crawl.writer.id_of(target) or 0
                page.second_try = second_try
                self._second_pass.retried.add(second_try.row_id)
            elif sets_cookie:
                self._second_pass.cookie_setters[queued.row_id] = queued.depth
        return page


def _children_of(parent: QueuedUrl, links: list[Link]) -> Callable[[Link], QueuedUrl]:
    """Return the function that makes the entry for one of a page's links."""
    digest = 0

    def queued_for(link: Link) -> QueuedUrl:
        nonlocal digest
        queued = QueuedUrl(link.url, depth=parent.depth + 1, referrer=parent.url)
        if link.flags & NO_REFERRER and urls.origin(link.url) != urls.origin(parent.url):
            queued.referrer = None
        if limits.may_echo(parent.url, link):
            digest = digest or limits.digest(links)
            queued.parent_digest = digest
        return queued

    return queued_for
