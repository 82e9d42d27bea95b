"""The loop: take the next URLs, read their files, judge their links and store them."""

import asyncio
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import current_thread, main_thread
from time import monotonic

from crawlkit.core.crawl import Crawl
from crawlkit.core.finish_reasons import FINISHED, MAX_PAGES
from crawlkit.core.mapper import Mapper, Work
from crawlkit.core.notices import Notices
from crawlkit.core.outputs import ALL_WRITERS
from crawlkit.core.plan import Plan
from crawlkit.core.responses import limit_body, outcome_of
from crawlkit.core.scope import CrawlScope
from crawlkit.core.stopping import Stopper
from crawlkit.core.verdicts import Filters, reject_external, reject_repeats
from crawlkit.disk.job import FileResult
from crawlkit.disk.reading import FileReading
from crawlkit.downloadhandlers.messages import FetchRequest, FetchResponse, Read
from crawlkit.frontier import robots_files, side_requests
from crawlkit.frontier.frontier import Frontier
from crawlkit.frontier.robots_files import RobotsFiles
from crawlkit.inputs.folder import Folder
from crawlkit.items import LinkBatch
from crawlkit.parsing.reader import Reader
from crawlkit.parsing.scan import Received
from crawlkit.store.queued_url import QueuedUrl, Role
from crawlkit.terminal.console import Console
from crawlkit.urls.outcomes import FetchError
from crawlkit.workers.pool import Pool

_MOST_UNDER_WAY = 700
_SECONDS_BETWEEN_REPORTS = 0.2


class _NetworkFirstError(Exception):
    """A URL that needs the network has its turn, in a crawl whose limits would go to other URLs if it waited."""


