"""Stopping a crawl at once. Scrapy by itself would wait for slow servers, pauses and retries."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest

from crawlkit.errors import CrawlkitError


class StoppedError(IgnoreRequest):
    """The crawl is stopping. The request stays in the frontier."""


class Stopper:
    def __init__(self, crawler: Crawler) -> None:
        self.reason: str | None = None
        self.error: CrawlkitError | None = None  # what the user is told
        self.stopped = asyncio.Event()
        self.cleanups = ExitStack()  # for what must be let go of even if the engine never runs
        self._tasks: set[asyncio.Task[Any]] = set()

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
        try:
            yield
        except asyncio.CancelledError:
            if self.reason and not task.uncancel():
                raise StoppedError from None
            raise
        finally:
            self._tasks.discard(task)


def explained(error: Exception) -> CrawlkitError:
    if isinstance(error, CrawlkitError):
        return error
    logging.getLogger("crawlkit").debug("Unexpected failure", exc_info=error)
    return CrawlkitError(f"the crawl could not go on: {error!r}")
