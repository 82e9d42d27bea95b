"""Where a page is read: in the crawl's own process, or in the pool."""

from contextlib import AbstractContextManager, nullcontext
from time import perf_counter
from typing import TYPE_CHECKING

from scrapy.http import Response

from crawlkit.engine.reading import LARGE_PAGE, received
from crawlkit.parsing.document import Document, unpack
from crawlkit.store.queued_url import QueuedUrl
from crawlkit.workers.backlog import Backlog
from crawlkit.workers.gauge import PoolGauge
from crawlkit.workers.order import Order
from crawlkit.workers.pool import Pool, can_start_processes, spare_cores

if TYPE_CHECKING:
    from crawlkit.engine.site_crawl import SiteCrawl

_MOST_PROCESSES = 3  # unasked. The crawl's own process does all but the reading, and cannot keep more busy
_LARGEST_PAGE = 8 << 20  # bytes; taking in the links of a larger one would hold up Ctrl-C


class PageReading:
    """Gives pages to the pool, and reads in this process those that it cannot keep up with."""

    def __init__(self, crawl: "SiteCrawl", has_rules: bool) -> None:
        self._crawl = crawl
        self._reader = crawl.reader
        self._pool = Pool(crawl.notices)
        self._gauge: PoolGauge | None = None
        self._backlog = Backlog(self._pool, self._reader.pages)
        self._order = Order()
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

    async def read(self, response: Response, queued: QueuedUrl) -> Document:
        """Read a 2xx response that is in scope.

        With a pool, pages are returned in the order in which they came. The watch over a host would take one that
        overtook a maintenance page as proof that the host was up all along.
        """
        reading = self._read(response, queued)
        return await (self._order.keep(reading) if self._pool.size else reading)

    async def _read(self, response: Response, queued: QueuedUrl) -> Document:
        if packed := await self._read_in_pool(response, queued):
            self._crawl.crawler.stats.inc_value("crawlkit/pool/pages")
            return unpack(packed)
        started = perf_counter()
        document = await self._reader.read(response, queued.url)
        if self._gauge and self._gauge.note_page(perf_counter() - started):
            self._gauge = None
            self._start_pool(min(spare_cores(), _MOST_PROCESSES))
        return document

    async def _read_in_pool(self, response: Response, queued: QueuedUrl) -> bytes | None:
        """Return the page's packed document, if the pool reads it."""
        if not (self._pool.size and 0 < len(response.body) <= _LARGEST_PAGE):
            return None
        with self._crawl.frontier.slots.lent(queued):
            return await self._backlog.read(received(response, queued.url))

    def _start_pool(self, size: int) -> None:
        self._pool.start(size, "crawlkit.workers.job")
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
