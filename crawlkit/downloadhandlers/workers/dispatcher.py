"""The lead's end of the streams for one term: tasks go out, results come in, and lapsed leases are taken back."""

import asyncio
from dataclasses import dataclass
from enum import Enum, auto
from itertools import count
from time import monotonic
from typing import Any

from crawlkit.downloadhandlers.workers import messages
from crawlkit.downloadhandlers.workers.consumer import Consumer
from crawlkit.downloadhandlers.workers.leadership import KEYS_KEPT_SECONDS
from crawlkit.downloadhandlers.workers.messages import Result, Task
from crawlkit.downloadhandlers.workers.server import BEAT, BLOCK_MS, BULK_CALL, LEASE, QUICK_CALL, Server, race
from crawlkit.links import urls

_READING_SECONDS = 300.0  # beyond a request's own timeout, after which even a worker that beats is given up
_MOST_LEASES = 1000
_MOST_ENTRIES = 64

# Removes those of the tasks ARGV[2...] that no worker has taken, and returns their ids.
_WITHDRAW = """
local withdrawn = {}
for i = 2, #ARGV do
  local leases = redis.call('XPENDING', KEYS[1], ARGV[1], ARGV[i], ARGV[i], 1)
  if #leases == 0 and redis.call('XDEL', KEYS[1], ARGV[i]) == 1 then table.insert(withdrawn, ARGV[i]) end
end
return withdrawn
"""


class Unfinished(Enum):
    RETURNED = auto()
    LOST = auto()  # its worker fell silent


@dataclass(slots=True)
class _Flight:
    task: Task
    outcome: asyncio.Future[Result | Unfinished]
    deadline: float


class Dispatcher:
    """A task's id is its id in the stream, and begins with the term. No other term's result can match it."""

    def __init__(self, server: Server, client: Any, consumer: Consumer) -> None:
        self._server, self._client, self._consumer = server, client, consumer
        self._term, self._numbers = consumer.group, count(1)
        self._flights: dict[bytes, _Flight] = {}
        # What the next round trip carries.
        self._new: list[tuple[bytes, bytes]] = []
        self._spent_tasks: list[bytes] = []
        self._spent_answers: list[bytes] = []
        self._sites_to_spare: set[str] = set()
        self._has_mail = asyncio.Event()

    async def open(self, briefing: bytes) -> None:
        """Sweep away what an earlier term left. Its workers find their group gone, and join again."""
        server, commands = self._server, self._client.pipeline(transaction=True)
        commands.delete(server.tasks, server.answers)
        commands.xgroup_create(server.tasks, self._term, "0", mkstream=True)
        commands.xadd(server.answers, {"open": ""}, maxlen=0, approximate=False)  # workers never create a key
        commands.set(server.briefing, briefing, ex=KEYS_KEPT_SECONDS)
        async with asyncio.timeout(QUICK_CALL):
            await commands.execute()

    async def run(self) -> None:
        """Ends only with an error, or by being cancelled."""
        try:
            await race(self._send(), self._receive(), self._reclaim(), self._consumer.pull(self._client, self._perform))
        finally:
            await self._consumer.drop_all()

    def return_all(self) -> None:
        for task_id in list(self._flights):
            self._land(task_id, Unfinished.RETURNED)

    async def dispatch(self, task: Task) -> Result | Unfinished:
        task_id, encoded = b"%d-%d" % (self._term, next(self._numbers)), task.encode()
        deadline = monotonic() + task.ask.timeout + _READING_SECONDS
        flight = self._flights[task_id] = _Flight(task, asyncio.get_running_loop().create_future(), deadline)
        self._new.append((task_id, encoded))
        self._has_mail.set()
        try:
            return await flight.outcome
        finally:
            if self._flights.pop(task_id, None):  # the crawl is stopping
                self._spent_tasks.append(task_id)
                self._has_mail.set()

    def spare(self, url: str) -> None:
        """The host has asked for a rest, so its tasks that are still queued must wait for a new turn."""
        self._sites_to_spare.add(urls.site(url))
        self._has_mail.set()

    def _land(self, task_id: bytes, outcome: Result | Unfinished) -> None:
        if (flight := self._flights.pop(task_id, None)) and not flight.outcome.done():
            flight.outcome.set_result(outcome)

    async def _perform(self, task_id: bytes, _encoded: bytes, _asked: float) -> None:
        """The lead's own share. The task is at hand, and its result need not travel."""
        if flight := self._flights.get(task_id):
            self._land(task_id, await self._consumer.carry_out(flight.task))
        self._spent_tasks.append(task_id)

    async def _send(self) -> None:
        server = self._server
        while await self._has_mail.wait():
            self._has_mail.clear()
            commands = self._client.pipeline(transaction=False)
            for task_id, encoded in self._new:
                commands.execute_command("XADD", server.tasks, "NOMKSTREAM", task_id, "task", encoded)
            if self._spent_tasks:
                commands.xack(server.tasks, self._term, *self._spent_tasks).xdel(server.tasks, *self._spent_tasks)
            if self._spent_answers:
                commands.xdel(server.answers, *self._spent_answers)
            if sites := self._sites_to_spare:
                queued = [key for key, flight in self._flights.items() if urls.site(flight.task.ask.url) in sites]
                commands.eval(_WITHDRAW, 1, server.tasks, self._term, *queued)
            self._new, self._spent_tasks, self._spent_answers, self._sites_to_spare = [], [], [], set()
            async with asyncio.timeout(BULK_CALL):
                replies = await commands.execute()
            for task_id in replies[-1] if sites else ():
                self._land(task_id, Unfinished.RETURNED)

    async def _receive(self) -> None:
        last = b"0"
        while True:
            async with asyncio.timeout(BULK_CALL):
                streams = await self._client.xread({self._server.answers: last}, _MOST_ENTRIES, BLOCK_MS)
            for last, entry in streams[0][1] if streams else ():
                self._spent_answers.append(last)
                self._take_in(entry)

    def _take_in(self, entry: dict[bytes, bytes]) -> None:
        for name, value in entry.items():
            kind, task_id = name[:1], name[1:]
            if (flight := self._flights.get(task_id)) is None:
                continue  # too late, or meant for another term
            if kind == messages.RESULT:
                self._land(task_id, Result.decode(value, entry.get(messages.BODY + task_id, b"")))
            elif kind == messages.RETURNED:
                self._land(task_id, Unfinished.RETURNED)
            elif kind == messages.SENT and flight.task.ask.on_sent:
                flight.task.ask.on_sent()

    async def _reclaim(self) -> None:
        while True:
            await asyncio.sleep(BEAT)
            async with asyncio.timeout(QUICK_CALL):
                lapsed = await self._client.xpending_range(
                    self._server.tasks, self._term, "-", "+", _MOST_LEASES, idle=int(LEASE * 1000)
                )
            now = monotonic()
            lost = [lease["message_id"] for lease in lapsed if lease["consumer"] != self._consumer.name]
            lost += [task_id for task_id, flight in self._flights.items() if flight.deadline < now]
            for task_id in lost:
                self._land(task_id, Unfinished.LOST)
            self._spent_tasks += lost
            self._has_mail.set()
