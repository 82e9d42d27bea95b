"""The pool: processes on this machine that read pages, so that a crawl uses more than one core."""

from collections.abc import Callable
from concurrent.futures import Future
from time import perf_counter

from crawlkit.parsing.reader import Reader
from crawlkit.workers.job import PageJob, PageResult, read_batch
from crawlkit.workers.processes import Processes

_SAMPLE_SECONDS = 0.05  # of reading, between two decisions
_LEAST_SHARE = 0.2  # of the time. Below it, the crawl waits for the site, or its pages are too small to pass on
_LEAST_SECONDS_AHEAD = 0.8  # of reading: some three times what a process takes to start


class Pool:
    """Reads batches of pages. A task costs its sender ten times as much alone as in a batch of twenty."""

    def __init__(self, reader: Reader, size: int) -> None:
        """Start `size` processes. Raises `OSError` if the system does not allow it."""
        self.size = size
        self._reader = reader
        self._processes = Processes(size)

    def submit(self, jobs: list[PageJob]) -> Future[list[PageResult]]:
        """Have one process do the jobs. Once any has died, this and its future raise `BrokenExecutor`."""
        return self._processes.submit(read_batch, self._reader, jobs)

    def close(self) -> None:
        """Kill the processes, which hold nothing that could be lost."""
        self._processes.kill()


class PoolGauge:
    """Tells when a crawl that was given no `workers` would gain from a pool."""

    def __init__(self, pages_ahead: Callable[[], int], clock: Callable[[], float] = perf_counter) -> None:
        self._pages_ahead = pages_ahead
        self._clock = clock
        self._begin_sample()

    def note_page(self, seconds: float) -> bool:
        """Note the time that a page took to read, and return whether a pool would now pay."""
        self._seconds += seconds
        self._pages += 1
        if self._seconds < _SAMPLE_SECONDS:
            return False
        share = self._seconds / (self._clock() - self._began)
        seconds_ahead = self._seconds / self._pages * self._pages_ahead()
        self._begin_sample()
        return share > _LEAST_SHARE and seconds_ahead > _LEAST_SECONDS_AHEAD

    def _begin_sample(self) -> None:
        self._began = self._clock()
        self._seconds = 0.0
        self._pages = 0
