"""Every use of the parts of Scrapy's engine that have no public name."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from scrapy.crawler import Crawler

# A bound on how much of a stock scheduler's queue can end up waiting in memory.
_MOST_PLACES = 2000
_POLL = 0.02


def wake(crawler: Crawler) -> None:
    """Make the engine ask the scheduler again now, rather than at its next five-second heartbeat."""
    if slot := crawler.engine._slot:
        slot.nextcall.schedule()


def is_closing(crawler: Crawler) -> bool:
    slot = crawler.engine._slot
    return slot is None or slot.closing is not None


def has_engine(crawler: Crawler) -> bool:
    return crawler._engine is not None


async def live_work_done(crawler: Crawler) -> None:
    """Wait for the requests under way, but not for the pages being read now, whose tasks may be gone."""
    engine = crawler.engine
    scraping = engine.scraper.slot.active if engine.scraper.slot else set()
    lost = set(scraping)
    await asyncio.sleep(_POLL)
    while engine.downloader.active or scraping - lost:
        await asyncio.sleep(_POLL)


@contextmanager
def place_lent(crawler: Crawler) -> Iterator[None]:
    """While a request waits in a middleware, let another have its place among `CONCURRENT_REQUESTS`."""
    downloader = crawler.engine.downloader if has_engine(crawler) else None
    if downloader is None or not 0 < downloader.total_concurrency < _MOST_PLACES:
        yield
        return
    downloader.total_concurrency += 1
    wake(crawler)
    try:
        yield
    finally:
        downloader.total_concurrency -= 1
