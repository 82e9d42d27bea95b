"""Leading a crawl from start to end. Each unbroken stretch of contact with Redis is one term."""

import asyncio
import secrets
from dataclasses import replace

from scrapy import signals
from scrapy.crawler import Crawler

from crawlkit.downloadhandlers.fetcher import fetcher_of
from crawlkit.downloadhandlers.workers.briefing import Briefing
from crawlkit.downloadhandlers.workers.consumer import Consumer
from crawlkit.downloadhandlers.workers.dispatcher import Dispatcher
from crawlkit.downloadhandlers.workers.leadership import Leadership
from crawlkit.downloadhandlers.workers.local import LocalWorkers
from crawlkit.downloadhandlers.workers.server import BEAT, TROUBLE, Heartbeat, Outage, cancel, race
from crawlkit.errors import CrawlkitError
from crawlkit.reader import Reader
from crawlkit.services.notices import Notices
from crawlkit.services.plan import plan_of
from crawlkit.services.registry import shared
from crawlkit.services.stopping import Stopper


class Lead:
    """One for a crawler, which has a download handler for each scheme."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._stopper, plan = crawler, shared(crawler, Stopper), plan_of(crawler)
        self._leadership = Leadership.take(plan.options)  # before `out` is touched
        self._stopper.cleanups.callback(lambda: None if self._briefing.term else self._leadership.withdraw())
        self.dispatcher: Dispatcher | None = None  # None between terms
        self._briefing = Briefing.of(plan.options, plan.starts)
        self._local_workers = LocalWorkers(plan.options)
        self._in_touch = asyncio.Event()
        self._leading: asyncio.Task[None] | None = None
        crawler.signals.connect(self._open, signals.spider_opened)
        crawler.signals.connect(self._close, signals.spider_closed)

    async def next_term(self) -> None:
        await self._in_touch.wait()

    async def _close(self) -> None:
        if leading := self._leading:
            self._leading = None
            await cancel(leading)
            await asyncio.to_thread(self._leadership.end_crawl)
            await asyncio.to_thread(self._local_workers.stop)

    def _open(self) -> None:
        self._leading = asyncio.create_task(self._lead())

    async def _lead(self) -> None:
        try:
            self._local_workers.start()
            await self._lead_through_outages()
        except CrawlkitError as error:
            self._stopper.stop("redis_error", error)
        except Exception as error:
            self._stopper.stop("error", error)

    async def _lead_through_outages(self) -> None:
        outage = Outage()
        while True:
            try:
                await self._serve_a_term(outage)
            except TROUBLE as error:
                if outage.is_hopeless():
                    raise self._leadership.server.failure(error, "; resume=true carries on") from None
                shared(self._crawler, Notices).add("lost touch with Redis; trying again", save=False)
            await asyncio.sleep(BEAT / 2)

    async def _serve_a_term(self, outage: Outage) -> None:
        """Whatever Redis has kept may be stale. The lead knows all that is in flight, so it starts afresh."""
        server, crawler = self._leadership.server, self._crawler
        is_first = not self._briefing.term
        self._briefing = replace(self._briefing, term=secrets.randbits(48) + 1)
        await asyncio.to_thread(self._leadership.beat)
        self._check_leadership()
        async with server.connect() as client:
            consumer = Consumer(server, self._briefing.term, fetcher_of(crawler), shared(crawler, Reader))
            dispatcher = Dispatcher(server, client, consumer)
            await dispatcher.open(self._briefing.encode())
            with Heartbeat(self._leadership.beat):
                if not is_first:
                    await asyncio.sleep(BEAT)  # for the workers to drop the last term's tasks
                self.dispatcher = dispatcher
                self._in_touch.set()
                outage.note_contact()
                try:
                    await race(dispatcher.run(), self._watch_leadership())
                finally:
                    self.dispatcher, self._in_touch = None, asyncio.Event()
                    dispatcher.return_all()

    async def _watch_leadership(self) -> None:
        while True:
            await asyncio.sleep(BEAT)
            self._check_leadership()

    def _check_leadership(self) -> None:
        if self._leadership.is_lost:
            raise CrawlkitError(f"another process has taken the lead of crawl_id {self._leadership.server.crawl_id!r}")
