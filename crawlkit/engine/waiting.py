"""Waiting in a downloader middleware, without holding up other hosts or the end of a crawl."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakSet

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.utils.httpobj import urlparse_cached

from crawlkit.engine import meta
from crawlkit.engine.stopping import TICK, EngineStopper, StoppedError

_LONGEST_STANDSTILL = 2.0  # seconds for which a downloader may be full while no wait ends


class PutBackError(IgnoreRequest):
    """The request's wait was cut short, because its place in the downloader is needed."""

    def __init__(self, priority: int) -> None:
        super().__init__()
        self.priority = priority  # for its next try


class Waiting:
    """Keeps track of the requests that wait, and hands some back to the scheduler when they fill the downloader.

    A wait raises `StoppedError` or `PutBackError`, and the middleware gives that to `put_back`. A `SiteSpider` needs
    none of this: its requests are in crawl.db already, and its scheduler leaves room for each host.
    """

    def __init__(self, crawler: Crawler, stopper: EngineStopper, puts_back: bool) -> None:
        self._crawler = crawler
        self._stopper = stopper
        self._puts_back = puts_back
        self._waiters: dict[Request, asyncio.Task[Any]] = {}  # the oldest first
        self._to_put_back: dict[Request, int] = {}  # with the priority of the next try
        self._stopped: WeakSet[Request] = WeakSet()
        self._scheduled: dict[str, WeakSet[Request]] = {}  # by host; a request that is done with drops out by itself
        self._last_end = time.monotonic()
        self._next_look: asyncio.TimerHandle | None = None
        if puts_back:
            crawler.signals.connect(self._note_scheduled, signals.request_scheduled)
            crawler.signals.connect(self._note_gone, signals.request_dropped)
            crawler.signals.connect(self._note_sent, signals.request_reached_downloader)

    def __len__(self) -> int:
        return len(self._waiters)

    async def until(self, request: Request, moment: float) -> None:
        """Wait until a time on the wall clock."""
        while (seconds := moment - time.time()) > 0:
            with self.aside(request):
                await asyncio.sleep(seconds)

    @contextmanager
    def aside(self, request: Request) -> Iterator[None]:
        """Mark what is awaited inside as a wait of the request's, which may be cut short."""
        task = asyncio.current_task()
        assert task
        self._waiters[request] = task
        self._look_soon()
        try:
            with self._stopper.interruptible():
                yield
        except asyncio.CancelledError:
            if request in self._to_put_back and not task.uncancel():
                raise PutBackError(self._to_put_back[request]) from None
            raise
        finally:
            del self._waiters[request]
            self._to_put_back.pop(request, None)
            self._last_end = time.monotonic()

    def put_back(self, request: Request, exception: Exception) -> Request | None:
        """Return a request whose wait was cut short to the scheduler, which may save it."""
        if isinstance(exception, PutBackError):
            self._note_gone(request)
            return _past_the_filters(request, exception.priority)
        # A closing engine takes nothing from its scheduler, so one that comes again is a direct download, and fails.
        if isinstance(exception, StoppedError) and self._puts_back and request not in self._stopped:
            again = _past_the_filters(request, request.priority)
            self._stopped.add(again)
            return again
        return None

    def _look_soon(self) -> None:
        if self._puts_back and self._waiters and not self._next_look:
            self._next_look = asyncio.get_running_loop().call_later(TICK, self._look)

    def _look(self) -> None:
        """Make room in a full downloader: for a host that has no request in it, or to see if the spider is closing."""
        self._next_look = None
        downloader = self._crawler.engine.downloader
        if self._waiters and downloader.needs_backout() and not self._stopper.reason:
            if starved := self._starved_request({urlparse_cached(request).netloc for request in downloader.active}):
                for request in self._waiters:
                    self._cut_short(request, min(request.priority, starved.priority - 1))
            elif time.monotonic() - self._last_end > _LONGEST_STANDSTILL:
                newest = next(reversed(self._waiters))
                self._cut_short(newest, newest.priority)
        self._look_soon()

    def _starved_request(self, hosts_served: set[str]) -> Request | None:
        """Return a request that is in the scheduler while its host has none in the downloader."""
        for host, requests in list(self._scheduled.items()):
            if not requests:
                del self._scheduled[host]
            elif host not in hosts_served:
                return next(iter(requests), None)
        return None

    def _cut_short(self, request: Request, priority: int) -> None:
        if request not in self._to_put_back:
            self._to_put_back[request] = priority
            self._waiters[request].cancel()

    def _note_scheduled(self, request: Request) -> None:
        self._scheduled.setdefault(urlparse_cached(request).netloc, WeakSet()).add(request)

    def _note_sent(self, request: Request) -> None:
        self._note_gone(request)
        if request.meta.pop(meta.PUT_BACK, False):
            request.dont_filter = False  # or its redirect would pass `allowed_domains` and the duplicates filter

    def _note_gone(self, request: Request) -> None:
        if requests := self._scheduled.get(urlparse_cached(request).netloc):
            requests.discard(request)


def _past_the_filters(request: Request, priority: int) -> Request:
    """Return a copy that the scheduler takes, although it has seen the request before."""
    again = request.replace(dont_filter=True, priority=priority)
    if not request.dont_filter:
        again.meta[meta.PUT_BACK] = True
    return again
