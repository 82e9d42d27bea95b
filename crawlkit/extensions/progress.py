"""Showing a crawl's progress, and its summary at the end."""

import asyncio
from time import monotonic

from scrapy import signals
from scrapy.crawler import Crawler

from crawlkit.engine.site_crawl import SiteComponent

_TICK = 0.2


class Progress(SiteComponent):
    """Hands the frontier's counts to the console."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        console = self._crawl.notices.console
        record = self._crawl
        began = monotonic() - self._crawl.plan.hand_over.seconds
        assert console
        self._console = console
        self._timer: asyncio.TimerHandle | None = None
        record.on_closing.append(self._end)
        record.on_written.append(lambda crawl, paths: console.summary(crawl, paths, monotonic() - began))
        crawler.signals.connect(self._show, signals.spider_opened)

    def _show(self, last: bool = False) -> None:
        frontier = self._crawl.frontier
        self._console.progress(frontier.tally, frontier.queue.unfinished, last)
        self._timer = None if last else asyncio.get_running_loop().call_later(_TICK, self._show)

    async def _end(self, reason: str) -> None:
        if self._timer:
            self._timer.cancel()
            self._show(last=True)
