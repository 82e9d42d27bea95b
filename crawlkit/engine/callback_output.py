"""Following what a callback or an errback yields, so that its request is finished only when nothing can be lost."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Awaitable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary, WeakSet

from scrapy import Request, signals
from scrapy.http import Response
from scrapy.utils.defer import maybe_deferred_to_future
from scrapy.utils.spider import iterate_spider_output
from twisted.internet.defer import CancelledError, Deferred
from twisted.python.failure import Failure

from crawlkit.engine import meta
from crawlkit.engine.own_requests import OwnRequest, Source
from crawlkit.engine.stopping import StoppedError

if TYPE_CHECKING:
    from crawlkit.engine.site_crawl import SiteCrawl


class CallbackOutput:
    """Finishes a request when its output has ended, and the items in it have left the pipelines."""

    def __init__(self, crawl: "SiteCrawl") -> None:
        self._crawler = crawl.crawler
        self._stopper = crawl.stopper
        self._frontier = crawl.frontier
        self._own_requests = crawl.own_requests
        self._frontier.requested += self._own_requests.finished_before
        self._open: Counter[Request] = Counter()  # its items in the pipelines, and one until its output ends
        self._arrived: WeakKeyDictionary[Request, tuple[OwnRequest, bool]] = WeakKeyDictionary()  # and if it failed
        self._unfinishable: WeakSet[Request] = WeakSet()
        for signal in (signals.item_scraped, signals.item_dropped, signals.item_error):
            crawl.crawler.signals.connect(self._item_ended, signal)

    def adopt(self, request: Request, source: Source | None) -> Request:
        """Keep a request that the user's code has made. Any other is returned as it is."""
        if isinstance(request.errback, _Errback) or meta.offered_in(request) or meta.queued_of(request):
            return request
        return self._watched(request, self._own_requests.add(request, source))

    def resume(self) -> None:
        """Schedule the requests that an earlier run has left."""
        for request, own in self._own_requests.restore():
            self._crawler.engine.crawl(self._watched(request, own))

    def arrive(self, request: Request, has_failed: bool) -> None:
        """Give a request its own errback again, before the spider sees it and perhaps copies it."""
        if isinstance(watcher := request.errback, _Errback):
            request.errback = watcher.errback
            self._arrived[request] = watcher.own, has_failed

    async def follow(self, request: Request, outputs: AsyncIterator[Any]) -> AsyncIterator[Any]:
        """Pass on the output of the request's callback or errback."""
        queued = meta.queued_of(request)
        source = queued or self._arrived.get(request, (None,))[0]
        self._open[request] += 1
        try:
            async for output in outputs:
                if not isinstance(output, Request):
                    self._open[request] += output is not None
                    yield output
                    continue
                if queued and meta.queued_of(output) is queued:  # the page is tried again, and that try finishes it
                    self._unfinishable.add(request)
                yield self.adopt(output, source)
        except StoppedError:
            self.interrupt(request)
        except Exception:
            await self._output_ended(request)
            raise
        await self._output_ended(request)

    def interrupt(self, request: Request) -> None:
        """Leave a request unfinished, since the stop has cut its callback short. A resume sends it again."""
        self._unfinishable.add(request)

    def raised(self, request: Request) -> None:
        """Finish a request whose callback or errback has raised.

        If that was no generator, `follow` does not hear of it.
        """
        if request not in self._open:
            self._finish_own(request)

    def fail(self, failure: Failure) -> Any:
        """Do what Scrapy would with a download that failed, unless it is the stop that made it fail."""
        request: Request = failure.request  # type: ignore[attr-defined]
        if self._stopper.reason or isinstance(failure.value, CancelledError):
            return None
        self.arrive(request, has_failed=True)
        try:
            result = request.errback(failure) if request.errback else failure
        except Exception:
            self.raised(request)
            raise
        if isinstance(result, Failure):
            self.raised(request)
            return result
        return self.follow(request, outputs_of(result))

    def _watched(self, request: Request, own: OwnRequest) -> Request:
        return request.replace(errback=_Errback(self, own, request.errback))

    async def _output_ended(self, request: Request) -> None:
        if self._open[request] == 1:
            await asyncio.sleep(0)  # for the engine to schedule the last of a page's links
        await self._count_down(request)

    async def _item_ended(self, response: Response | Failure | None) -> None:
        """Note that an item has left the pipelines.

        `response` is a `Failure` for an errback's item, and None for one from `start`.
        """
        request = getattr(response, "request", None)
        if request and request in self._open:
            await self._count_down(request)

    async def _count_down(self, request: Request) -> None:
        self._open[request] -= 1
        if self._open[request]:
            return
        del self._open[request]
        if not (queued := meta.queued_of(request)):
            self._finish_own(request)
        elif request not in self._unfinishable:
            self._own_requests.page_answered(queued)
            self._frontier.complete(queued)

    def _finish_own(self, request: Request) -> None:
        if request in self._arrived and request not in self._unfinishable:
            self._own_requests.answered(*self._arrived[request])


async def outputs_of(result: Any) -> AsyncIterator[Any]:
    """Yield the items and requests in what an errback has returned, of whichever kind it is."""
    if isinstance(result, Deferred):
        result = maybe_deferred_to_future(result)
    if isinstance(result, Awaitable):
        result = await result
    if isinstance(result, AsyncIterator):
        async for output in result:
            yield output
    elif result is not None and not isinstance(result, Failure):
        for output in iterate_spider_output(result):
            yield output


@dataclass(eq=False)
class _Errback:
    """Stands in for an own request's errback on the way, as no signal tells of a failed download.

    Scrapy's retries and redirects copy it, so it also tells which request they are part of.
    """

    output: CallbackOutput
    own: OwnRequest
    errback: Any

    def __call__(self, failure: Failure) -> Any:
        return self.output.fail(failure)
