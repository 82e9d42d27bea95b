"""What the `site` spider does with a response, with a failure, and when the engine is idle."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from typing import TYPE_CHECKING, Any

from scrapy import Request, signals
from scrapy.exceptions import CloseSpider, IgnoreRequest
from scrapy.http import Response
from scrapy.spiders import CrawlSpider
from twisted.internet.defer import CancelledError
from twisted.python.failure import Failure

from crawlkit.core import failures
from crawlkit.core.finish_reasons import FINISHED, MAX_PAGES
from crawlkit.core.incremental import VALIDATORS
from crawlkit.core.mapper import Mapper, Work
from crawlkit.core.responses import unreadable
from crawlkit.downloadermiddlewares.credentials import ActionError
from crawlkit.downloadermiddlewares.robots import ForbiddenError, TooSlowError
from crawlkit.downloadhandlers.messages import PARTIAL, Read
from crawlkit.engine import meta
from crawlkit.engine.reading import outcome_of, plain_headers, received
from crawlkit.engine.requests import Requests
from crawlkit.engine.site_crawl import SiteCrawl
from crawlkit.engine.stopping import StoppedError
from crawlkit.frontier import side_requests
from crawlkit.hooks import logged, panics_as_errors
from crawlkit.hooks.loading import load_extensions
from crawlkit.items import LinkBatch, PageItem
from crawlkit.linkhandlers import HandlerGroup
from crawlkit.parsing.document import Document
from crawlkit.spidermiddlewares.filters import FilterGroupMiddleware
from crawlkit.spiders.reading import PageReading
from crawlkit.spiders.rules import Rules
from crawlkit.store.queued_url import QueuedUrl, Role
from crawlkit.urls.link import SAME_PAGE
from crawlkit.urls.outcomes import REDIRECT_STATUSES, Fault, Outcome, Reason

if TYPE_CHECKING:
    from crawlkit.content.changed_only import ChangedOnly, KnownTemplate


class Callbacks:
    """Drives the `Mapper` from Scrapy's engine. It yields pages and links to the spider middlewares."""

    def __init__(self, spider: CrawlSpider, crawl: SiteCrawl, callback: Any, errback: Any) -> None:
        """`callback` and `errback` are the spider's methods that call `on_response` and `on_failure`."""
        self._crawl = crawl
        self._reader = crawl.reader
        self._link_handlers = HandlerGroup(*load_extensions(crawl.crawler, crawl.options, "link_handlers"))
        self._requests = crawl.requests = Requests(crawl, callback, errback, self._prepare)
        self._rules = Rules(spider, crawl)
        self._last_listed = 0.0  # when the latest sitemap of an index may be requested
        crawl.plan.needs_bodies = self._rules.are_custom or self._reader.is_extended
        self._reader.pages.columns |= self._rules.are_custom
        if crawl.plan.is_crawl:
            crawl.on_closing.append(lambda reason: self._link_handlers.join())
            crawl.crawler.signals.connect(self._on_opened, signals.spider_opened)
            crawl.crawler.signals.connect(self._on_idle, signals.spider_idle)

    def start_requests(self) -> Iterator[Request]:
        """Yield the requests of the start URLs, and then let the scheduler begin."""
        for queued in self._frontier.unqueued_starts():
            yield self._requests.new(queued)
        self._crawl.has_started = True
        self._crawl.callback_output.resume()

    async def on_response(self, response: Response) -> AsyncIterator[Any]:
        """Yield a response's page, and then what a user's callback makes of it."""
        request = response.request
        assert request
        if self._crawl.is_closed:  # the event loop is shutting down
            return
        response = _without_followed_redirects(response)
        queued: QueuedUrl = request.meta[meta.QUEUED]
        if queued.role != Role.PAGE:
            async for batch in self._side_file(queued, request, response):
                yield batch
            return
        try:
            page = await self._page(queued, request, response)
        except StoppedError:
            self._frontier.pages.pop(queued.id, None)
            return  # it stays in the queue
        if page is None:
            return
        page.is_item = page.is_item and not (self._rules.have_callbacks or page.is_replaced)
        if response.status in REDIRECT_STATUSES:
            self._requests.carry_over(page)
        else:
            self._rules.apply(page, response)
        request.meta.pop(meta.SCAN, None)
        await self._announce(page.batch)
        yield page
        if queued.internal and (self._rules.are_custom or meta.OWN_CALLBACKS in request.meta):
            with panics_as_errors():
                async for output in self._rules.call_back(queued, request, response):
                    if output is not None and not isinstance(output, Request):
                        self._frontier.traps.count_as_new(page.batch.visit)
                    yield output

    async def on_failure(self, failure: Failure) -> AsyncIterator[Any]:
        """Yield the page of a failed request. That passes no spider middleware, and with no links it needs none."""
        request: Request = failure.request  # type: ignore[attr-defined]
        queued: QueuedUrl = request.meta[meta.QUEUED]
        error = failure.value
        assert error
        if self._crawl.stopper.reason or isinstance(error, CancelledError):
            return  # it stays in the queue
        if isinstance(error, Exception) and not await self._crawl.watch.failure_stands(request, error):
            return
        if queued.role != Role.PAGE:
            self._mapper.side_requests.record_failure(queued, str(error) or type(error).__name__)
            return
        async for output in self._crawl.callback_output.follow(request, self._failed_page(queued, request, failure)):
            yield output

    def _on_opened(self) -> None:
        crawl = self._crawl
        self._frontier = crawl.frontier
        self._reading = PageReading(crawl, self._rules.are_custom)
        host = None if crawl.input.is_live or not crawl.fetcher.folder else crawl.fetcher.folder.host
        self._mapper = Mapper(crawl, self._frontier, self._reader.pages, crawl.robots_files, self._filter_entries, host)
        self._open_content()
        self._requests.open()
        self._frontier.begin()

    def _open_content(self) -> None:
        crawl = self._crawl
        self._template: KnownTemplate | None = None
        self._changed_only: ChangedOnly | None = None
        if crawl.options.changed_only or (crawl.options.content and crawl.on_page):
            from crawlkit.content import changed_only

            self._template = changed_only.KnownTemplate(crawl)
            if crawl.options.changed_only:
                self._changed_only = changed_only.ChangedOnly(crawl, self._template)

    def _prepare(self, request: Request, queued: QueuedUrl) -> None:
        """Add to a request what is decided only when it is sent."""
        if queued.role != Role.PAGE:
            request.meta[meta.READ] = side_requests.BODIES[queued.role]
            if queued.role == Role.SITEMAP and queued.depth and not queued.chain:
                self._keep_sitemap_delay(request, queued)
            return
        has_callback = self._rules.have_callbacks and self._rules.callbacks(queued, request)[0]
        request.meta[meta.READ] = Read.SUCCESS if has_callback and queued.internal else self._mapper.bodies_for(queued)
        if validators := self._mapper.incremental.validators(queued):
            request.headers.update(validators)
            request.meta[meta.CONDITIONAL] = True

    def _keep_sitemap_delay(self, request: Request, queued: QueuedUrl) -> None:
        """Put `sitemap_delay` before each file that an index lists, one after the other."""
        if delay := self._crawl.options.sitemap_delay:
            self._last_listed = max(self._last_listed, time.time()) + delay
            request.meta[meta.NOT_BEFORE] = self._last_listed
            self._frontier.slots.rest(queued)

    async def _page(self, queued: QueuedUrl, request: Request, response: Response) -> PageItem | None:
        """Read a response. None: it does not stand, and its URL is requested again. Raises `StoppedError`."""
        if _is_unchanged(response) and not self._mapper.incremental.is_still_good(queued, plain_headers(response)):
            self._crawl.crawler.engine.crawl(_unconditional(request))
            return None
        outcome, document = await self._read(queued, response, outcome_of(request, response))
        if not await self._crawl.watch.stands(request, outcome, response, document):
            return None
        page = self._mapper.page(queued, outcome, document, b"Set-Cookie" in response.headers)
        page.response = response
        page.add_columns = self._reader.add_columns
        await self._mapper.side_requests.discover(page)
        await self._show(page)
        return page

    async def _read(self, queued: QueuedUrl, response: Response, outcome: Outcome) -> tuple[Outcome, Document]:
        """Find what a response holds. Nothing is recorded yet."""
        if outcome.fault not in (None, Fault.UNFINISHED):
            return outcome, Document()
        if response.status in REDIRECT_STATUSES:
            return outcome, self._reader.pages.read(received(response, queued.url))
        if _is_unchanged(response):
            self._crawl.crawler.stats.inc_value("crawlkit/unchanged")
            return outcome, self._mapper.incremental.recall(queued, outcome)
        if not 200 <= response.status < 300:
            return outcome, Document()
        if queued.internal:
            with self._reading.stoppable(response), logged("reading the page", queued.url):
                return outcome, await self._reading.read(response, queued)
            return unreadable(outcome), Document()
        if self._mapper.reads_external(queued) and response.body and PARTIAL not in response.flags:
            return outcome, self._reader.pages.read_external(received(response, queued.url))
        return outcome, Document()

    async def _side_file(self, queued: QueuedUrl, request: Request, response: Response) -> AsyncIterator[LinkBatch]:
        """Record the response of a side file, and yield its entries if it is a sitemap."""
        outcome = outcome_of(request, response)
        if not await self._crawl.watch.stands(request, outcome, response):
            return
        is_partial = PARTIAL in response.flags
        for batch in self._mapper.side_requests.record(queued, received(response, queued.url), outcome, is_partial):
            yield await self._entries(batch)
        await asyncio.sleep(0)  # for the engine to schedule the last of the entries
        self._frontier.finish(queued)

    async def _failed_page(self, queued: QueuedUrl, request: Request, failure: Failure) -> AsyncIterator[Any]:
        assert failure.value
        if page := self._mapper.no_response(queued, outcome_of(request, None), _fate_of(queued, failure.value)):
            await self._show(page)
            if page.is_item and not self._rules.have_callbacks:
                yield page
        async for output in self._rules.call_errback(queued, request, failure):
            yield output

    async def _show(self, page: PageItem) -> None:
        """Hand a page to `on_page` before it is stored. Raises `StoppedError` if it was not taken."""
        if page.is_replaced:
            return
        self._crawl.awaits_first_page = False
        if self._changed_only:
            response = page.response or Response(page.queued.url)
            page.is_item = self._changed_only.is_due(page, plain_headers(response), response.body)
        elif self._template:
            self._template.learn(page)
        if page.is_item:
            await self._hand_over(page)

    async def _hand_over(self, page: PageItem) -> None:
        has_failed = self._crawl.on_page and not await self._crawl.on_page(page)
        if has_failed and self._changed_only:
            self._changed_only.leave_for_the_next_crawl(page)

    async def _give_held_pages(self, response: Response) -> AsyncIterator[PageItem]:
        """Hand over the pages that `changed_only` could judge only at the end."""
        assert self._changed_only
        try:
            for page, headers, body in self._changed_only.held():
                page.response = Response(page.queued.url, headers=headers, body=body)
                await self._hand_over(page)
                if not self._rules.have_callbacks:
                    yield page
                await asyncio.sleep(0)
        except StoppedError:
            return  # they stay held
        except Exception as error:  # or the idle engine would offer them for ever
            self._crawl.fail(error)

    def _on_idle(self) -> None:
        """Close the spider, or give the work that is left to a callback: only its output passes the middlewares."""
        crawl, slots = self._crawl, self._frontier.slots
        if crawl.stopper.reason:
            raise CloseSpider(crawl.stopper.reason)
        work = self._mapper.more_work() if crawl.has_started and not slots.taken else Work()
        if work is None and self._changed_only and self._changed_only.has_held():
            crawl.crawler.engine.crawl(Request("data:,", self._give_held_pages, dont_filter=True))
            return
        if work is None:
            raise CloseSpider(self._last_requests())
        arguments = {"work": work, "lost": list(slots.taken.values())}
        crawl.crawler.engine.crawl(Request("data:,", self._go_on, dont_filter=True, cb_kwargs=arguments))

    def _last_requests(self) -> str:
        """Send what `max_pages` does not hold back, and return the reason for the end if that is nothing."""
        crawl, frontier = self._crawl, self._frontier
        if not frontier.at_max_pages:
            return crawl.stopper.reason or FINISHED
        for queued in frontier.take_second_requests():
            crawl.crawler.engine.crawl(self._requests.to_send(queued))
        return MAX_PAGES if frontier.queue.unfinished or crawl.own_requests.any_unanswered else FINISHED

    async def _go_on(self, response: Response, work: Work, lost: list[QueuedUrl]) -> AsyncIterator[Any]:
        """Do the work that was found when the engine was idle. `lost` never came back from the engine."""
        if not self._crawl.has_started:  # a subclass has a `start` of its own, and that is done
            for request in self.start_requests():
                yield request
        for queued in lost:
            await self._record_lost(queued)
        if work.step:
            await work.step()
        for each in work.offered:
            if isinstance(each, LinkBatch):
                yield await self._entries(each)
            else:
                yield self._requests.new(each, self._requests.held.pop(each.url, None))

    async def _record_lost(self, queued: QueuedUrl) -> None:
        error = "a middleware dropped the answer"
        if queued.role != Role.PAGE:
            self._mapper.side_requests.record_failure(queued, error)
        elif queued.id not in self._frontier.pages:
            await self._show(self._mapper.page(queued, Outcome(fault=Fault.OTHER, error=error), Document()))
        self._frontier.complete(queued)

    async def _entries(self, batch: LinkBatch) -> LinkBatch:
        """Make ready for their verdicts links that stand on no page."""
        if batch.sitemap_id:
            self._rules.apply_to_entries(batch)
        await self._announce(batch)
        return batch

    async def _filter_entries(self, batch: LinkBatch) -> None:
        if middleware := self._crawl.crawler.get_spider_middleware(FilterGroupMiddleware):
            await middleware.judge(batch)
        self._rules.apply_to_entries(batch)

    async def _announce(self, batch: LinkBatch) -> None:
        """Make new links ready for their verdicts, and show them to the link handlers."""
        self._mapper.prepare_for_verdicts(batch)
        if self._link_handlers.members:
            await self._link_handlers.handle([link for link in batch.links if not link.flags & SAME_PAGE], batch.source)


def _fate_of(queued: QueuedUrl, error: BaseException) -> failures.Skipped | failures.Failed:
    """Say what the error of a downloader middleware or a handler means for its URL."""
    message = str(error) or type(error).__name__
    if isinstance(error, ForbiddenError):
        return failures.after_refusal(queued, error.file)
    if isinstance(error, TooSlowError):
        return failures.Failed(Fault.ROBOTS, message)
    if isinstance(error, IgnoreRequest):
        return failures.Skipped(Reason.ACTION if isinstance(error, ActionError) else Reason.MIDDLEWARE, message)
    return failures.after_error(error)


def _is_unchanged(response: Response) -> bool:
    return response.status == 304 and meta.CONDITIONAL in response.meta


def _unconditional(request: Request) -> Request:
    again = request.copy()
    del again.meta[meta.CONDITIONAL]
    for name in VALIDATORS:
        again.headers.pop(name, None)
    return again


def _without_followed_redirects(response: Response) -> Response:
    """Return the first redirect, if a handler that drives a browser has followed some by itself."""
    if not (hops := response.meta.get("redirect_urls")):
        return response
    target = hops[1] if hops[1:] else response.url
    return Response(hops[0], response.meta["redirect_reasons"][0], {"Location": target}, request=response.request)
