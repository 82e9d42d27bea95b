"""Sharing out pages between the processes of the pool and the crawl's own."""

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import replace

from crawlkit.parsing.document import Document
from crawlkit.parsing.packing import unpack
from crawlkit.parsing.page_reader import PageReader, Received
from crawlkit.urls.resolver import LinkResolver
from crawlkit.workers.pool.process import PIPE_BYTES, Answer, Process

_LARGEST_PAGE = 8 << 20  # bytes; taking in the links of a larger one would hold up Ctrl-C
_LEAST_DEPTH = 2  # one page being read, and the next at hand
_PAUSE = 0.001  # seconds between two pages that are read here, in which the crawl brings in more


class Pool:
    """A page goes to the process that has least to do. The caller reads it if all have enough, or if one fails."""

    def __init__(self, reader: PageReader, pages_at_once: int, tell: Callable[[str], None]) -> None:
        self._reader, self._tell = replace(reader, resolver=LinkResolver()), tell
        self._pages_at_once = pages_at_once
        self.processes: list[Process] = []
        self._waiting: deque[tuple[Received, Answer]] = deque()
        self._timer: asyncio.TimerHandle | None = None

    def add_process(self) -> None:
        """Raises `OSError` if it cannot be started."""
        self.processes.append(Process(self._reader, self._share_out))

    async def read(self, page: Received) -> Document | None:
        """None: it is for the caller to read, now."""
        if not (self.processes and 0 < len(page.body) <= _LARGEST_PAGE):
            return None
        answer: Answer = asyncio.get_running_loop().create_future()
        self._waiting.append((page, answer))
        self._share_out()
        packed = await answer
        return unpack(packed) if packed else None

    def close(self) -> None:
        while self.processes:
            self.processes.pop().close()

    def _share_out(self) -> None:
        if not all(process.is_alive for process in self.processes):
            self.processes = [process for process in self.processes if process.is_alive]
            self._tell("a process that reads pages has died; the others do its work, and nothing is lost")
        while self._waiting and (process := self._least_busy()):
            process.give(*self._waiting.popleft())
        if self._waiting and not self._timer:
            self._timer = asyncio.get_running_loop().call_later(_PAUSE, self._hand_one_back)

    def _least_busy(self) -> Process | None:
        """Of those with room. They never have all the pages, or this process would only wait for them."""
        depth = self._pages_at_once * 3 // 4 // max(len(self.processes), 1)
        with_room = [
            process
            for process in self.processes
            if len(process.pages) < _LEAST_DEPTH or (len(process.pages) < depth and process.size < PIPE_BYTES)
        ]
        return min(with_room, key=lambda process: process.size, default=None)

    def _hand_one_back(self) -> None:
        self._timer = None
        if self._waiting and not (answer := self._waiting.popleft()[1]).done():
            answer.set_result(b"")
        # The pause begins once that page has been read.
        asyncio.get_running_loop().call_soon(self._share_out)
