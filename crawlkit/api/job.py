"""One crawl on the running event loop, with no reactor, signal handler or log handler of its own."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings, Settings
from scrapy.utils.log import get_scrapy_root_handler
from scrapy.utils.reactor import is_reactor_installed

from crawlkit.api.page import ChangedPage, MarkdownOnDemand, Page
from crawlkit.api.result import Result
from crawlkit.engine.site_crawl import SiteComponent, SiteCrawl
from crawlkit.engine.stock_settings import require_scrapy
from crawlkit.engine.stopping import StoppedError
from crawlkit.errors import CrawlkitError, OptionError
from crawlkit.exporters.source import StoredCrawl
from crawlkit.hooks import logged
from crawlkit.items import PageItem
from crawlkit.spiders import SiteSpider
from crawlkit.text import counted

Observer = Callable[[Page], Awaitable[Any]]

_CANCELLED = "cancelled"


class EmbeddedCrawl:
    """Runs one crawl, and hands its pages to an observer."""

    def __init__(self, options: dict[str, Any], observer: Observer | None) -> None:
        require_scrapy()
        spider = options.pop("spider", None) or SiteSpider
        given = options.pop("settings", None) or {}
        if not (isinstance(spider, type) and issubclass(spider, SiteSpider)):
            raise OptionError(f"spider: {spider!r} is not a subclass of crawlkit.spiders.SiteSpider")
        if not isinstance(given, Mapping):
            raise OptionError(f"settings: {given!r} is not a dict of Scrapy settings")
        settings = Settings()
        settings.setmodule("crawlkit.settings")
        settings.setdict({"_CRAWLKIT_EMBEDDED": True, "MEMUSAGE_ENABLED": False, "STATS_DUMP": False})
        settings.update(given if isinstance(given, BaseSettings) else dict(given))
        # Scrapy insists that the setting agree with the process. Either way it runs on the current loop.
        settings.setdict({"TWISTED_REACTOR_ENABLED": is_reactor_installed(), "TWISTED_REACTOR": None}, "cmdline")
        with _logging_kept():
            self._crawler = Crawler(spider, settings)
        self._crawler.settings.setdefault_in_component_priority_dict("ADDONS", _addon_that_calls(self._attach), 0)
        self._arguments = {"quiet": True, **options}
        self._observer = observer
        self._crawl: SiteCrawl | None = None
        self._result: Result | None = None
        self._exit: BaseException | None = None
        self._failure_count = 0  # of the observer
        self._first_failure = ""

    async def run(self) -> Result:
        """Run the crawl, and return its result.

        If cancelled, stop the crawl and write its outputs before passing the cancellation on.
        """
        crawling = asyncio.create_task(self._crawler.crawl_async(**self._arguments))
        try:
            with _logging_kept():
                await asyncio.sleep(0)  # the task's first step builds the components
            await asyncio.shield(crawling)
        except asyncio.CancelledError:
            self._stop()
            await _to_its_end(crawling)
            if self._result is None and self._crawl and self._crawl.is_open and not self._crawl.error:
                await _to_its_end(asyncio.create_task(self._close_without_the_engine(self._crawl)))
            raise
        finally:
            if self._crawl:
                self._crawl.stopper.cleanups.close()
        error = self._exit or (self._crawl and self._crawl.error)
        if error or self._result is None:
            raise error or CrawlkitError("the crawl ended without a result; the log says why")
        return self._result

    def _attach(self, crawl: SiteCrawl) -> None:
        self._crawl = crawl
        crawl.writes_in_a_thread = True  # the caller's loop must stay free
        crawl.plan.other_folders = map(str, count(2))
        crawl.on_written.append(self._keep_result)
        if self._observer:
            crawl.on_page = self._observe
            crawl.awaits_first_page = True
            crawl.plan.needs_only_changes = crawl.options.changed_only and not crawl.plan.needs_bodies
            crawl.plan.needs_bodies = True
            self._page_type = ChangedPage if crawl.options.changed_only else Page
            self._markdown = MarkdownOnDemand(crawl)
            crawl.notices.at_the_end.append(self._tell_of_failures)

    def _keep_result(self, stored: StoredCrawl, paths: list[Path]) -> None:
        self._result = Result(stored)

    def _stop(self) -> None:
        if self._crawl:
            self._crawl.stopper.stop(_CANCELLED)

    async def _observe(self, item: PageItem) -> bool:
        """Give a page to the observer, and return whether that went without an error.

        Raises `StoppedError` if the caller takes no more pages, so that the page is left for a resume.
        """
        if self._exit is not None:
            raise StoppedError
        is_refused = False
        is_done = False
        try:
            with logged("on_page", item.queued.url):
                is_done = await self._hand_over(item)
                is_refused = not is_done
        except (KeyboardInterrupt, SystemExit) as wish:  # raised here, it would stop the loop dead
            self._exit = wish
            self._stop()
            is_refused = self._page_type is ChangedPage  # a change is given again
        if is_refused:
            self._stop()
            raise StoppedError
        return is_done

    async def _hand_over(self, item: PageItem) -> bool:
        """Give a page to the observer, and return whether it was taken."""
        assert self._observer
        try:
            await self._observer(self._page_type(item, self._markdown))
        except StoppedError:
            return False
        except Exception as error:
            self._failure_count += 1
            self._first_failure = self._first_failure or f"{item.queued.url} with {type(error).__name__}"
            raise
        return True

    def _tell_of_failures(self) -> None:
        if self._failure_count and self._crawl:
            pages = counted(self._failure_count, "page")
            self._crawl.notices.add(f"on_page raised on {pages}, first on {self._first_failure}")

    async def _close_without_the_engine(self, crawl: SiteCrawl) -> None:
        """Write the outputs while the engine is still open.

        A loop that shuts down cancels all its tasks, and the engine would wait for ever for their pages.
        """
        self._crawler.engine.pause()
        await asyncio.sleep(0.05)  # for the pages that are still being read
        await crawl.close(_CANCELLED)


def _addon_that_calls(attach: Callable[[SiteCrawl], None]) -> type:
    """Return an add-on that hands over the crawl. Add-ons come after the spider is made, and before the components."""

    class Embedding(SiteComponent):
        """Calls `attach`."""

        def update_settings(self, settings: BaseSettings) -> None:
            attach(self._crawl)

    return Embedding


@contextmanager
def _logging_kept() -> Iterator[None]:
    """Put back the handler that the caller's `configure_logging` has installed, which a crawler replaces."""
    own = get_scrapy_root_handler()
    handlers = logging.root.handlers[:]
    level = logging.root.level
    try:
        yield
    finally:
        if get_scrapy_root_handler() is not own:
            logging.root.handlers[:] = handlers
            logging.root.setLevel(level)
            if isinstance(own, logging.FileHandler):
                own.mode = "a"  # it was closed, and opens its file again


async def _to_its_end(task: asyncio.Task[Any]) -> None:
    while not task.done():
        with suppress(asyncio.CancelledError):
            await asyncio.wait([task])
    if not task.cancelled():
        task.exception()  # the cancellation is what the caller hears of
