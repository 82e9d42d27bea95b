"""Stopping a crawl at once. Scrapy by itself would wait for slow servers, pauses and retries."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest

from crawlkit.errors import CrawlkitError

_TICK = 0.2


class StoppedError(IgnoreRequest):
    """The crawl is stopping. The request stays in the frontier."""


class Stopper:
    """Ends every interruptible wait when it is told to stop, or finds that Scrapy is closing the spider."""

    def __init__(self, crawler: Crawler) -> None:
        self.reason: str | None = None
        self.error: CrawlkitError | None = None  # what the user is told
        self.stopped = asyncio.Event()
        self.cleanups = ExitStack()  # for what must be let go of even if the engine never runs
        self._tasks: set[asyncio.Task[Any]] = set()
        self._crawler = crawler if crawler.crawling else None  # `scrapy shell` fetches without crawling
        self._next_look: asyncio.TimerHandle | None = None

    def stop(self, reason: str, error: Exception | None = None) -> None:
        """End the crawl now, as an interrupt does."""
        self.error = self.error or (explained(error) if error else None)
        if self.reason is None:
            self.reason = reason
            self.stopped.set()
            for task in self._tasks - {asyncio.current_task()}:
                task.cancel()

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """What is awaited inside raises `StoppedError` when the crawl stops."""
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
            self._next_look = asyncio.get_running_loop().call_later(_TICK, self._look, self._crawler)

    def _look(self, crawler: Crawler) -> None:
        self._next_look = None
        if self.reason or not self._tasks:
            return
        if not crawler.crawling or engine_is_closing(crawler):
            self.stop("shutdown")
        else:
            self._look_soon()


def engine_is_closing(crawler: Crawler) -> bool:
    """No signal tells of it, but an engine that takes no request although it has room is closing."""
    engine, downloader = crawler.engine, crawler.engine.downloader
    if not engine.running or not engine.scraper.slot or engine.scraper.slot.needs_backout():
        return False
    # Requests that wait may fill the downloader, so it is given room for the moment of asking.
    limit, downloader.total_concurrency = downloader.total_concurrency, len(downloader.active) + 1
    try:
        return engine.needs_backout()
    finally:
        downloader.total_concurrency = limit


def explained(error: Exception) -> CrawlkitError:
    if isinstance(error, CrawlkitError):
        return error
    logging.getLogger("crawlkit").debug("Unexpected failure", exc_info=error)
    return CrawlkitError(f"the crawl could not go on: {error!r}")
