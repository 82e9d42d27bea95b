"""Reading the pages of a folder, in batches on every core."""

from collections import deque
from concurrent.futures import FIRST_COMPLETED, Future, wait

from crawlkit.core.crawl import Crawl
from crawlkit.disk.job import FileJob, FileResult, Packed, read_file, read_files
from crawlkit.downloadhandlers.messages import FetchRequest
from crawlkit.inputs.folder import Folder
from crawlkit.parsing.document import unpack
from crawlkit.parsing.reader import Reader
from crawlkit.store.queued_url import QueuedUrl
from crawlkit.workers.pool import Pool

_LARGEST_BATCH = 24
_BATCHES_FOR_A_PROCESS = 4  # so that it never waits for the next


_Batch = list[tuple[QueuedUrl, FileJob]]


class FileReading:
    """Gives batches of pages to the pool while that has room, and reads others in this process meanwhile."""

    def __init__(self, crawl: Crawl, folder: Folder, reader: Reader, pool: Pool) -> None:
        self.reader = reader
        self._crawl = crawl
        self._folder = folder
        self._waiting: deque[tuple[QueuedUrl, FileJob]] = deque()
        self._sent: dict[Future[list[Packed | None]], _Batch] = {}
        self._pool = pool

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

    def _send_batches(self) -> None:
        """Keep the pool busy, but leave this process its share of the last pages."""
        options, pool = self._crawl.options, self._pool
        while len(self._sent) < _BATCHES_FOR_A_PROCESS * pool.size:
            count = min(len(self._waiting) // (pool.size + 1), _LARGEST_BATCH)
            if not count:
                return
            batch = [self._waiting.popleft() for _ in range(count)]
            place = (options.folder, options.files, self._crawl.plan.first_start)
            self._sent[pool.submit(read_files, place, self.reader, [job for _, job in batch])] = batch

    def _results_of(self, future: Future[list[Packed | None]]) -> list[tuple[QueuedUrl, FileResult]]:
        """Take in a batch. A page that gave a process any trouble is read again here, where it can be reported."""
        batch = self._sent.pop(future)
        return [
            (queued, (result[0], unpack(result[1])) if result else read_file(self._folder, self.reader, job))
            for (queued, job), result in zip(batch, self._pool.results(future, len(batch)), strict=True)
        ]
