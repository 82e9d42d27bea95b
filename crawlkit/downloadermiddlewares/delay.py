"""Keeping to each host's pace."""

import asyncio
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlkit.crawling import meta
from crawlkit.crawling.engine_hooks import place_lent
from crawlkit.crawling.pacing import Pacing
from crawlkit.crawling.shared import shared


class DelayMiddleware:
    """Holds a request until its host has a free lane and its delay, `Crawl-delay` or pause has passed."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._pacing = shared(crawler, Pacing)
        self._pacing.is_kept = True

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        pacing = self._pacing
        host = pacing.host(request.url)
        turn = host.turn_now()
        if turn is None:
            self._crawler.stats.inc_value("crawlkit/delay/waited")
            with place_lent(self._crawler):
                turn = await host.turn()
        pacing.turns[request] = turn
        request.meta[meta.LANE] = turn.lane
        if task := asyncio.current_task():
            # A middleware nearer the downloader may answer with a new request, and then we hear nothing.
            task.add_done_callback(lambda _: self._end(request))
        if not pacing.handler_reports_sends:
            turn.sent()

    async def process_response(self, request: Request, response: Response) -> Response:
        if turn := self._pacing.turns.get(request):
            self._pacing.host(request.url).note(response.status, turn.started)
            if response.status < 400:  # after an error the lane is held until any Retry-After has been seen
                turn.end()
        return response

    def _end(self, request: Request) -> None:
        if turn := self._pacing.turns.pop(request, None):
            turn.end()
