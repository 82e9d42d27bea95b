"""Reading the pages of a folder, in batches on every core."""

import logging
from collections import deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple

from crawlkit.core.crawl import Crawl
from crawlkit.core.responses import outcome_of, unreadable
from crawlkit.downloadhandlers.messages import FetchRequest
from crawlkit.frontier.limits import depends_on_order
from crawlkit.hooks import logged
from crawlkit.inputs.folder import Folder
from crawlkit.inputs.kinds import input_of
from crawlkit.options import Options
from crawlkit.parsing.document import Document, pack, unpack
from crawlkit.parsing.reader import Reader
from crawlkit.parsing.scan import Received
from crawlkit.store.queued_url import QueuedUrl
from crawlkit.urls.outcomes import REDIRECT_STATUSES, FetchError, Outcome
from crawlkit.workers.processes import Processes, can_start_processes, spare_cores

_MOST_PROCESSES = 4  # unasked. The crawl's own process stores every page, and cannot keep more busy
_LARGEST_BATCH = 24
_BATCHES_FOR_A_PROCESS = 4  # so that it never waits for the next
_LEAST_SECONDS_FOR_A_POOL = 0.5  # of reading: some three times what a process takes to start


class FileJob(NamedTuple):
    """A page to take from the folder, and to read."""

    url: str  # in normal form
    request: FetchRequest
    is_internal: bool
    reads_external: bool


FileResult = tuple[Outcome, Document]
_Batch = list[tuple[QueuedUrl, FileJob]]
_Packed = list[tuple[Outcome, bytes] | None]


class FileReading:
    """Gives batches of pages to the pool while that has room, and reads others in this process meanwhile."""

    def __init__(self, crawl: Crawl, folder: Folder, reader: Reader) -> None:
        self.reader = reader
        self._crawl = crawl
        self._folder = folder
        self._waiting: deque[tuple[QueuedUrl, FileJob]] = deque()
        self._sent: dict[Future[_Packed], _Batch] = {}
        self._processes: Processes | None = None
        self._size = 0

    def start(self) -> None:
        """Start the pool, if the folder is large enough to gain from one or `workers` asks for it."""
        options = self._crawl.options
        if "workers" in options.given:
            size = options.workers - 1
        elif depends_on_order(options) or not self._folder.host.takes_longer_than(_LEAST_SECONDS_FOR_A_POOL):
            size = 0
        else:
            size = min(spare_cores(), _MOST_PROCESSES)
        if size < 1:
            return
        try:
            if not can_start_processes():
                raise OSError("sys.executable is not a Python interpreter")
            self._processes = Processes(size)
        except OSError as error:
            self._tell(
                f"a process to read pages cannot be started ({error.strerror or error}), so the crawl does without it"
            )
        else:
            self._size = size
            self._crawl.stopper.cleanups.callback(self.close)

    def add(self, queued: QueuedUrl, request: FetchRequest, reads_external: bool) -> None:
        self._waiting.append((queued, FileJob(queued.url, request, queued.internal, reads_external)))

    def some_results(self) -> list[tuple[QueuedUrl, FileResult]]:
        """Return some of the pages that were added, as soon as any is read. It is empty when none is left."""
        self._send_batches()
        done = [future for future in self._sent if future.done()]
        if not done and self._waiting:
            queued, job = self._waiting.popleft()
            return [(queued, read_file(self._folder, self.reader, job))]
        if not done and self._sent:
            done = list(wait(self._sent, return_when=FIRST_COMPLETED).done)
        return self._results_of(done[0]) if done else []

    def close(self) -> None:
        if self._processes:
            self._processes.kill()
            self._processes = None

    def _send_batches(self) -> None:
        """Keep the pool busy, but leave this process its share of the last pages."""
        options = self._crawl.options
        while self._processes and len(self._sent) < _BATCHES_FOR_A_PROCESS * self._size:
            count = min(len(self._waiting) // (self._size + 1), _LARGEST_BATCH)
            if not count:
                return
            batch = [self._waiting.popleft() for _ in range(count)]
            place = (options.folder, options.files, self._crawl.plan.first_start)
            try:
                future = self._processes.submit(read_files, place, self.reader, [job for _, job in batch])
            except RuntimeError:
                self._waiting.extend(batch)
                self._give_up_the_pool()
            else:
                self._sent[future] = batch

    def _results_of(self, future: Future[_Packed]) -> list[tuple[QueuedUrl, FileResult]]:
        """Take in a batch. A page that gave a process any trouble is read again here, where it can be reported."""
        batch = self._sent.pop(future)
        try:
            results = future.result()
        except RuntimeError:
            results = [None] * len(batch)
            self._give_up_the_pool()
        return [
            (queued, (result[0], unpack(result[1])) if result else read_file(self._folder, self.reader, job))
            for (queued, job), result in zip(batch, results, strict=True)
        ]

    def _give_up_the_pool(self) -> None:
        self._tell("a process that reads pages has died; the crawl reads them itself, and nothing is lost")
        self._size = 0

    def _tell(self, message: str) -> None:
        self._crawl.notices.add(message, save=False)


def read_file(folder: Folder, reader: Reader, job: FileJob) -> FileResult:
    """Answer a request from the folder, and read the page."""
    try:
        response = folder.answer(job.request)
    except FetchError as error:
        return Outcome(fault=error.kind, error=str(error)), Document()
    page = Received(job.url, response.status, response.headers, response.body, job.request.url)
    outcome = outcome_of(page)
    outcome.seconds = round(response.seconds, 4)
    outcome.size = response.size or 0
    if outcome.fault:
        return outcome, Document()
    if job.is_internal or response.status in REDIRECT_STATUSES:
        with logged("reading the page", job.url):
            return outcome, reader.read(page)
        return unreadable(outcome), Document()
    if job.reads_external and 200 <= response.status < 300 and response.body and not response.partial:
        return outcome, reader.read_external(page)
    return outcome, Document()


def read_files(place: tuple[str, tuple[str, ...], str], reader: Reader, jobs: list[FileJob]) -> _Packed:
    """Do a batch in a process of the pool. `place` is the options `folder` and `files`, and the first start URL."""
    folder = _folder_at(*place)
    results: _Packed = []
    for job in jobs:
        with quietly() as failures:
            outcome, document = read_file(folder, reader, job)
            packed = pack(document)
        results.append(None if failures else (outcome, packed))
    return results


@lru_cache(maxsize=1)
def _folder_at(folder: str, files: tuple[str, ...], first_start: str) -> Folder:
    host = input_of(Options(folder=folder, files=files)).host(first_start)
    assert host
    return Folder(host)


@contextmanager
def quietly() -> Iterator[list[object]]:
    """Collect what is logged or raised inside, instead of letting it out."""
    failures: list[object] = []

    def collect(record: logging.LogRecord) -> bool:
        failures.append(record)
        return False

    logger = logging.getLogger("crawlkit")
    logger.addFilter(collect)
    try:
        yield failures
    except Exception as error:
        failures.append(error)
    finally:
        logger.removeFilter(collect)
