"""Where a page is read: in the crawl's own process, or in one of the pool's."""

import sys
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from time import perf_counter
from typing import TYPE_CHECKING

from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlkit.core.notices import Notices
from crawlkit.core.plan import plan_of
from crawlkit.core.record import Record
from crawlkit.core.stopping import Stopper
from crawlkit.engine.registry import shared
from crawlkit.frontier.frontier import Frontier
from crawlkit.parsing.document import Document
from crawlkit.parsing.reader import LARGE_PAGE, Reader
from crawlkit.workers.pool.growth import Growth, spare_cores
from crawlkit.workers.processes import can_start_modules

if TYPE_CHECKING:
    from crawlkit.workers.pool.pool import Pool


class Reading:
    def __init__(self, crawler: Crawler, has_rules: bool) -> None:
        self._reader, self._stopper = shared(crawler, Reader), shared(crawler, Stopper)
        self._tell, self._stats = partial(shared(crawler, Notices).add, save=False), crawler.stats
        options = self._options = plan_of(crawler).options
        self._pool: Pool | None = None
        self._growth: Growth | None = None
        shared(crawler, Record).on_closing.append(self._close_pool)
        if options.redis_url:  # `workers` then counts those of the shared crawl
            return
        if obstacle := _obstacle(has_rules or self._reader.is_extended):
            if options.workers > 1:
                self._tell(f"workers has no effect: {obstacle}")
        elif "workers" in options.given:
            for _ in range(options.workers - 1):
                self._add_process()
        elif not (options.folder and options.max_pages):  # which pages fit would differ from run to run
            queue = shared(crawler, Frontier).queue
            self._growth = Growth(lambda: queue.unfinished, spare_cores())

    def stoppable(self, response: Response) -> AbstractContextManager[None]:
        """A stop does not wait for the pool, or for a large page. A small one that is read here is still recorded."""
        return self._stopper.interruptible() if self._pool or len(response.body) > LARGE_PAGE else nullcontext()

    async def read(self, response: Response, url: str) -> Document:
        if self._pool and (document := await self._pool.read(self._reader.received(response, url))):
            self._stats.inc_value("crawlkit/pool/pages")
            return document
        started = perf_counter()
        document = await self._reader.read(response, url)
        if self._growth and self._growth.wants_a_process(perf_counter() - started):
            self._add_process()
        return document

    async def _close_pool(self, reason: str) -> None:
        """Before the outputs are written, which need the memory."""
        if self._pool:
            self._pool.close()

    def _add_process(self) -> None:
        from crawlkit.workers.pool.pool import Pool  # it cannot be loaded on Windows

        if self._pool is None:
            self._pool = Pool(self._reader.pages, 2 * self._options.concurrency, self._tell)
            self._stopper.cleanups.callback(self._pool.close)
        try:
            self._pool.add_process()
        except OSError as error:
            self._tell(f"a process to read pages cannot be started ({error.strerror}), so the crawl does without it")


def _obstacle(runs_user_code: bool) -> str | None:
    if runs_user_code:
        return "link_extractors, link_transformers and a spider's rules need each page in the crawl's own process"
    if sys.platform == "win32":
        return "on Windows it needs a redis_url"
    return None if can_start_modules() else "sys.executable is not a Python interpreter"
