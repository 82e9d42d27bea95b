"""The lead of a shared crawl: it announces the crawl, sends jobs to the workers, and tells them when it has ended."""

import asyncio
import secrets
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary, ref

from scrapy import signals

from crawlkit.downloadhandlers.browser.downloads import Subrequest
from crawlkit.errors import CrawlkitError, OptionError
from crawlkit.workers.job import PageJob, PageResult, Step
from crawlkit.workers.shared.briefing import Briefing
from crawlkit.workers.shared.credentials import CredentialGuard, refuse_signed_in_bodies
from crawlkit.workers.shared.queues import (
    CALL_SECONDS,
    GRACE_SECONDS,
    REDIS_ERRORS,
    RedisServer,
    RoundQueues,
    cancel,
)
from crawlkit.workers.shared.worker import LocalWorkers

if TYPE_CHECKING:
    from crawlkit.engine.site_crawl import SiteCrawl

_BEAT_SECONDS = 0.2
_LEAD_KEY_SECONDS = 5  # for which the key of a killed lead outlives it
_QUEUE_SECONDS = 3600  # and its queues
_RENDER_TIMEOUTS = 3  # a page may wait for a tab, and is tried again if the browser dies

# Scrapy builds a download handler for each scheme, and they have one lead.
_leads: WeakKeyDictionary["SiteCrawl", ref["Lead"]] = WeakKeyDictionary()


class Round:
    """The time from one loss to the next, in which the lead and its workers use one set of queues."""

    def __init__(self, server: RedisServer, crawl: "SiteCrawl") -> None:
        self.name = secrets.token_hex(8)
        self.queues = RoundQueues(server, self.name, crawl.options)
        self.workers: dict[Step, int] = {}  # how many serve each queue
        self.is_over = False
        self._timeout = crawl.options.timeout
        self._deadlines: dict[asyncio.Timeout, Step] = {}  # of the jobs that are under way

    async def send(self, job: PageJob) -> PageResult | None:
        """Send a job and wait for its result. One that is overdue or lost ends the round, and gives None."""
        try:
            async with asyncio.timeout(self._seconds_for(job.step)) as deadline:
                self._deadlines[deadline] = job.step
                try:
                    return await self.queues.jobs[job.step].call(job)
                finally:
                    del self._deadlines[deadline]
        except REDIS_ERRORS:  # `TimeoutError` is one
            self.end()
            return None

    def count_workers(self, workers: dict[Step, int]) -> None:
        """Note who serves the queues. A job that nobody is left to do need not be waited for."""
        self.workers = workers
        if not all(workers[step] for step in self._deadlines.values()):
            self.end()

    def postpone_renderings(self) -> None:
        """Give the renderings their time anew, since a page's request is waiting for the lead."""
        later = asyncio.get_running_loop().time() + self._seconds_for(Step.RENDER)
        for deadline, step in self._deadlines.items():
            if step is Step.RENDER and not (self.is_over or deadline.expired()):
                deadline.reschedule(later)

    def end(self) -> None:
        """Give up every job that is under way."""
        self.is_over = True
        for deadline in self._deadlines:
            if not deadline.expired():
                deadline.reschedule(asyncio.get_running_loop().time())

    def _seconds_for(self, step: Step) -> float:
        """How long a job may take. taskiq delivers a fetch again after the first grace, which leaves the second."""
        timeouts = _RENDER_TIMEOUTS if step is Step.RENDER else 1
        return timeouts * self._timeout + 2 * GRACE_SECONDS


