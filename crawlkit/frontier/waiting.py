"""Waiting in a downloader middleware, without holding up other hosts or the end of a crawl."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakSet

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.utils.httpobj import urlparse_cached

from crawlkit.core.plan import plan_of
from crawlkit.core.stopping import StoppedError, Stopper
from crawlkit.engine.registry import shared

# No more are lent, which bounds how much of a stock scheduler's queue can end up waiting in memory.
MOST_PLACES = 2000


class Waiting:
    """A wait here raises `StoppedError` when the crawl stops. The middleware hands that to `put_back`."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._stopper = crawler, shared(crawler, Stopper)
        self._hosts: set[str] = set()  # the first two that requests go to
        self._count = self._lent = 0
        self._put_back: WeakSet[Request] = WeakSet()
        self._wake_up = Request("data:,", dont_filter=True)
        if 0 < crawler.settings.getint("CONCURRENT_REQUESTS") < MOST_PLACES:
            crawler.signals.connect(self._scheduled, signals.request_scheduled)

    async def until(self, moment: float) -> None:
        while (seconds := moment - time.time()) > 0:
            with self.aside():
                await asyncio.sleep(seconds)

    @contextmanager
    def aside(self) -> Iterator[None]:
        """While a request waits, another host's can have its place among `CONCURRENT_REQUESTS`."""
        self._count += 1
        if self._lend():
            self._crawler.engine.crawl(self._wake_up)  # only a new request makes the engine look for work at once
        try:
            with self._stopper.interruptible():
                yield
        finally:
            self._count -= 1
            self._lend()

    def put_back(self, request: Request, exception: Exception) -> Request | None:
        """For `process_exception`: return a request whose wait was cut short to the scheduler, which may save it.

        A closing engine takes nothing from its scheduler, so one that comes again is a direct download, and fails.
        A `SiteSpider`'s requests are in crawl.db already.
        """
        if not isinstance(exception, StoppedError) or request in self._put_back or plan_of(self._crawler).is_site:
            return None
        again = request.replace(dont_filter=True)
        self._put_back.add(again)
        return again

    def _lend(self) -> bool:
        """Returns whether that has given a full downloader room."""
        if len(self._hosts) < 2:
            return False
        downloader, wanted = self._crawler.engine.downloader, min(self._count, MOST_PLACES)
        was_full = downloader.needs_backout()
        downloader.total_concurrency += wanted - self._lent
        self._lent = wanted
        return was_full and not downloader.needs_backout()

    def _scheduled(self, request: Request) -> None:
        if request is self._wake_up:
            raise IgnoreRequest
        if len(self._hosts) < 2:
            self._hosts.add(urlparse_cached(request).netloc)
            self._lend()
