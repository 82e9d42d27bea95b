"""The pages of a running crawl that wait for the pool."""

import asyncio
from collections import deque

from crawlkit.parsing.reader import Reader
from crawlkit.parsing.scan import Received
from crawlkit.workers.job import read_batch
from crawlkit.workers.pool import Pool

_BATCH_BYTES = 512 << 10
_BATCHES_FOR_A_PROCESS = 2  # one being read, and the next at hand
_BYTES_FOR_A_PROCESS = 2 << 20  # of pages that wait
_MOST_PAGES = 128  # that wait or are in the pool. The crawl's requests run this far ahead of its reading

_Entry = tuple[Received, asyncio.Future[bytes | None]]


class Backlog:
    """Keeps the pool busy, and hands back the pages that it cannot keep up with.

    One page is handed back in each turn of the event loop, so the pool gets its next batch while the crawl reads too.
    """

    def __init__(self, pool: Pool, reader: Reader) -> None:
        self._pool = pool
        self._reader = reader
        self._waiting: deque[_Entry] = deque()
        self._bytes = 0
        self._sent: dict[asyncio.Future[list[bytes | None]], list[_Entry]] = {}
        self._is_due = False

    async def read(self, page: Received) -> bytes | None:
        """Return the page's packed document, or None if the caller must read it."""
        result = asyncio.Future[bytes | None]()
        self._waiting.append((page, result))
        self._bytes += len(page.body)
        self._share_out_soon()
        return await result

    def _share_out_soon(self) -> None:
        if not self._is_due:
            self._is_due = True
            asyncio.get_running_loop().call_soon(self._share_out)

    def _share_out(self) -> None:
        self._is_due = False
        while self._waiting and len(self._sent) < _BATCHES_FOR_A_PROCESS * self._pool.size:
            self._send(self._next_batch())
        if self._waiting and self._is_too_long():
            _settle(self._take(), None)
            self._share_out_soon()

    def _is_too_long(self) -> bool:
        pages = len(self._waiting) + sum(map(len, self._sent.values()))
        return pages > _MOST_PAGES or self._bytes > _BYTES_FOR_A_PROCESS * self._pool.size

    def _take(self) -> _Entry:
        page, result = self._waiting.popleft()
        self._bytes -= len(page.body)
        return page, result

    def _next_batch(self) -> list[_Entry]:
        batch = []
        before = self._bytes
        while self._waiting and before - self._bytes < _BATCH_BYTES:
            batch.append(self._take())
        return batch

    def _send(self, batch: list[_Entry]) -> None:
        future = asyncio.wrap_future(self._pool.submit(read_batch, self._reader, [page for page, _ in batch]))
        self._sent[future] = batch
        future.add_done_callback(self._take_in)

    def _take_in(self, future: asyncio.Future[list[bytes | None]]) -> None:
        batch = self._sent.pop(future)
        for entry, packed in zip(batch, self._pool.results(future, len(batch)), strict=True):
            _settle(entry, packed)
        self._share_out()


def _settle(entry: _Entry, packed: bytes | None) -> None:
    _, result = entry
    if not result.cancelled():  # as it is when the crawl stops
        result.set_result(packed)
