"""One worker as the lead sees it: the jobs that it holds, and what its browser asks for."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from time import monotonic

from crawlkit.downloadhandlers.browser.downloads import PageRequest
from crawlkit.text import printable
from crawlkit.workers.shared.known_links import KnownLinks
from crawlkit.workers.shared.messages import Job, Kind, Result, Unfinished
from crawlkit.workers.shared.queues import Channel, Message

_READING_SECONDS = 300.0  # beyond a job's own timeout, after which even a worker that is alive is given up

ServeLoad = Callable[[Channel, int, PageRequest], asyncio.Task[None]]


@dataclass(slots=True)
class _Flight:
    job: Job
    outcome: asyncio.Future[Result | Unfinished]
    deadline: float


class Member:
    def __init__(self, channel: Channel, serve_load: ServeLoad | None, notice: Callable[[str], None]) -> None:
        self.channel, self._serve_load, self._notice = channel, serve_load, notice
        self.takes_jobs = self.has_browser = False
        self.flights: dict[int, _Flight] = {}
        self.last_chosen = 0.0
        self._loads: dict[int, asyncio.Task[None]] = {}
        self._numbers, self._known = count(), KnownLinks()

    async def carry_out(self, job: Job) -> Result | Unfinished:
        number, self.last_chosen = next(self._numbers), monotonic()
        deadline = self.last_chosen + (job.render_timeout or job.ask.timeout) + _READING_SECONDS
        flight = self.flights[number] = _Flight(job, asyncio.get_running_loop().create_future(), deadline)
        self.channel.unsent.append((Kind.JOB, number, job.encode()))
        self.channel.flush_at(1 if job.paced else (len(self.flights) + 1) // 2)  # the other half keeps it busy
        if job.ask.on_sent and not job.paced:
            job.ask.on_sent()
        try:
            return await flight.outcome
        finally:
            if self.flights.pop(number, None):  # it is overdue, or no longer wanted
                self.channel.post(Kind.CANCEL, number)

    def take(self, message: Message) -> None:
        match message:
            case Kind.DONE, number, result:
                self._land(number, Result.decode(result, self._known))  # a late one too, for its links
            case Kind.SENT, number:
                if (flight := self.flights.get(number)) and flight.job.ask.on_sent:
                    flight.job.ask.on_sent()
            case Kind.UNFINISHED, number, why:
                self._land(number, Unfinished(why))
            case Kind.LOAD, number, wanted if self._serve_load:
                load = self._loads[number] = self._serve_load(self.channel, number, PageRequest(*wanted))
                load.add_done_callback(lambda _: self._loads.pop(number, None))
            case Kind.DROP, number:
                if number in self._loads:
                    self._loads[number].cancel()
            case Kind.NOTICE, text:
                self._notice(f"a worker says: {printable(text)}")
            case Kind.READY, has_browser:
                self.takes_jobs, self.has_browser = True, has_browser
            case (Kind.LEAVING,):
                self.takes_jobs = False
            case _:
                raise ValueError("a message of an unknown kind")

    def check(self) -> None:
        if self.flights:
            self.channel.flush()
        for flight in self.flights.values():
            if flight.deadline < monotonic() and not flight.outcome.done():
                flight.outcome.set_result(Unfinished.LOST)

    def give_up(self, why: Unfinished) -> None:
        for number in list(self.flights):
            self._land(number, why)
        for load in self._loads.values():
            load.cancel()

    def _land(self, number: int, outcome: Result | Unfinished) -> None:
        if (flight := self.flights.pop(number, None)) and not flight.outcome.done():
            flight.outcome.set_result(outcome)
