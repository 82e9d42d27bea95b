"""Reading the pages of a folder, in batches on every core."""

from collections import deque
from concurrent.futures import FIRST_COMPLETED, Future, wait

from crawlkit.core.crawl import Crawl
from crawlkit.disk.job import FileJob, FileResult, PackedResults, read_file, read_files
from crawlkit.disk.pool import FilePool
from crawlkit.downloadhandlers.messages import FetchRequest
from crawlkit.inputs.folder import Folder
from crawlkit.parsing.document import unpack
from crawlkit.parsing.reader import Reader
from crawlkit.store.queued_url import QueuedUrl

_LARGEST_BATCH = 24
_BATCHES_FOR_A_PROCESS = 4  # so that it never waits for the next


_Batch = list[tuple[QueuedUrl, FileJob]]


class FileReading:
    """Gives batches of pages to the pool while that has room, and reads others in this process meanwhile."""

    def __init__(self, crawl: Crawl, folder: Folder, reader: Reader, pool: FilePool) -> None:
        self.reader = reader
        self._crawl = crawl
        self._folder = folder
        self._waiting: deque[tuple[QueuedUrl, FileJob]] = deque()
        self._sent: dict[Future[PackedResults], _Batch] = {}
        self._processes = pool.processes
        self._size = pool.size
        if pool.notice:
            self._tell(pool.notice)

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

    def _results_of(self, future: Future[PackedResults]) -> list[tuple[QueuedUrl, FileResult]]:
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
