"""Scrapy's downloader, made able to drop everything at once, and spared the queues that pacing replaces."""

import asyncio
from functools import partial
from typing import Any

from scrapy import Request, Spider, signals
from scrapy.core.downloader import Downloader as ScrapyDownloader
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from twisted.internet.defer import Deferred

from crawlkit.crawling.shortcuts import Signals, take_output_in_turn


class StoppedError(IgnoreRequest):
    """The crawl is stopping. The request stays in the frontier."""


class Downloader(ScrapyDownloader):
    def __init__(self, crawler: Crawler) -> None:
        crawler.signals.__class__ = Signals
        super().__init__(crawler)
        self.signals.connect(self._opened, signals.spider_opened)
        self._tasks: set[asyncio.Task[Any]] = set()
        self._aborted = False
        needs_slots = self.settings.getbool("AUTOTHROTTLE_ENABLED") or self.per_slot_settings
        self._send = self._enqueue_request if needs_slots else self._send_now

    def fetch(self, request: Request, spider: Spider | None = None) -> Deferred[Response | Request]:
        outcome: Deferred[Response | Request] = Deferred()
        self.active.add(request)
        task = asyncio.get_running_loop().create_task(self.middleware.download_async(self._send, request))
        self._tasks.add(task)
        task.add_done_callback(partial(self._done, request, outcome))
        if self._aborted:
            task.cancel()
        return outcome

    def abort(self) -> None:
        """Scrapy would wait for slow servers, pauses and retries before it closes."""
        self._aborted = True
        for task in self._tasks:
            task.cancel()

    def _opened(self) -> None:
        take_output_in_turn(self.crawler.engine.scraper)

    def _done(self, request: Request, outcome: Deferred[Any], task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        self.active.discard(request)
        if task.cancelled():
            outcome.errback(StoppedError())
        elif error := task.exception():
            outcome.errback(error)
        else:
            outcome.callback(task.result())

    async def _send_now(self, request: Request) -> Response:
        send, spider = self.signals.send_catch_log, self.crawler.spider
        send(signals.request_reached_downloader, request=request, spider=spider)
        try:
            response = await self.handlers.download_request_async(request)
            send(signals.response_downloaded, response=response, request=request, spider=spider)
            return response
        finally:
            send(signals.request_left_downloader, request=request, spider=spider)
