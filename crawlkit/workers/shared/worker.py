"""A process that joins a crawl: it waits for a lead, serves its queues, and leaves when the crawl ends."""

import asyncio
import signal
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, wait
from time import monotonic
from typing import Any

from scrapy.settings import BaseSettings, Settings

from crawlkit.engine.crawl import console_for
from crawlkit.errors import CrawlkitError, OptionError
from crawlkit.options import Options
from crawlkit.terminal.console import Console
from crawlkit.text import printable
from crawlkit.workers.job import PageJob, PageResult, Step
from crawlkit.workers.loops import new_socket_loop
from crawlkit.workers.processes import SECONDS_TO_LEAVE, Processes
from crawlkit.workers.shared.briefing import OWN_OPTIONS, Briefing
from crawlkit.workers.shared.browsing import WorkerBrowser
from crawlkit.workers.shared.queues import CALL_SECONDS, REDIS_ERRORS, RedisServer, RoundQueues, cancel
from crawlkit.workers.shared.runner import JobRunner

_SECONDS_WITHOUT_A_LEAD = 600.0
_SECONDS_WITHOUT_REDIS = 30.0
_SECONDS_TO_FINISH = 1.0  # the jobs at hand, when told to stop
_SECONDS_BETWEEN_LOOKS = 0.1
_SECONDS_BETWEEN_LINES = 3.0
_BROWSER_SETTINGS = ("PLAYWRIGHT_LAUNCH_OPTIONS", "PLAYWRIGHT_BROWSER_PROVIDER")
_COUNTED_AS = {Step.FETCH: "fetched", Step.RENDER: "rendered", Step.READ: "read"}


def run_worker(options: Options, settings: Settings) -> int:
    """Work until the crawl ends, and return the exit code. Raises `CrawlkitError` if it cannot join or carry on."""
    console = console_for(settings, options.quiet)
    worker = Worker(options, settings, console)
    local_workers = LocalWorkers(options, settings)
    if ignored := sorted(options.given.difference(OWN_OPTIONS)):
        console.notice(f"a worker follows the lead's options, so these have no effect: {', '.join(ignored)}")
    try:
        local_workers.start()
        with asyncio.Runner(loop_factory=new_socket_loop) as runner:
            return runner.run(worker.run())
    finally:
        local_workers.stop()


class LocalWorkers:
    """The N - 1 workers that `workers=N` starts. They get their options through a pipe, where `ps` shows nothing."""

    def __init__(self, options: Options, settings: BaseSettings) -> None:
        self._count = options.workers - 1
        self._values = {name: getattr(options, name) for name in OWN_OPTIONS}
        self._values |= {"quiet": True, "workers": 1, "max_seconds": 0}
        self._settings = {name: settings[name] for name in _BROWSER_SETTINGS if name in settings}
        self._running: dict[Future[None], Processes] = {}

    def start(self) -> None:
        for _ in range(self._count):
            try:
                process = Processes(1)  # each by itself, since loky ends them all when one dies
            except OSError as error:
                raise CrawlkitError(f"workers: cannot start a process: {error.strerror or error}") from None
            self._running[process.submit(_run_local_worker, self._values, self._settings)] = process

    def stop(self) -> None:
        """Let the workers hand back their jobs and close their browsers, and then kill them."""
        for process in self._running.values():
            process.terminate()
        wait(self._running, SECONDS_TO_LEAVE)
        while self._running:
            self._running.popitem()[1].kill()


def _run_local_worker(values: dict[str, Any], settings: dict[str, Any]) -> None:
    try:
        run_worker(Options().with_values(**values), Settings(settings))
    except OptionError as error:  # any other trouble is the parent's too, which reports it
        console_for(Settings(), quiet=True).error(f"a local worker cannot join: {error}")


class Shift:
    """A worker's part in one of the lead's rounds."""

    def __init__(
        self,
        server: RedisServer,
        briefing: Briefing,
        options: Options,
        settings: Settings,
        notice: Callable[[str], None],
        on_done: Callable[[PageJob], None],
    ) -> None:
        self.round = briefing.round
        self.error: CrawlkitError | None = None  # one that no later job would escape
        self._on_done = on_done
        self._queues = RoundQueues(server, briefing.round, options)
        browser = None
        if options.render:
            try:
                browser = WorkerBrowser(options, settings, self._queues.loads, notice)
            except OptionError as error:
                notice(f"this worker renders no pages: {error}")
        self._runner = JobRunner(briefing, options, browser)
        served = [queue for step, queue in self._queues.jobs.items() if browser or step is not Step.RENDER]
        self.channels = [queue.name for queue in served]
        self._finish = asyncio.Event()
        self._jobs: set[asyncio.Task[PageResult]] = set()
        self._receivers = [asyncio.create_task(queue.serve(self._do, self._finish)) for queue in served]

    @property
    def is_broken(self) -> bool:
        """Whether a queue is gone, or the connection to it."""
        return any(receiver.done() for receiver in self._receivers)

    async def close(self, seconds_to_finish: float) -> None:
        """Take no more jobs, and hand back those that are not done in time."""
        self._finish.set()
        await asyncio.wait(self._receivers, timeout=seconds_to_finish)
        await cancel(*self._jobs)  # taskiq reports each as failed
        await asyncio.wait(self._receivers, timeout=_SECONDS_TO_FINISH)
        await cancel(*self._receivers, *self._jobs)
        await self._runner.close()
        await self._queues.close()

    async def _do(self, job: PageJob, task_id: str) -> PageResult:
        task = asyncio.create_task(self._runner.run(job))
        self._jobs.add(task)
        try:
            result = await task
        except CrawlkitError as error:  # the browser does not start
            self.error = error
            raise
        finally:
            self._jobs.discard(task)
        self._on_done(job)
        return result


