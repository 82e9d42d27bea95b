"""A process that joins a crawl: it waits for a lead, works while there is one, and leaves when the crawl ends."""

import asyncio
import signal
import sys
from collections import Counter
from time import monotonic
from typing import Any

from scrapy.settings import Settings

from crawlkit.errors import CrawlkitError
from crawlkit.options import Options
from crawlkit.terminal.console import Console
from crawlkit.text import printable
from crawlkit.workers.shared.briefing import OWN_OPTIONS, Briefing
from crawlkit.workers.shared.local import LocalWorkers
from crawlkit.workers.shared.messages import Job
from crawlkit.workers.shared.runner import Runner
from crawlkit.workers.shared.server import BEAT, LEASE, QUICK_CALL, TROUBLE, Outage, Server, race

WAIT_FOR_A_LEAD = 600.0
_SECONDS_BETWEEN_LINES = 3.0
_SECONDS_BETWEEN_LOOKS = 0.1
_OBEYED = {*OWN_OPTIONS, "workers", "max_seconds", "quiet", "profile"}


class _WorkerConsole(Console):
    def line(self, text: str) -> None:
        if not self._quiet:
            self._print(text, sys.stderr)


def run_worker(options: Options, settings: Settings) -> int:
    """Returns the exit code. Raises `CrawlkitError` if it cannot join, or is left without Redis or a lead."""
    console = _WorkerConsole(settings, options.quiet)
    worker, helpers = Worker(options, settings, console), LocalWorkers(options, settings)
    if ignored := sorted(options.given - _OBEYED):
        console.notice(f"a worker follows the lead's options, so these have no effect: {', '.join(ignored)}")
    try:
        from uvloop import new_event_loop
    except ImportError:  # Windows, whose default loop cannot watch libcurl's sockets
        from asyncio import SelectorEventLoop as new_event_loop  # type: ignore[assignment]
    try:
        helpers.start()
        with asyncio.Runner(loop_factory=new_event_loop) as runner:
            return runner.run(worker.run())
    finally:
        helpers.stop()


class Worker:
    def __init__(self, options: Options, settings: Settings, console: _WorkerConsole) -> None:
        self._settings = settings
        self._options, self._console, self._server = options, console, Server(options)
        self._runner: Runner | None = None
        self._interrupted = asyncio.Event()
        self._outage: Outage | None = None  # None until Redis has answered once
        self._term, self._done = "", Counter(fetched=0)
        self._next_line = 0.0

    async def run(self) -> int:
        loop = asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(self._interrupted.set))
        if self._options.max_seconds:
            loop.call_later(self._options.max_seconds, self._interrupted.set)
        try:
            await race(self._work_through_outages(), self._leave_when_told())
        finally:
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, signal.SIG_IGN)
        why = "this worker was stopped" if self._interrupted.is_set() else "the crawl has ended"
        self._console.line(f"{why}; {self._counts()}")
        return CrawlkitError.exit_code if self._interrupted.is_set() else 0

    async def _leave_when_told(self) -> None:
        await self._interrupted.wait()
        if self._runner:
            self._runner.wind_down()
            await asyncio.sleep(LEASE)  # by when the lead takes the jobs back anyway

    async def _work_through_outages(self) -> None:
        while not self._interrupted.is_set():
            try:
                async with self._server.connect() as client, client.pubsub() as channel:
                    async with asyncio.timeout(QUICK_CALL):
                        await channel.subscribe(self._server.end_channel)
                        await channel.get_message(timeout=None)  # the confirmation
                    self._outage = self._outage or Outage()
                    self._outage.note_contact()
                    await race(_next_message(channel), self._work_for_each_lead(client))
                    return
            except TROUBLE as error:
                if self._outage is None or self._outage.is_hopeless():
                    raise self._server.failure(error) from None
                self._console.notice("lost touch with Redis; trying again")
            await asyncio.sleep(BEAT / 2)

    async def _work_for_each_lead(self, client: Any) -> None:
        while not self._interrupted.is_set() and (briefing := await self._next_briefing(client)):
            runner = self._runner = Runner(self._server, client, briefing, self._options, self._count)
            if briefing.term != self._term:
                self._console.line(f"joined the crawl of {printable(briefing.origins[0])}")
            self._term = briefing.term
            if problem := runner.open_browser(self._settings):
                self._console.notice(problem)
            try:
                await runner.work()
            finally:
                self._runner = None

    async def _next_briefing(self, client: Any) -> Briefing | None:
        """None: the crawl's keys are gone and do not come back, so it ended while we were out of touch."""
        server, began = self._server, monotonic()
        while (waited := monotonic() - began) < WAIT_FOR_A_LEAD:
            async with asyncio.timeout(QUICK_CALL):
                lead, encoded = await client.mget(server.lead, server.briefing)
            if lead and encoded:
                if (briefing := Briefing.decode(encoded)).term.encode() == lead:  # else it is the last lead's
                    return briefing
            elif self._term and not (lead or encoded) and waited > 3 * LEASE:
                return None
            elif not self._term or waited > 2 * BEAT:
                self._console.notice(f"waiting for a lead of crawl_id {server.crawl_id!r}")
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
        raise CrawlkitError(f"crawl_id {server.crawl_id!r} has had no lead for {WAIT_FOR_A_LEAD:g} seconds")

    def _count(self, job: Job) -> None:
        self._done["rendered" if job.render_timeout is not None else "read" if job.answer else "fetched"] += 1
        if monotonic() >= self._next_line:
            self._next_line = monotonic() + _SECONDS_BETWEEN_LINES
            self._console.line(f'{self._counts()} source="{printable(job.ask.url)}"')

    def _counts(self) -> str:
        return " ".join(f"{name}={number}" for name, number in self._done.items())


async def _next_message(channel: Any) -> None:
    while not await channel.get_message(ignore_subscribe_messages=True, timeout=None):
        pass
