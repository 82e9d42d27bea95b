"""From an answer, or the lack of one, to a `PageItem`."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.http import Response

from crawlkit import urls
from crawlkit.frontier.robots_files import ForbiddenError
from crawlkit.hooks import logged
from crawlkit.items import PageItem
from crawlkit.parsing.document import Document
from crawlkit.parsing.reader import outcome_of
from crawlkit.spiders.failures import Fail, fate_of
from crawlkit.spiders.reading import Reading
from crawlkit.store.queued_url import QueuedUrl
from crawlkit.traps import limits
from crawlkit.urls.link import NO_REFERRER, Link
from crawlkit.urls.outcomes import NO_ANSWER, REDIRECT_STATUSES, Fault, Outcome, Reason
from crawlkit.urls.parameters import drop_session_ids, without_session_id

if TYPE_CHECKING:
    from crawlkit.engine.site_crawl import SiteCrawl


class Pages:
    def __init__(self, crawl: "SiteCrawl", reading: Reading) -> None:
        self._frontier, self._settling = crawl.frontier, crawl.settling
        self._reader, self._incremental = crawl.reader, crawl.incremental
        self._notices, record = crawl.notices, crawl
        self._reading, self._watch = reading, crawl.watch
        self._plan, self._writer = record.plan, record.writer
        self._robots_failed = dict.fromkeys(self._writer.database.get("robots_failed", ()))

    async def answered(self, queued: QueuedUrl, request: Request, response: Response) -> PageItem | None:
        """Read an answer. None: it came while its host was down, and is requested again."""
        outcome, document = await self._content(queued, request, response)
        if not await self._watch.stands(request, outcome, response, document):
            return None
        if outcome.fault not in (None, Fault.UNFINISHED):
            return self.make(queued, outcome, response=response)
        if response.status in REDIRECT_STATUSES:
            return self._redirected(queued, response, outcome, document)
        if queued.start and queued.chain:
            self._settling.move_scope(queued.start, queued.url)
        page = self.make(queued, outcome, document, response)
        page.batch.queued_for = _children_of(queued, document.links)
        if 200 <= outcome.status < 300 and queued.internal:
            page.batch.visit = self._frontier.traps.observe(queued, document)
        return page

    def reads_external(self, queued: QueuedUrl) -> bool:
        """Whether a page out of scope is read: for its anchors, or to tell if a URL has moved to a noindex page."""
        return self._plan.options.check_external_anchors or bool(queued.start and self._plan.starts.get(queued.start))

    def unanswered(self, queued: QueuedUrl, request: Request, error: BaseException) -> PageItem | None:
        """None: the URL is skipped after all, and does not count as requested."""
        fate = fate_of(queued, error)
        if isinstance(fate, Fail):
            return self.make(queued, replace(outcome_of(request, None), fault=fate.fault, error=fate.message))
        if fate.reason == Reason.PRIVATE:
            self._notices.add("links to private addresses are skipped; private_hosts=true follows them")
        elif isinstance(error, ForbiddenError) and error.file.rules is None:
            origin = urls.origin(queued.url)
            self._notices.add(f"nothing is requested from {origin}: its {fate.message}")
            self._robots_failed[origin] = None
            self._writer.remember("robots_failed", self._robots_failed.keys())
        if not queued.repeat:
            self._writer.set_reason(queued.row_id, fate.reason)
        if queued.start == next(iter(self._plan.starts)):
            self._writer.remember("start_refusals", {queued.url: fate.message})
        self._frontier.requested -= not queued.again
        self._frontier.finish(queued)
        return None

    def make(
        self, queued: QueuedUrl, outcome: Outcome, document: Document | None = None, response: Response | None = None
    ) -> PageItem:
        outcome.internal = queued.internal
        page = PageItem(queued, outcome, document or Document(), response, tuple(self._plan.options.extract))
        self._frontier.pages[queued.id] = page
        return page

    async def _content(self, queued: QueuedUrl, request: Request, response: Response) -> tuple[Outcome, Document]:
        """How the URL answered, and what the answer holds. Nothing is recorded yet."""
        outcome = outcome_of(request, response)
        if outcome.fault not in (None, Fault.UNFINISHED):
            return outcome, Document()
        if response.status in REDIRECT_STATUSES:
            return outcome, self._reader.read_redirect(response, outcome)
        if recalled := self._incremental.recall(queued, response, outcome):
            return outcome, recalled
        if 200 <= response.status < 300 and queued.internal:
            return await self._read(queued, response, outcome)
        if 200 <= response.status < 300 and self.reads_external(queued):
            return outcome, self._reader.read_external(response, queued.url)
        return outcome, Document()

    async def _read(self, queued: QueuedUrl, response: Response, outcome: Outcome) -> tuple[Outcome, Document]:
        """Raises `StoppedError` if the crawl stops before the page is read."""
        with self._reading.stoppable(response), logged("reading the page", queued.url):
            return outcome, await self._reading.read(response, queued.url)
        error = "crawlkit could not read the page"
        return replace(outcome, status=NO_ANSWER, fault=Fault.UNREADABLE, error=error), Document()

    def _redirected(self, queued: QueuedUrl, response: Response, outcome: Outcome, document: Document) -> PageItem:
        # A redirect that comes back with a session id keeps it, or it would look like a loop.
        asked = set(map(without_session_id, (*(queued.chain or ()), queued.url)))
        drop_session_ids([link for link in document.links if without_session_id(link.url) not in asked])
        page = self.make(queued, outcome, document, response)
        sets_cookie = b"Set-Cookie" in response.headers
        page.batch.exempt = queued.start is not None
        page.batch.queued_for = lambda link: queued.hop(link.url, sets_cookie, link.spelling)
        for target, link in page.batch.targets().items():
            if changed := self._frontier.requests.changed.get(queued.id):  # what a user has added goes along
                hop = changed.replace(method="GET", body=b"")
                same_origin = urls.origin(target) == urls.origin(queued.url)
                page.batch.requests[target] = hop if same_origin else hop.replace(headers=None, cookies=None)
            if respelling := queued.respelling(target, link.spelling):
                page.second_try = respelling
            elif second_try := queued.second_try(target, sets_cookie, link.spelling):
                second_try.row_id, page.second_try = self._writer.id_of(target) or 0, second_try
                self._settling.retried.add(second_try.row_id)
            elif sets_cookie:
                self._settling.cookie_setters[queued.row_id] = queued.depth
        return page


def _children_of(parent: QueuedUrl, links: list[Link]) -> Callable[[Link], QueuedUrl]:
    digest = 0

    def queued_for(link: Link) -> QueuedUrl:
        nonlocal digest
        queued = QueuedUrl(link.url, depth=parent.depth + 1, referrer=parent.url)
        if link.flags & NO_REFERRER and urls.origin(link.url) != urls.origin(parent.url):
            queued.referrer = None
        if limits.may_echo(parent.url, link):
            queued.parent_digest = digest = digest or limits.digest(links)
        return queued

    return queued_for