class Lead:
    """Shares out a crawl's jobs. Whatever no worker does, the crawl does itself, so it needs Redis only to start."""

    def __init__(self, crawl: "SiteCrawl") -> None:
        """Claim the `crawl_id`, before `out` is touched. Raises `CrawlkitError` if the crawl cannot be shared."""
        refuse_signed_in_bodies(crawl.options, needs_bodies(crawl))
        self._crawl = crawl
        self._server = RedisServer(crawl.options)
        self._token = secrets.token_hex(8).encode()
        self._briefing = Briefing.of(crawl.options, list(crawl.plan.starts))
        self._local_workers = LocalWorkers(crawl.options, crawl.crawler.settings)
        self._round: Round | None = None
        self._leading: asyncio.Task[None] | None = None
        self._turns: Counter[Step] = Counter()
        self.guard = CredentialGuard(crawl.options)
        self.serve_load: Callable[[Round, Subrequest, str], Awaitable[PageResult]] | None = None  # set by the renderer

        crawl.stopper.cleanups.callback(self._server.blocking.close)
        self._claim()
        crawl.stopper.cleanups.callback(self._release)
        crawl.stopper.cleanups.callback(self._local_workers.stop)
        crawl.crawler.signals.connect(self._open, signals.spider_opened)
        crawl.crawler.signals.connect(self._close, signals.spider_closed)
        _leads[crawl] = ref(self)

    def is_workers_turn(self, step: Step) -> bool:
        """Whether the next job goes to the workers. The lead takes an equal share."""
        workers = self._round.workers.get(step) if self._round and not self._round.is_over else None
        if not workers:
            return False
        self._turns[step] += 1
        return self._turns[step] % (workers + 1) != 0

    async def send(self, job: PageJob) -> PageResult | None:
        """Have a worker do a job, right after `is_workers_turn`. None: the lead must do it after all."""
        assert self._round
        result = await self._round.send(job)
        if result is None:
            self._crawl.crawler.stats.inc_value("crawlkit/workers/lost")
            self.tell("some jobs did not come back from the workers, so the lead does them itself")
        return result

    def tell(self, message: str) -> None:
        self._crawl.notices.add(message, save=False)

    def _claim(self) -> None:
        """Wait out the key of a lead that has died, and refuse to stand beside one that lives."""
        server = self._server
        deadline = time.monotonic() + _LEAD_KEY_SECONDS + 2 * _BEAT_SECONDS
        try:
            while not server.blocking.set(server.lead_key, self._token, nx=True, ex=_LEAD_KEY_SECONDS):
                if time.monotonic() > deadline:
                    advice = "leave out url to join it, or choose another name"
                    raise OptionError(f"crawl_id: {server.crawl_id!r} has a lead already; {advice}")
                time.sleep(_BEAT_SECONDS)
        except REDIS_ERRORS as error:
            raise server.failure(error) from None

    def _release(self, sends_workers_home: bool = False) -> None:
        """Give up the `crawl_id`, unless another lead has it by now."""
        server = self._server
        with suppress(*REDIS_ERRORS):
            if self._is_ours(server.blocking.get(server.lead_key)):
                if sends_workers_home:
                    server.blocking.publish(server.end_channel, "")
                server.blocking.delete(server.lead_key)

    def _is_ours(self, value: bytes | None) -> bool:
        return value is None or value.startswith(self._token)

    def _open(self) -> None:
        self._leading = asyncio.create_task(self._lead())

    async def _close(self) -> None:
        if leading := self._leading:
            self._leading = None
            await cancel(leading)
            await asyncio.to_thread(self._release, sends_workers_home=True)
            await asyncio.to_thread(self._local_workers.stop)

    async def _lead(self) -> None:
        """Lead one round after another, until the crawl closes."""
        try:
            self._local_workers.start()
            while self._leading:
                try:
                    async with self._server.connect() as client:
                        await self._lead_a_round(client)
                except REDIS_ERRORS as error:
                    self.tell(f"{self._server.failure(error)}; the lead works alone until Redis is back")
                    await asyncio.sleep(_BEAT_SECONDS)
        except Exception as error:
            self._crawl.stopper.stop("error", error)

    async def _lead_a_round(self, client: Any) -> None:
        current = self._round = Round(self._server, self._crawl)
        serving = None
        try:
            async with asyncio.timeout(CALL_SECONDS):
                await self._announce(client, current)
            if self._crawl.options.render:
                serving = asyncio.create_task(self._serve_loads(current))
            while self._leading and not current.is_over:
                async with asyncio.timeout(CALL_SECONDS):
                    await self._beat(client, current)
                await asyncio.sleep(_BEAT_SECONDS)
        finally:
            current.end()
            if serving:
                await cancel(serving)
            await current.queues.close()
            await self._server.remove_round(current.name)

    async def _announce(self, client: Any, current: Round) -> None:
        """Create the round's queues, and put the briefing where the workers look for it."""
        server = self._server
        if not self._is_ours(await client.get(server.lead_key)):
            raise CrawlkitError(f"another process has taken the lead of crawl_id {server.crawl_id!r}")
        for queue in current.queues.all:
            await queue.create()
        briefing = replace(self._briefing, round=current.name)
        await client.set(server.lead_key, self._token + b" " + briefing.encode(), ex=_LEAD_KEY_SECONDS)

    async def _beat(self, client: Any, current: Round) -> None:
        """Keep the crawl's keys alive, and count the workers: each subscribes to the names of the queues it serves."""
        queues = current.queues
        pipeline = client.pipeline(transaction=False)
        pipeline.getex(self._server.lead_key, ex=_LEAD_KEY_SECONDS)
        pipeline.pubsub_numsub(*(queue.name for queue in queues.jobs.values()))
        for queue in queues.all:
            pipeline.expire(queue.name, _QUEUE_SECONDS)
        value, subscribers, *queues_exist = await pipeline.execute()
        current.count_workers({step: count for step, (_, count) in zip(queues.jobs, subscribers, strict=True)})
        if not (value and self._is_ours(value) and all(queues_exist)):  # as after a flush or an eviction
            current.end()

    async def _serve_loads(self, current: Round) -> None:
        assert self.serve_load
        try:
            await current.queues.loads.serve(partial(self.serve_load, current), asyncio.Event())
        except REDIS_ERRORS:
            current.end()


def lead_of(crawl: "SiteCrawl") -> Lead:
    """Return the lead that was made for the crawl when its download handler was chosen."""
    lead = _leads[crawl]()
    assert lead
    return lead


def needs_bodies(crawl: "SiteCrawl") -> bool:
    """Whether something in the lead looks at the body of each page, so that a worker's reading will not do."""
    return crawl.plan.needs_bodies or crawl.crawler.settings.getbool("HTTPCACHE_ENABLED")
