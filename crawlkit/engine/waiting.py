"""Waiting in a downloader middleware, without holding up other hosts or the end of a crawl."""

import asyncio
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple
from weakref import WeakSet

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.utils.httpobj import urlparse_cached

from crawlkit.engine import meta
from crawlkit.engine.stopping import TICK, EngineStopper, StoppedError

_WAITERS_THAT_STAY = 2  # of a host, so that the next is at hand when one has had its turn
_MOST_PARKED = 2000  # which bounds how much of the scheduler's queue can end up in memory
_QUICK_TICK = 0.005  # while a slow host's requests keep coming
_LONGEST_STANDSTILL = 2.0  # seconds for which a downloader may be full while no wait ends


class PutBackError(IgnoreRequest):
    """The request's wait was cut short, because its place in the downloader is needed."""

    def __init__(self, is_to_be_parked: bool) -> None:
        super().__init__()
        self.is_to_be_parked = is_to_be_parked


class _Wait(NamedTuple):
    """The task in which a request waits, and since when."""

    task: asyncio.Task[Any]
    since: float


class Waiting:
    """Keeps the requests that wait from filling Scrapy's downloader.

    Two requests of a slow host wait in the downloader, and the others are parked here. Whenever a wait ends, one of
    those is scheduled again. When the host's last wait ends, as it does at a stop, all are, so `JOBDIR` saves them.

    A wait raises `StoppedError` or `PutBackError`, and the middleware gives that to `put_back`. A `SiteSpider` needs
    none of this: its requests are in crawl.db already, and its scheduler leaves room for each host.
    """

    def __init__(self, crawler: Crawler, stopper: EngineStopper, puts_back: bool) -> None:
        self._crawler = crawler
        self._stopper = stopper
        self._puts_back = puts_back
        self._count = 0
        self._waits: dict[str, dict[Request, _Wait]] = {}  # by host, the oldest first
        self._parked: dict[str, deque[Request]] = {}  # by host
        self._cut_short: dict[Request, PutBackError] = {}
        self._to_park: WeakSet[Request] = WeakSet()
        self._scheduled: WeakSet[Request] = WeakSet()  # a direct download cannot be parked
        self._stopped: WeakSet[Request] = WeakSet()
        self._hosts: set[str] = set()  # the first two that requests go to
        self._last_end = time.monotonic()
        self._next_look: asyncio.TimerHandle | None = None
        if puts_back:
            crawler.signals.connect(self._on_scheduled, signals.request_scheduled)
            crawler.signals.connect(_on_sent, signals.request_reached_downloader)

    def __len__(self) -> int:
        return self._count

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
        self._count += 1
        if self._puts_back:
            self._waits.setdefault(_host_of(request), {})[request] = _Wait(task, time.monotonic())
            self._look_after(TICK)
        try:
            with self._stopper.interruptible():
                yield
        except asyncio.CancelledError:
            if request in self._cut_short and not task.uncancel():
                raise self._cut_short[request] from None
            raise
        finally:
            self._count -= 1
            if self._puts_back:
                self._end_wait(request)

    def put_back(self, request: Request, exception: Exception) -> Request | None:
        """Return a request whose wait was cut short to the engine, to be parked or to be saved by the scheduler."""
        if isinstance(exception, PutBackError):
            again = _past_the_filters(request)
            if exception.is_to_be_parked:
                self._to_park.add(again)
            return again
        # A closing engine takes nothing from its scheduler, so one that comes again is a direct download, and fails.
        if isinstance(exception, StoppedError) and self._puts_back and request not in self._stopped:
            again = _past_the_filters(request)
            self._stopped.add(again)
            return again
        return None

    def _end_wait(self, request: Request) -> None:
        host = _host_of(request)
        self._last_end = time.monotonic()
        was_cut_short = self._cut_short.pop(request, None)
        del self._waits[host][request]
        if not self._waits[host]:
            del self._waits[host]
            for parked in self._parked.pop(host, ()):
                self._crawler.engine.crawl(parked)
        elif self._parked.get(host) and not was_cut_short:
            self._crawler.engine.crawl(self._parked[host].popleft())

    def _look_after(self, seconds: float) -> None:
        if self._waits and not self._next_look:
            self._next_look = asyncio.get_running_loop().call_later(seconds, self._look)

    def _look(self) -> None:
        """Make room in a full downloader: for other hosts, or else now and then to see if the spider is closing."""
        self._next_look = None
        surplus = []
        if self._waits and self._crawler.engine.downloader.needs_backout() and not self._stopper.reason:
            surplus = self._surplus()
            for request in surplus:
                self._cut(request, is_to_be_parked=True)
            if not surplus and time.monotonic() - self._last_end > _LONGEST_STANDSTILL:
                longest_line = max(self._waits.values(), key=len)
                self._cut(next(reversed(longest_line)), is_to_be_parked=False)
        self._look_after(_QUICK_TICK if surplus else TICK)

    def _surplus(self) -> list[Request]:
        """Return the requests to park. With one host there is none, since that would only undo their priorities."""
        if len(self._hosts) < 2 or sum(map(len, self._parked.values())) >= _MOST_PARKED:
            return []
        long_ago = time.monotonic() - TICK
        slow = (waits for waits in self._waits.values() if next(iter(waits.values())).since <= long_ago)
        behind = (request for waits in slow for request in islice(waits, _WAITERS_THAT_STAY, None))
        return [request for request in behind if request in self._scheduled]

    def _cut(self, request: Request, is_to_be_parked: bool) -> None:
        if request not in self._cut_short:
            self._cut_short[request] = PutBackError(is_to_be_parked)
            self._waits[_host_of(request)][request].task.cancel()

    def _on_scheduled(self, request: Request) -> None:
        """Take a request that is to be parked from the engine, before it reaches the scheduler."""
        host = _host_of(request)
        if request in self._to_park:
            self._to_park.remove(request)
            if host in self._waits:
                self._parked.setdefault(host, deque()).append(request)
                raise IgnoreRequest
        self._scheduled.add(request)
        if len(self._hosts) < 2:
            self._hosts.add(host)


def _host_of(request: Request) -> str:
    return urlparse_cached(request).netloc


def _past_the_filters(request: Request) -> Request:
    """Return a copy that the scheduler takes, although it has seen the request before."""
    again = request.replace(dont_filter=True)
    if not request.dont_filter:
        again.meta[meta.PUT_BACK] = True
    return again


def _on_sent(request: Request) -> None:
    if request.meta.pop(meta.PUT_BACK, False):
        request.dont_filter = False  # or its redirect would pass `allowed_domains` and the duplicates filter
