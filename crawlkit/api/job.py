"""One crawl on the running event loop, with no reactor, signal handler or log handler of its own."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from typing import Any

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings, Settings
from scrapy.utils.log import get_scrapy_root_handler
from scrapy.utils.reactor import is_reactor_installed

from crawlkit.api.page import Page
from crawlkit.api.result import Result
from crawlkit.core.notices import Notices
from crawlkit.core.record import Record
from crawlkit.core.stopping import StoppedError, Stopper
from crawlkit.engine.registry import Component, shared
from crawlkit.engine.stock_settings import require_scrapy
from crawlkit.errors import CrawlkitError, OptionError
from crawlkit.hooks import logged
from crawlkit.items import PageItem
from crawlkit.spiders import SiteSpider
from crawlkit.text import counted

Observer = Callable[[Page], Awaitable[Any]]

_CANCELLED = "cancelled"


class Job:
    """Runs one crawl, and hands its pages to an observer."""

    def __init__(self, options: dict[str, Any], observer: Observer | None) -> None:
        require_scrapy()
        spider, given = options.pop("spider", None) or SiteSpider, options.pop("settings", None) or {}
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
        self._crawler.settings.setdefault_in_component_priority_dict("ADDONS", _Embedding, 0)
        shared(self._crawler, Job, lambda: self)
        self._stopper = shared(self._crawler, Stopper)
        self._arguments = {"quiet": True, **options}
        self._observer = observer
        self._record: Record | None = None
        self._result: Result | None = None
        self._exit: BaseException | None = None
        self._failure_count, self._first_failure = 0, ""  # of the observer

    async def run(self) -> Result:
        """If cancelled, stop the crawl and write its outputs before passing the cancellation on."""
        crawling = asyncio.create_task(self._crawler.crawl_async(**self._arguments))
        try:
            with _logging_kept():
                await asyncio.sleep(0)  # the task's first step builds the components
            await asyncio.shield(crawling)
        except asyncio.CancelledError:
            self._stopper.stop(_CANCELLED)
            await _to_its_end(crawling)
            if self._result is None and self._record and self._record.is_open and not self._record.error:
                await _to_its_end(asyncio.create_task(self._close_without_the_engine(self._record)))
            raise
        finally:
            self._stopper.cleanups.close()
        error = self._exit or (self._record and self._record.error)
        if error or self._result is None:
            raise error or CrawlkitError("the crawl ended without a result; the log says why")
        return self._result

    def attach(self, record: Record) -> None:
        self._record, record.writes_in_a_thread = record, True  # the caller's loop must stay free
        record.plan.other_folders = map(str, count(2))
        record.on_written.append(lambda crawl, paths: setattr(self, "_result", Result(crawl)))
        if self._observer:
            record.on_page, record.plan.needs_bodies, record.awaits_first_page = self._observe, True, True
            shared(self._crawler, Notices).at_the_end.append(self._tell_of_failures)

    async def _observe(self, item: PageItem) -> None:
        """Raises `StoppedError` if the caller takes no more pages, so that the page is left for a resume."""
        if self._exit is not None:
            raise StoppedError
        is_refused = False
        try:
            with logged("on_page", item.queued.url):
                is_refused = not await self._hand_over(item)
        except (KeyboardInterrupt, SystemExit) as wish:  # raised here, it would stop the loop dead
            self._exit = wish
            self._stopper.stop(_CANCELLED)
        if is_refused:
            self._stopper.stop(_CANCELLED)
            raise StoppedError

    async def _hand_over(self, item: PageItem) -> bool:
        """Returns whether the observer took the page."""
        assert self._observer
        try:
            await self._observer(Page(item))
        except StoppedError:
            return False
        except Exception as error:
            self._failure_count += 1
            self._first_failure = self._first_failure or f"{item.queued.url} with {type(error).__name__}"
            raise
        return True

    def _tell_of_failures(self) -> None:
        if self._failure_count:
            pages = counted(self._failure_count, "page")
            shared(self._crawler, Notices).add(f"on_page raised on {pages}, first on {self._first_failure}")

    async def _close_without_the_engine(self, record: Record) -> None:
        """A loop that shuts down cancels all its tasks, and the engine would wait for ever for their pages."""
        self._crawler.engine.pause()
        await asyncio.sleep(0.05)  # for the pages that are still being read
        await record.close(_CANCELLED)


class _Embedding(Component):
    """An add-on, since those come between the making of the spider and that of the components."""

    def update_settings(self, settings: BaseSettings) -> None:
        shared(self._crawler, Job).attach(shared(self._crawler, Record))


@contextmanager
def _logging_kept() -> Iterator[None]:
    """A crawler replaces the handler that the caller's `configure_logging` has installed. Put that back."""
    own, handlers, level = get_scrapy_root_handler(), logging.root.handlers[:], logging.root.level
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
