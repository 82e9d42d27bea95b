"""Stopping a crawl at once. Scrapy by itself would wait for slow servers, pauses and retries."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest

from crawlkit.core.stopping import Stopper

TICK = 0.2  # seconds between two looks at the engine


class StoppedError(IgnoreRequest):
    """The crawl is stopping. The request stays in the frontier."""


class EngineStopper(Stopper):
    """Ends every interruptible wait when it is told to stop, or finds that Scrapy is closing the spider."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__()
        self.stopped = asyncio.Event()
        self._tasks: set[asyncio.Task[Any]] = set()
        self._crawler = crawler if crawler.crawling else None  # `scrapy shell` fetches without crawling
        self._next_look: asyncio.TimerHandle | None = None

    def stop(self, reason: str, error: Exception | None = None) -> None:
        super().stop(reason, error)
        if not self.stopped.is_set():
            self.stopped.set()
            for task in self._tasks - {asyncio.current_task()}:
                task.cancel()

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """Make what is awaited inside raise `StoppedError` when the crawl stops."""
        task = asyncio.current_task()
        if self.reason:
            raise StoppedError
        if task is None or task in self._tasks:
            yield
            return
        self._tasks.add(task)
        self._look_soon()
        try:
            yield
        except asyncio.CancelledError:
            if self.reason and not task.uncancel():
                raise StoppedError from None
            raise
        finally:
            self._tasks.discard(task)

    def _look_soon(self) -> None:
        if self._crawler and not self._next_look:
            self._next_look = asyncio.get_running_loop().call_later(TICK, self._look, self._crawler)

    def _look(self, crawler: Crawler) -> None:
        self._next_look = None
        if self.reason or not self._tasks:
            return
        if not crawler.crawling or engine_is_closing(crawler):
            self.stop("shutdown")
        else:
            self._look_soon()


def engine_is_closing(crawler: Crawler) -> bool:
    """Tell whether the spider is being closed. No signal says so, but the engine takes no request though it has room.

    A full downloader hides it. `Waiting` sees to it that requests which only wait do not keep it full.
    """
    engine = crawler.engine
    if not engine.running or not engine.scraper.slot:
        return False
    has_room = not (engine.downloader.needs_backout() or engine.scraper.slot.needs_backout())
    return has_room and engine.needs_backout()
