"""Watching over a running crawl: committing what it finds, and closing the engine when it is to stop."""

import asyncio
from contextlib import suppress
from time import monotonic

from scrapy import signals
from scrapy.crawler import Crawler

from crawlkit.engine.site_crawl import SiteComponent
from crawlkit.engine.stopping import engine_is_closing

_TICK = 0.2


class Lifecycle(SiteComponent):
    """Commits the record several times a second, and closes the engine when the crawl is to stop."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._stopper = self._crawl.stopper
        self._deadline = monotonic() + (self._crawl.options.max_seconds or float("inf"))
        self._is_closing_the_engine = False
        crawler.signals.connect(self._opened, signals.spider_opened)

    def _opened(self) -> None:
        watching = asyncio.create_task(self._watch())
        self._stopper.cleanups.callback(lambda: self._is_closing_the_engine or watching.cancel())

    async def _watch(self) -> None:
        crawler = self._crawler
        engine = self._crawler.engine
        stopper = self._stopper
        while not stopper.reason:
            with suppress(TimeoutError):
                async with asyncio.timeout(_TICK):
                    await stopper.stopped.wait()
            self._crawl.commit()
            if not crawler.crawling or engine_is_closing(crawler):
                stopper.stop("shutdown")
            elif monotonic() >= self._deadline:
                stopper.stop("max_seconds")
        while not engine.running:  # not yet, or no longer
            await asyncio.sleep(0.01)
        self._is_closing_the_engine = True
        if not crawler.crawling:  # a signal came before the engine was running, and Scrapy let it pass
            await engine.stop_async()
        elif not engine_is_closing(crawler):
            await engine.close_spider_async(reason=stopper.reason)
