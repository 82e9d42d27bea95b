"""Quicker equivalents of parts of Scrapy that run for every request. What components can observe is the same."""

from collections.abc import AsyncIterator
from functools import partial
from typing import Any, Self

from pydispatch import dispatcher
from scrapy import Request, signals
from scrapy.core.scraper import Scraper
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.extensions.corestats import CoreStats
from scrapy.http import Response
from scrapy.logformatter import LogFormatter
from scrapy.signalmanager import SignalManager
from scrapy.statscollectors import MemoryStatsCollector
from scrapy.utils.python import global_object_name
from twisted.python.failure import Failure

from crawlkit.crawling import meta

_ANY_SENDER = id(dispatcher.Any)


class QuietFormatter(LogFormatter):
    """Scrapy builds a debug record for every response and item, even when no handler wants it."""

    def crawled(self, *_: Any, **__: Any) -> Any:
        return None

    scraped = crawled


class Stats(MemoryStatsCollector):
    """Without the hook on every attribute access that warns of a deprecated argument."""

    __getattribute__ = object.__getattribute__


class Signals(SignalManager):
    """Most of the signals that a request sends have no receiver."""

    def send_catch_log(self, signal: Any, **kwargs: Any) -> list[tuple[Any, Any]]:
        connected = dispatcher.connections.get(id(self.sender), ())
        if signal in connected or dispatcher.Any in connected or _ANY_SENDER in dispatcher.connections:
            return super().send_catch_log(signal, **kwargs)
        return []

    async def send_catch_log_async(self, signal: Any, **kwargs: Any) -> list[tuple[Any, Any]]:
        """Scrapy starts a task for each receiver, though an item usually has only the one that counts it."""
        if signal is signals.item_scraped:
            receivers = dispatcher.liveReceivers(dispatcher.getAllReceivers(self.sender, signal))
            if all(getattr(receiver, "__func__", None) is CoreStats.item_scraped for receiver in receivers):
                return self.send_catch_log(signal, **kwargs)
        return await super().send_catch_log_async(signal, **kwargs)


class DownloaderStats:
    """Scrapy's `downloader/*` stats, with the bytes as received rather than as estimated from a rebuilt message."""

    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("DOWNLOADER_STATS"):
            raise NotConfigured
        self._count = crawler.stats.inc_value

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Response:
        self._count_request(request)
        self._count("downloader/response_count")
        self._count(f"downloader/response_status_count/{response.status}")
        self._count("downloader/response_bytes", request.meta.get(meta.SIZE) or len(response.body))
        return response

    async def process_exception(self, request: Request, exception: Exception) -> None:
        if meta.LANE in request.meta or isinstance(exception, OSError):  # it was not dropped before it was sent
            self._count_request(request)
        self._count("downloader/exception_count")
        self._count(f"downloader/exception_type_count/{global_object_name(type(exception))}")

    def _count_request(self, request: Request) -> None:
        self._count("downloader/request_count")
        self._count(f"downloader/request_method_count/{request.method}")


def take_output_in_turn(scraper: Scraper) -> None:
    """With `CONCURRENT_ITEMS = 1`, a plain loop does what Scrapy does with a queue and two tasks a response."""
    if scraper.concurrent_items == 1:
        vars(scraper)["handle_spider_output_async"] = partial(_handle_output, scraper)


async def _handle_output(scraper: Scraper, result: Any, request: Request, response: Response | Failure) -> None:
    if not isinstance(result, AsyncIterator):
        await Scraper.handle_spider_output_async(scraper, result, request, response)
        return
    while True:
        try:
            output = await anext(result)
        except StopAsyncIteration:
            return
        except Exception:
            scraper.handle_spider_error(Failure(), request, response)  # type: ignore[no-untyped-call]
        else:
            await scraper._process_spidermw_output_async(output, response)
