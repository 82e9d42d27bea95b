"""Where a page is read: in the crawl's own process, or in the pool."""

import asyncio
from contextlib import AbstractContextManager, nullcontext, suppress
from time import perf_counter
from typing import TYPE_CHECKING

from scrapy.http import Response

from crawlkit.engine.reading import LARGE_PAGE, received
from crawlkit.parsing.document import Document, unpack
from crawlkit.parsing.scan import Received
from crawlkit.workers.gauge import PoolGauge
from crawlkit.workers.job import read_batch
from crawlkit.workers.pool import Pool, can_start_processes, spare_cores

if TYPE_CHECKING:
    from crawlkit.engine.site_crawl import SiteCrawl

_MOST_PROCESSES = 3  # unasked. The crawl's own process does all but the reading, and cannot keep more busy
_LARGEST_PAGE = 8 << 20  # bytes; taking in the links of a larger one would hold up Ctrl-C
_BYTES_FOR_A_PROCESS = 1 << 20  # of pages that wait for it
_BATCH_BYTES = 256 << 10
_BATCHES_FOR_A_PROCESS = 2  # one being read, and the next at hand


class PageReading:
    """Gives pages to the pool while it has room, and reads the rest in this process."""

    def __init__(self, crawl: "SiteCrawl", has_rules: bool) -> None:
        self._crawl = crawl
        self._reader = crawl.reader
        self._pool = Pool(crawl.notices)
        self._gauge: PoolGauge | None = None
        self._batch: list[Received] = []
        self._batch_bytes = 0
        self._batch_results: asyncio.Future[list[bytes | None]] | None = None
        self._sending = asyncio.Semaphore(0)
        self._pages_in_pool = 0
        self._bytes_in_pool = 0
        crawl.on_closing.append(self._close_pool)

        options = crawl.options
        if options.redis_url:  # `workers` then counts those of the shared crawl
            return
        if obstacle := _obstacle(has_rules or self._reader.is_extended):
            if options.workers > 1:
                crawl.notices.add(f"workers has no effect: {obstacle}", save=False)
        elif "workers" in options.given:
            self._start_pool(options.workers - 1)
        elif crawl.input.is_live or not options.max_pages:  # which files fit the limit would differ from run to run
            self._gauge = PoolGauge(lambda: crawl.frontier.queue.unfinished)

    def stoppable(self, response: Response) -> AbstractContextManager[None]:
        """Let a stop give up a page that is large or may be in the pool. Any other is still read and recorded."""
        if self._pool.size or len(response.body) > LARGE_PAGE:
            return self._crawl.stopper.interruptible()
        return nullcontext()

    async def read(self, response: Response, url: str) -> Document:
        """Read a 2xx response that is in scope."""
        if self._pool_has_room(len(response.body)) and (packed := await self._read_in_pool(response, url)):
            self._crawl.crawler.stats.inc_value("crawlkit/pool/pages")
            return unpack(packed)
        started = perf_counter()
        document = await self._reader.read(response, url)
        if self._gauge and self._gauge.note_page(perf_counter() - started):
            self._gauge = None
            self._start_pool(min(spare_cores(), _MOST_PROCESSES))
        return document

    def _pool_has_room(self, size: int) -> bool:
        """Whether the pool takes a page. It never has all the pages, or this process would only wait for it."""
        if not (self._pool.size and 0 < size <= _LARGEST_PAGE):
            return False
        if self._pages_in_pool < _BATCHES_FOR_A_PROCESS * self._pool.size:
            return True
        has_places = self._pages_in_pool < self._crawl.options.concurrency * 3 // 2
        return has_places and self._bytes_in_pool < _BYTES_FOR_A_PROCESS * self._pool.size

    async def _read_in_pool(self, response: Response, url: str) -> bytes | None:
        """Add a page to the next batch, and wait for its packed document."""
        if self._batch_results is None or self._batch_bytes >= _BATCH_BYTES:
            self._batch = []
            self._batch_bytes = 0
            self._batch_results = asyncio.create_task(self._send(self._batch))
        size = len(response.body)
        place = len(self._batch)
        self._batch.append(received(response, url))
        self._batch_bytes += size
        self._pages_in_pool += 1
        self._bytes_in_pool += size
        try:
            results = await asyncio.shield(self._batch_results)
        finally:
            self._pages_in_pool -= 1
            self._bytes_in_pool -= size
        return results[place]

    async def _send(self, batch: list[Received]) -> list[bytes | None]:
        """Send a batch, which grows until a process is nearly free."""
        async with self._sending:
            if batch is self._batch:
                self._batch_results = None
            future = self._pool.submit(read_batch, self._reader.pages, batch)
            with suppress(RuntimeError):  # `results` deals with it
                await asyncio.shield(asyncio.wrap_future(future))
        return self._pool.results(future, len(batch))

    def _start_pool(self, size: int) -> None:
        self._pool.start(size, "crawlkit.workers.job")
        self._sending = asyncio.Semaphore(_BATCHES_FOR_A_PROCESS * self._pool.size)
        self._crawl.stopper.cleanups.callback(self._pool.close)

    async def _close_pool(self, reason: str) -> None:
        """Free the pool's memory before the outputs are written."""
        self._gauge = None
        self._pool.close()


def _obstacle(runs_user_code: bool) -> str | None:
    """Why the crawl can have no pool."""
    if runs_user_code:
        return "link_extractors, link_transformers and a spider's rules need each page in the crawl's own process"
    return None if can_start_processes() else "sys.executable is not a Python interpreter"
