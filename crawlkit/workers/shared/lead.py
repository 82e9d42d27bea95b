"""Leading a crawl from start to end, and sharing out its jobs."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler

from crawlkit.core.notices import Notices
from crawlkit.core.plan import plan_of
from crawlkit.core.stopping import Stopper
from crawlkit.engine.registry import shared
from crawlkit.errors import CrawlkitError, OptionError
from crawlkit.workers.shared.briefing import Briefing
from crawlkit.workers.shared.crew import Crew
from crawlkit.workers.shared.lease import Lease
from crawlkit.workers.shared.local import LocalWorkers
from crawlkit.workers.shared.member import ServeLoad
from crawlkit.workers.shared.messages import Job, Result, Unfinished
from crawlkit.workers.shared.server import (
    BEAT,
    KEYS_KEPT_SECONDS,
    LEASE,
    QUICK_CALL,
    TROUBLE,
    Outage,
    Server,
    cancel,
    race,
)

_MOST_LOSSES = 2  # then the lead does the job itself, or one page could cost the crawl every worker


class Lead:
    """One for a crawler, which has a download handler for each scheme."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._stopper, plan = crawler, shared(crawler, Stopper), plan_of(crawler)
        self._server = Server(plan.options)
        self._briefing = Briefing.of(plan.options, plan.starts)
        self._lease = Lease(self._server, self._server.lead, self._briefing.term, retakes=True)
        self._stopper.cleanups.callback(self._server.blocking.close)
        self._take_the_lead()  # before `out` is touched
        self._stopper.cleanups.callback(self._lease.release)
        self._local_workers = LocalWorkers(plan.options, crawler.settings)
        self._notice = partial(shared(crawler, Notices).add, save=False)
        self._crew: Crew | None = None  # None while out of touch with Redis
        self._in_touch = asyncio.Event()
        self._leading: asyncio.Task[None] | None = None
        self._worker_queues: list[str] = []
        self._own_jobs = 0
        self.serve_load: ServeLoad | None = None  # set by whatever renders
        crawler.signals.connect(self._open, signals.spider_opened)
        crawler.signals.connect(self._close, signals.spider_closed)

    async def share(
        self, job: Job, here: Callable[[Job], Awaitable[Result]], renewed: Callable[[], Awaitable[Job]] | None = None
    ) -> Result:
        """Have a worker do the job, or else do it `here`. `renewed` gives the job for a second try."""
        losses = 0
        while True:
            if self._crew is None:
                await self._in_touch.wait()
            elif losses < _MOST_LOSSES and (member := self._crew.choose(job, self._own_jobs)):
                outcome = await member.carry_out(job)
                if isinstance(outcome, Result):
                    return outcome
                self._crawler.stats.inc_value(f"crawlkit/workers/{outcome.name.lower()}")
                losses += outcome is Unfinished.LOST
                if outcome is Unfinished.SECRET:
                    self._crew.stop_rendering()
            else:
                self._own_jobs += 1
                try:
                    return await here(job)
                finally:
                    self._own_jobs -= 1
            job = await renewed() if renewed else job

    def _take_the_lead(self) -> None:
        """Wait out a lead that has died, and refuse to stand beside one that lives."""
        server = self._server
        try:
            is_taken = self._lease.take(wait=LEASE + BEAT)
        except TROUBLE as error:
            raise server.failure(error) from None
        if not is_taken:
            raise OptionError(
                f"crawl_id: {server.crawl_id!r} has a lead already; leave out url to join it, or choose another name"
            )

    def _open(self) -> None:
        self._leading = asyncio.create_task(self._lead())

    async def _close(self) -> None:
        if leading := self._leading:
            self._leading = None
            await cancel(leading)
            await asyncio.to_thread(self._end_crawl)

    def _end_crawl(self) -> None:
        """Send the workers home, and remove the crawl's keys."""
        server, client = self._server, self._server.blocking
        with suppress(*TROUBLE):
            self._lease.renew()
            if not self._lease.is_lost:
                client.delete(server.briefing)
                client.publish(server.end_channel, "")
        self._lease.release()
        self._local_workers.stop()
        with suppress(*TROUBLE):
            client.delete(server.queue(self._briefing.term), *self._worker_queues)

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
                async with self._server.connect() as client:
                    await self._lead_a_crew(client, outage)
            except TROUBLE as error:
                if outage.is_hopeless():
                    raise self._server.failure(error, "; resume=true carries on") from None
                self._notice("lost touch with Redis; trying again")
            await asyncio.sleep(BEAT / 2)

    async def _lead_a_crew(self, client: Any, outage: Outage) -> None:
        """Whatever Redis has kept may be stale. The lead knows all that is in flight, so it starts afresh."""
        await asyncio.to_thread(self._lease.renew)
        self._check_lease()
        await self._brief(client)
        if outage.has_begun:
            await asyncio.sleep(BEAT)  # for the workers to drop the jobs that they held
        crew = self._crew = Crew(self._server, client, self._briefing.term, self.serve_load, self._notice)
        self._in_touch.set()
        outage.note_contact()
        try:
            await race(crew.queues.receive(), self._watch(client, crew))
        finally:
            self._crew, self._in_touch = None, asyncio.Event()
            self._worker_queues += await crew.disband()

    async def _watch(self, client: Any, crew: Crew) -> None:
        while True:
            await asyncio.sleep(BEAT)
            self._check_lease()
            async with asyncio.timeout(QUICK_CALL):
                is_briefed = await client.expire(self._server.briefing, KEYS_KEPT_SECONDS)
            if not is_briefed:
                self._notice("Redis has lost the crawl's keys, as by a flush or an eviction; they are set again")
                await self._brief(client)
            await crew.check()

    async def _brief(self, client: Any) -> None:
        async with asyncio.timeout(QUICK_CALL):
            await client.set(self._server.briefing, self._briefing.encode(), ex=KEYS_KEPT_SECONDS)

    def _check_lease(self) -> None:
        if self._lease.is_lost:
            raise CrawlkitError(f"another process has taken the lead of crawl_id {self._server.crawl_id!r}")
