"""Keeping to each host's pace."""

import asyncio

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlkit.frontier.pacing import Pacing, retry_after
from crawlkit.frontier.waiting import Waiting
from crawlkit.links.urls import HTTP_PREFIXES
from crawlkit.services import meta
from crawlkit.services.registry import Component, shared


class DelayMiddleware(Component):
    """Holds a request until its host has a free lane and its delay, `Crawl-delay` or pause has passed."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._pacing, self._waiting = shared(crawler, Pacing), shared(crawler, Waiting)
        self._pacing.is_kept = True

    async def process_request(self, request: Request, spider: Spider | None = None) -> None:
        if not request.url.startswith(HTTP_PREFIXES):
            return
        if meta.NOT_BEFORE in request.meta:
            await self._waiting.until(request.meta[meta.NOT_BEFORE])
        pacing = self._pacing
        host = pacing.host(request.url)
        turn = host.turn_now()
        if turn is None:
            self._crawler.stats.inc_value("crawlkit/delay/waited")
            with self._waiting.aside():
                turn = await host.turn()
        pacing.turns[request] = turn
        request.meta[meta.LANE] = turn.lane
        if task := asyncio.current_task():
            # A middleware nearer the downloader may answer with a new request, and then we hear nothing.
            active = self._crawler.engine.downloader.active
            task.add_done_callback(lambda _: None if request in active else self._end(request))
        if not pacing.handler_reports_sends:
            turn.sent()

    async def process_response(self, request: Request, response: Response, spider: Spider | None = None) -> Response:
        if turn := self._pacing.turns.get(request):
            host = self._pacing.host(request.url)
            host.note(response.status, turn.started)
            if response.status in (429, 503):  # before the lane is free, or the next request would slip through
                host.pause(retry_after(response))
            self._end(request)
        return response

    async def process_exception(self, request: Request, exception: Exception, spider: Spider | None = None) -> None:
        self._end(request)

    def _end(self, request: Request) -> None:
        if turn := self._pacing.turns.pop(request, None):
            turn.end()
