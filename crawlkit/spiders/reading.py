"""Where a page is read: in the crawl's own process, or in the pool."""

import asyncio
from contextlib import AbstractContextManager, nullcontext
from time import perf_counter
from typing import TYPE_CHECKING

from scrapy.http import Response

from crawlkit.engine.reading import LARGE_PAGE, received
from crawlkit.parsing.document import Document, unpack
from crawlkit.workers.job import PageJob, PageResult
from crawlkit.workers.pool import Pool, PoolGauge
from crawlkit.workers.processes import can_start_processes, spare_cores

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
        self._pool: Pool | None = None
        self._gauge: PoolGauge | None = None
        self._batch: list[PageJob] = []
        self._batch_bytes = 0
        self._batch_results: asyncio.Future[list[PageResult]] | None = None
        self._sending = asyncio.Semaphore(0)
        self._pages_in_pool = 0
        self._bytes_in_pool = 0
        crawl.on_closing.append(self._close_pool)

        options = crawl.options
        if options.redis_url:  # `workers` then counts those of the shared crawl
            return
        if obstacle := _obstacle(has_rules or self._reader.is_extended):
            if options.workers > 1:
                self._tell(f"workers has no effect: {obstacle}")
        elif "workers" in options.given:
            self._start_pool(options.workers - 1)
        elif crawl.input.is_live or not options.max_pages:  # which files fit the limit would differ from run to run
            self._gauge = PoolGauge(lambda: crawl.frontier.queue.unfinished)

    def stoppable(self, response: Response) -> AbstractContextManager[None]:
        """Let a stop give up a page that is large or may be in the pool. Any other is still read and recorded."""
        if self._pool or len(response.body) > LARGE_PAGE:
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
        if not (self._pool and 0 < size <= _LARGEST_PAGE):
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
        self._batch.append(PageJob.to_read(received(response, url)))
        self._batch_bytes += size
        self._pages_in_pool += 1
        self._bytes_in_pool += size
        try:
            results = await asyncio.shield(self._batch_results)
        finally:
            self._pages_in_pool -= 1
            self._bytes_in_pool -= size
        return results[place].document

    async def _send(self, batch: list[PageJob]) -> list[PageResult]:
        """Send a batch, which grows until a process is nearly free. If the pool is gone, the results are empty."""
        try:
            async with self._sending:
                if batch is self._batch:
                    self._batch_results = None
                if self._pool:
                    return await asyncio.shield(asyncio.wrap_future(self._pool.submit(batch)))
        except RuntimeError:  # a process has died, or the pool was closed
            if self._pool:
                self._tell("a process that reads pages has died; the crawl reads them itself, and nothing is lost")
                self._pool = None
        return [PageResult() for _ in batch]

    def _start_pool(self, size: int) -> None:
        if size < 1:
            return
        try:
            self._pool = Pool(self._reader.pages, size)
        except OSError as error:
            cause = error.strerror or error
            self._tell(f"a process to read pages cannot be started ({cause}), so the crawl does without it")
        else:
            self._sending = asyncio.Semaphore(_BATCHES_FOR_A_PROCESS * size)
            self._crawl.stopper.cleanups.callback(self._pool.close)

    async def _close_pool(self, reason: str) -> None:
        """Free the pool's memory before the outputs are written."""
        self._gauge = None
        if pool := self._pool:
            self._pool = None
            pool.close()

    def _tell(self, message: str) -> None:
        self._crawl.notices.add(message, save=False)


def _obstacle(runs_user_code: bool) -> str | None:
    """Why the crawl can have no pool."""
    if runs_user_code:
        return "link_extractors, link_transformers and a spider's rules need each page in the crawl's own process"
    return None if can_start_processes() else "sys.executable is not a Python interpreter"