class Worker:
    """Follows the lead of one `crawl_id` from round to round, and through restarts of the lead and of Redis."""

    def __init__(self, options: Options, settings: Settings, console: Console) -> None:
        self._options = options
        self._settings = settings
        self._console = console
        self._server = RedisServer(options)
        self._shift: Shift | None = None
        self._is_stopped = False
        self._has_joined = False
        self._last_contact: float | None = None  # with Redis
        self._last_lead = monotonic()
        self._done = Counter(fetched=0)
        self._next_line = 0.0

    async def run(self) -> int:
        """Return the exit code."""
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._stop)
        if self._options.max_seconds:
            asyncio.get_running_loop().call_later(self._options.max_seconds, self._stop)
        has_ended = False
        while not (has_ended or self._is_stopped):
            try:
                has_ended = await self._follow_lead()
            except REDIS_ERRORS as error:
                if self._last_contact is None or monotonic() - self._last_contact > _SECONDS_WITHOUT_REDIS:
                    raise self._server.failure(error) from None
                self._console.notice("lost touch with Redis; trying again")
                await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
        self._console.line(f"{'the crawl has ended' if has_ended else 'this worker was stopped'}; {self._counts()}")
        return 0 if has_ended else CrawlkitError.exit_code

    def _stop(self, *_: object) -> None:
        self._is_stopped = True

    async def _follow_lead(self) -> bool:
        """Work over one connection. Return True when the crawl has ended, and False when this worker is stopped."""
        server = self._server
        async with server.connect() as client, client.pubsub() as channels:
            try:
                async with asyncio.timeout(CALL_SECONDS):
                    await channels.subscribe(server.end_channel)
                while not self._is_stopped:
                    async with asyncio.timeout(CALL_SECONDS):
                        announced = await client.get(server.lead_key) or b""
                    self._last_contact = monotonic()
                    await self._change_shift(announced.partition(b" ")[2], channels)
                    if await channels.get_message(ignore_subscribe_messages=True, timeout=_SECONDS_BETWEEN_LOOKS):
                        await self._end_shift(is_over=True)
                        return True
                return False
            finally:
                await self._end_shift(is_over=False)

    async def _change_shift(self, announced: bytes, channels: Any) -> None:
        """Leave a round that is over, and join the one that the lead announces."""
        briefing = Briefing.decode(announced) if announced else None
        if shift := self._shift:
            if shift.error:
                raise shift.error
            is_over = briefing is None or briefing.round != shift.round
            if is_over or shift.is_broken:
                await channels.unsubscribe(*shift.channels)
                await self._end_shift(is_over)
            self._last_lead = monotonic()
        elif briefing:
            options = briefing.options_for(self._options)
            self._shift = Shift(self._server, briefing, options, self._settings, self._console.notice, self._count)
            await channels.subscribe(*self._shift.channels)  # the lead counts the subscribers
            if not self._has_joined:
                self._console.line(f"joined the crawl of {printable(briefing.origins[0])}")
            self._has_joined = True
        else:
            self._wait_for_a_lead()

    def _wait_for_a_lead(self) -> None:
        name = repr(self._server.crawl_id)
        waited = monotonic() - self._last_lead
        if waited > _SECONDS_WITHOUT_A_LEAD:
            raise CrawlkitError(f"crawl_id {name} has had no lead for {_SECONDS_WITHOUT_A_LEAD:g} seconds")
        if not self._has_joined or waited > _SECONDS_BETWEEN_LINES:
            self._console.notice(f"waiting for a lead of crawl_id {name}")

    async def _end_shift(self, is_over: bool) -> None:
        """Close the shift. If its round is over, remove what was written to it after the lead had cleared it."""
        if shift := self._shift:
            self._shift = None
            await shift.close(0 if is_over else _SECONDS_TO_FINISH)
            if is_over:
                await self._server.remove_round(shift.round)

    def _count(self, job: PageJob) -> None:
        self._done[_COUNTED_AS[job.step]] += 1
        source = job.request or job.page
        if source and monotonic() >= self._next_line:
            self._next_line = monotonic() + _SECONDS_BETWEEN_LINES
            self._console.line(f'{self._counts()} source="{printable(source.url)}"')

    def _counts(self) -> str:
        return " ".join(f"{name}={number}" for name, number in self._done.items())
