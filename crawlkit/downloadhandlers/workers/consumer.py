"""What the lead and the other workers do alike: take tasks as fast as they can finish them, and no faster."""

import asyncio
import secrets
from collections.abc import Callable, Coroutine
from time import monotonic, perf_counter
from typing import Any

from scrapy import Request
from scrapy.http import Response

from crawlkit.downloadhandlers.fetcher import Fetcher
from crawlkit.downloadhandlers.workers.messages import Result, Task
from crawlkit.downloadhandlers.workers.server import BLOCK_MS, BULK_CALL, Server, cancel
from crawlkit.hooks import logged
from crawlkit.http_messages import FetchResponse
from crawlkit.outcomes import FetchError
from crawlkit.parsing.challenges import bot_challenge
from crawlkit.parsing.document import Document
from crawlkit.reader import Reader

_BATCH_SECONDS = 0.005  # one pull takes about this much reading
_MOST_IN_A_BATCH = 16
_IDLE_TURN_SECONDS = 0.0001
_IDLE_TURNS = 3
_MOST_TURNS = 50

# Is given a task's id, the task, and the time at which it was asked for.
Perform = Callable[[bytes, bytes, float], Coroutine[Any, Any, None]]


class Consumer:
    def __init__(self, server: Server, group: int, fetcher: Fetcher, reader: Reader) -> None:
        self.name = secrets.token_hex(6).encode()
        self.group = group
        self.running: dict[bytes, asyncio.Task[None]] = {}
        self.is_taking = True
        self._server, self._fetcher, self._reader = server, fetcher, reader
        self._reading = asyncio.Lock()
        self._unread, self._page_read = 0, asyncio.Event()
        self._seconds_a_page = _BATCH_SECONDS
        self._failure: BaseException | None = None

    async def pull(self, client: Any, perform: Perform) -> None:
        """Ask for more only when about to run out of work, which is what spreads the load."""
        while self.is_taking:
            while self._unread > 1:  # with one left, the next fetch overlaps with reading it
                self._page_read.clear()
                await self._page_read.wait()
            await _until_idle(_IDLE_TURNS)
            if self._failure:
                raise self._failure
            count = min(max(int(_BATCH_SECONDS / self._seconds_a_page), 1), _MOST_IN_A_BATCH)
            asked = monotonic()
            async with asyncio.timeout(BULK_CALL):
                streams = await client.xreadgroup(self.group, self.name, {self._server.tasks: ">"}, count, BLOCK_MS)
            for task_id, entry in streams[0][1] if streams else ():
                job = self.running[task_id] = asyncio.create_task(perform(task_id, entry.get(b"task", b""), asked))
                job.add_done_callback(lambda job, task_id=task_id: self._done(task_id, job))  # type: ignore[misc]

    async def carry_out(self, task: Task) -> Result:
        try:
            answer = await self._fetcher.fetch(task.ask)
        except FetchError as error:
            return Result(error)
        if task.page is None or not 200 <= answer.status < 300:
            return Result(answer)
        self._unread += 1
        try:
            async with self._reading:
                if self._seconds_a_page > _BATCH_SECONDS / 2:
                    # Reading holds up the loop. Results, tasks and the next pull must be on their way first.
                    await _until_idle(3 * _IDLE_TURNS)
                began = perf_counter()
                document = await self._read(task.page, task.ask.url, answer)
                self._seconds_a_page += (perf_counter() - began - self._seconds_a_page) / 8
        finally:
            self._unread -= 1
            self._page_read.set()
        return Result(answer, document)

    async def drop_all(self) -> None:
        await cancel(*self.running.values())

    async def _read(self, url: str, requested: str, answer: FetchResponse) -> Document | None:
        """None if it cannot be read. The spider then tries, and records the failure."""
        if bot_challenge(answer.status, answer.headers, answer.body):
            return None
        with logged("reading the page", url):
            request = Request(requested, meta={"verbatim_url": True})
            response = Response(request.url, answer.status, body=answer.body, request=request)
            dict.update(response.headers, answer.headers)
            return await self._reader.read(response, url)
        return None

    def _done(self, task_id: bytes, job: asyncio.Task[None]) -> None:
        del self.running[task_id]
        if not job.cancelled():
            self._failure = job.exception() or self._failure


async def _until_idle(turns: int) -> None:
    """Let the event loop run until so many of its turns in a row find nothing to do."""
    idle_turns = 0
    for _ in range(_MOST_TURNS):
        began = perf_counter()
        await asyncio.sleep(0)
        idle_turns = idle_turns + 1 if perf_counter() - began < _IDLE_TURN_SECONDS else 0
        if idle_turns == turns:
            return
