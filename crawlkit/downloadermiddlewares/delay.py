"""Keeping to each host's pace."""

import asyncio
import time

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlkit import urls
from crawlkit.engine import meta
from crawlkit.engine.crawl import Component
from crawlkit.frontier.pace import Pace
from crawlkit.frontier.pacing import Line, retry_after
from crawlkit.text import counted
from crawlkit.urls import HTTP_PREFIXES
from crawlkit.urls.outcomes import THROTTLING

_MOST_SITES_KEPT_ALIVE = 4


class DelayMiddleware(Component):
    """Holds a request until its host has a free lane and its delay, `Crawl-delay` or pause has passed."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._pacing = self._crawl.pacing
        self._waiting = self._crawl.waiting
        self._notices = self._crawl.notices
        self._throttling: dict[Pace, str] = {}  # those that took a request later that they had refused
        self._pacing.is_kept = True
        self._notices.at_the_end.append(self._tell_of_throttling)

    async def process_request(self, request: Request, spider: Spider | None = None) -> None:
        if not request.url.startswith(HTTP_PREFIXES):
            return
        if meta.NOT_BEFORE in request.meta:
            await self._waiting.until(request, request.meta[meta.NOT_BEFORE])
        pacing = self._pacing
        line = pacing.line_for(request)
        await self._wait_for_the_server(request, line)
        alone = bool(request.meta.get(meta.ALONE))
        in_outage = bool(request.meta.get(meta.IN_OUTAGE))
        turn = None if alone or in_outage else line.turn_now()
        if turn is None:
            self._crawler.stats.inc_value("crawlkit/delay/waited")
            with self._waiting.aside(request):
                turn = await line.turn(request, alone, in_outage)
        pacing.turns[request] = turn
        request.meta[meta.LANE] = turn.start.lane
        if task := asyncio.current_task():
            # A middleware nearer the downloader may answer with a new request, and then we hear nothing.
            active = self._crawler.engine.downloader.active
            task.add_done_callback(lambda _: None if request in active else self._end(request))
        if not pacing.handler_reports_sends:
            turn.sent()
        elif line.sites > _MOST_SITES_KEPT_ALIVE:  # or one server would have idle connections under each of its names
            request.headers.setdefault(b"Connection", b"close")

    async def process_response(self, request: Request, response: Response, spider: Spider | None = None) -> Response:
        if request.meta.get(meta.ACCEPTED):
            self._end(request)
        if turn := self._pacing.turns.get(request):
            self._pacing.place(request.url, None if request.meta.get("proxy") else response.ip_address)
            pace = self._pacing.line_for(request).pace
            pace.answered(turn.start, response.status)
            if response.status in THROTTLING:  # before the lane is free, or the next request would slip through
                for paused in (pace, self._pacing.pace(request.url)):
                    paused.pause(retry_after(response))
                request.meta[meta.THROTTLED] = pace.has_answered and not turn.start.is_alone
            elif request.meta.get(meta.REFUSED):
                pace.relented += 1
                if response.status < 400 and pace.throttle.refusals > 1:
                    self._throttling[pace] = urls.site(request.url + "/")
            self._end(request)
        return response

    async def process_exception(
        self, request: Request, exception: Exception, spider: Spider | None = None
    ) -> Request | None:
        if request in self._pacing.turns:
            self._pacing.place(request.url, None)
            self._end(request)
        return self._waiting.put_back(request, exception)

    async def _wait_for_the_server(self, request: Request, line: Line) -> None:
        """Wait while the server is paused.

        `Retry-After` pauses the whole server, whichever `download_slot` was sent it.
        """
        server = self._pacing.pace(request.url)
        while server is not line.pace and (pause := server.paused_until - time.monotonic()) > 0:
            await self._waiting.until(request, time.time() + pause)

    def _tell_of_throttling(self) -> None:
        for pace, site in self._throttling.items():
            throttle = pace.throttle
            limits = []
            if throttle.floor:
                rate = float(f"{1 / throttle.floor:.2g}")
                limits.append(f"{rate:g} requests a second")
            if throttle.lanes < throttle.most_lanes:
                limits.append(counted(throttle.lanes, "connection"))
            kept = f"kept to about {' and '.join(limits)}" if limits else "slowed down for a while"
            self._notices.add(
                f"{site} refused requests that came too fast, so the crawl {kept}; see delay and concurrency"
            )

    def _end(self, request: Request) -> None:
        if turn := self._pacing.turns.pop(request, None):
            turn.end()
            if meta.SENT in request.meta:
                request.meta[meta.SENT] = turn.start.at