class FolderLoop:
    """Crawls what a folder can answer. Whatever needs the network stays in the queue, for Scrapy to resume."""

    def __init__(self, plan: Plan, folder: Folder, pool: Pool, console: Console, notices: Notices) -> None:
        self.crawl = crawl = Crawl(plan, notices, Stopper(), CrawlScope(plan))
        self._options = plan.options
        self._folder = folder
        self._pool = pool
        self._console = console
        self._began = monotonic()
        self._next_report = self._began
        self._needs_network = False
        self._filters = Filters(crawl, _no_robots_file)
        self._reading = FileReading(crawl, folder, Reader.of(plan.options, columns=False), pool)
        crawl.writers.update(ALL_WRITERS)
        crawl.on_written.append(lambda stored, paths: console.summary(stored, paths, monotonic() - self._began))

    def run(self) -> int | None:
        """Crawl, and return the exit code. None: the crawl is suspended, since other sites remain to be requested."""
        with _stopped_by_signals(self.crawl.stopper), self.crawl.stopper.cleanups:
            return asyncio.run(self._run())

    async def _run(self) -> int | None:
        crawl = self.crawl
        self._open()
        try:
            reason = await self._crawl_files()
        except _NetworkFirstError:
            reason = FINISHED
        except Exception as error:
            crawl.fail(error)
            reason = "error"
        self._pool.close()  # before the outputs, which need the memory
        self._console.progress(self._frontier.tally, self._frontier.queue.unfinished, True)
        if reason == FINISHED and self._needs_network:
            reason = crawl.stopper.reason or reason  # a signal may have come since the last page
            if reason == FINISHED and crawl.suspend():
                return None
        await crawl.close(reason)
        return crawl.exit_code

    def _open(self) -> None:
        crawl = self.crawl
        self._frontier = Frontier(crawl, 1 if self._options.depends_on_order else _MOST_UNDER_WAY)
        robots = RobotsFiles(crawl, self._robots_file)
        reader = self._reading.reader
        self._mapper = Mapper(crawl, self._frontier, reader, robots, self._filters.judge, self._folder.host)
        self._frontier.begin()

    async def _crawl_files(self) -> str:
        """Read every file that the crawl comes to, and return the reason for the end."""
        frontier, stopper = self._frontier, self.crawl.stopper
        work: Work | None = Work(frontier.unqueued_starts())
        while work is not None:
            await self._queue(work)
            await self._empty_the_queue()
            if stopper.reason:
                return stopper.reason
            work = self._mapper.more_work()
        while frontier.at_max_pages and (entries := frontier.take_second_requests()):
            for queued in entries:
                await self._request(queued)
            await self._empty_the_queue()
        return stopper.reason or (MAX_PAGES if frontier.queue.unfinished else FINISHED)

    async def _queue(self, work: Work) -> None:
        if work.step:
            await work.step()
        for each in work.offered:
            if isinstance(each, LinkBatch):
                await self._follow(each, None)
            else:
                self._frontier.add(each)

    async def _empty_the_queue(self) -> None:
        frontier = self._frontier
        while not self.crawl.stopper.reason:
            while not frontier.at_max_pages and (queued := frontier.take()):
                await self._request(queued)
            results = self._reading.some_results()
            if not results:
                return
            for queued, result in results:
                await self._take_page(queued, result)
            self._report()

    async def _request(self, queued: QueuedUrl) -> None:
        if not self._folder.serves(queued.written):
            self._frontier.set_aside(queued)
            self._needs_network = True
            if self._options.depends_on_order:
                raise _NetworkFirstError
        elif queued.role == Role.PAGE:
            self._add_page(queued, self._mapper.incremental.validators(queued))
        else:
            await self._take_side_file(queued)

    def _add_page(self, queued: QueuedUrl, headers: list[tuple[bytes, bytes]]) -> None:
        request = self._request_for(queued, self._mapper.bodies_for(queued))
        request.headers = headers
        self._reading.add(queued, request, reads_external=self._mapper.reads_external(queued))

    async def _take_page(self, queued: QueuedUrl, result: FileResult) -> None:
        """Judge the links of a page that was read, and store it."""
        mapper = self._mapper
        outcome, document = result
        if outcome.status == 304:
            if not mapper.incremental.is_still_good(queued, {}):
                self._add_page(queued, [])
                return
            document = mapper.incremental.recall(queued, outcome)
        page = mapper.page(queued, outcome, document)
        await mapper.side_requests.discover(page)
        await self._follow(page.batch, queued)
        self._frontier.complete(queued)

    async def _take_side_file(self, queued: QueuedUrl) -> None:
        side = self._mapper.side_requests
        try:
            response = self._folder.answer(self._request_for(queued, side_requests.BODIES[queued.role]))
        except FetchError as error:
            side.record_failure(queued, str(error))
            return
        received = Received(queued.url, response.status, response.headers, response.body, queued.written)
        for batch in side.record(queued, received, outcome_of(received), response.partial):
            await self._follow(batch, queued)
        self._frontier.finish(queued)

    async def _follow(self, batch: LinkBatch, parent: QueuedUrl | None) -> None:
        """Give links the verdicts that the spider middlewares would, and queue what passes."""
        self._mapper.prepare_for_verdicts(batch)
        reject_repeats(batch, self.crawl.writer)
        reject_external(batch, self.crawl.scope)
        await self._filters.judge(batch)
        for entries in self._frontier.follow(batch, parent):
            for queued in entries:
                self._frontier.add(queued)

    def _request_for(self, queued: QueuedUrl, bodies: Read) -> FetchRequest:
        request = FetchRequest(queued.written, read=bodies, max_bytes=self._options.max_bytes)
        limit_body(request, queued)
        return request

    async def _robots_file(self, url: str) -> FetchResponse:
        return self._folder.answer(
            FetchRequest(url, read=Read.SUCCESS, max_bytes=robots_files.MAX_BYTES, truncate=True)
        )

    def _report(self) -> None:
        """Show the progress, and keep to `max_seconds`."""
        now = monotonic()
        if now >= self._next_report:
            self._next_report = now + _SECONDS_BETWEEN_REPORTS
            self._console.progress(self._frontier.tally, self._frontier.queue.unfinished)
        if self._options.max_seconds and now - self._began >= self._options.max_seconds:
            self.crawl.stopper.stop("max_seconds")


async def _no_robots_file(url: str) -> bool:
    return True


@contextmanager
def _stopped_by_signals(stopper: Stopper) -> Iterator[None]:
    """Let the first Ctrl-C or SIGTERM end the crawl with its outputs written, and a second end the process."""
    numbers = [signal.SIGINT, signal.SIGTERM] if current_thread() is main_thread() else []
    if sys.platform == "win32" and numbers:
        numbers.append(signal.SIGBREAK)  # Ctrl-Break, which Scrapy takes the same way

    def stop(number: int, frame: object) -> None:
        stopper.stop("shutdown")
        signal.signal(number, signal.SIG_DFL)

    before = {number: signal.signal(number, stop) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
