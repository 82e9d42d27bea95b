"""One crawl on the running event loop, with no reactor, signal handler or log handler of its own."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import count
from typing import Any

from scrapy.crawler import Crawler
from scrapy.settings import Settings
from scrapy.utils.reactor import is_reactor_installed

from crawlkit.api.page import Page
from crawlkit.api.result import Result
from crawlkit.crawling import engine_hooks
from crawlkit.crawling.lifecycle import Lifecycle
from crawlkit.crawling.session import Setup
from crawlkit.crawling.visit import Visit
from crawlkit.errors import CrawlkitError
from crawlkit.exporters.source import StoredCrawl
from crawlkit.spiders import SiteSpider

Observer = Callable[[Page], Awaitable[Any]]

_CANCELLED = "cancelled"


class _Spider(SiteSpider):
    _observer: Observer | None = None

    def _adjust(self, setup: Setup) -> None:
        setup.other_folders = map(str, count(2))
        setup.page_rows = False
        if self._observer:
            setup.observer, setup.needs_bodies = self._observe, True

    def _may_make_requests(self) -> bool:
        return False

    async def _observe(self, visit: Visit) -> None:
        assert self._observer
        await self._observer(Page(visit))


class _Crawler(Crawler):
    def _update_root_log_handler(self) -> None:
        """Scrapy would replace a handler that the caller's `configure_logging` has installed."""


class Job:
    def __init__(self, options: dict[str, Any], observer: Observer | None) -> None:
        settings = Settings()
        settings.setmodule("crawlkit.settings")
        # Scrapy insists that the setting agree with the process. Either way it runs on the current loop.
        settings.setdict({"TWISTED_REACTOR_ENABLED": is_reactor_installed(), "TWISTED_REACTOR": None})
        settings.setdict({"_CRAWLKIT_EMBEDDED": True, "MEMUSAGE_ENABLED": False, "STATS_DUMP": False})
        self._crawler = _Crawler(_Spider, settings)
        self._arguments = {"quiet": True, **options, "_observer": self._observe if observer else None}
        self._observer = observer
        self._result: Result | None = None
        self._exit: BaseException | None = None

    async def run(self) -> Result:
        """If cancelled, stop the crawl and write its outputs before passing the cancellation on."""
        crawling = asyncio.create_task(self._crawler.crawl_async(**self._arguments))
        try:
            await asyncio.sleep(0)  # the task's first step builds the spider
            if self._lifecycle:
                self._lifecycle.on_written = self._keep
            await asyncio.shield(crawling)
        except asyncio.CancelledError:
            if self._lifecycle and not crawling.cancelling():
                self._lifecycle.stop(_CANCELLED)
            await _to_its_end(crawling)
            if self._lifecycle and crawling.cancelling() and engine_hooks.has_engine(self._crawler):
                await _to_its_end(asyncio.create_task(self._lifecycle.close_without_the_engine(_CANCELLED)))
            raise
        finally:
            if self._lifecycle:
                self._lifecycle.abandon()
        assert self._lifecycle
        error = self._exit or self._lifecycle.error
        if error or self._result is None:
            raise error or CrawlkitError("the crawl ended without a result; the log says why")
        return self._result

    async def _observe(self, page: Page) -> None:
        assert self._observer and self._lifecycle
        try:
            if self._exit is None:
                await self._observer(page)
        except (KeyboardInterrupt, SystemExit) as wish:  # raised here, it would stop the loop dead
            self._exit = wish
            self._lifecycle.stop(_CANCELLED)

    @property
    def _lifecycle(self) -> Lifecycle | None:
        return self._crawler.spider._lifecycle if isinstance(self._crawler.spider, _Spider) else None

    def _keep(self, source: StoredCrawl) -> None:
        self._result = Result(source)


async def _to_its_end(task: asyncio.Task[Any]) -> None:
    while not task.done():
        with suppress(asyncio.CancelledError):
            await asyncio.wait([task])
    if not task.cancelled():
        task.exception()  # the cancellation is what the caller hears of
