"""When a crawl that was given no `workers` gains from one more process."""

import os
from collections.abc import Callable
from time import perf_counter

# The crawl's own process does all but the reading, and cannot keep more than this many busy.
_MOST_PROCESSES = 3
_SAMPLE_SECONDS = 0.05  # of reading, between two decisions
_LEAST_SHARE = 0.2  # of the time. Below it, the crawl waits for the site, or its pages are too small to pass on
_LEAST_SECONDS_AHEAD = 0.4  # of reading: some three times what a process takes to start


def spare_cores() -> int:
    return (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1) - 1


class Growth:
    def __init__(self, pages_ahead: Callable[[], int], cores: int, clock: Callable[[], float] = perf_counter) -> None:
        self._pages_ahead, self._clock = pages_ahead, clock
        self._left = min(cores, _MOST_PROCESSES)
        self._since, self._seconds, self._pages = clock(), 0.0, 0

    def wants_a_process(self, seconds: float) -> bool:
        """Asked whenever the crawl's own process has read a page, with the time that it took."""
        self._seconds += seconds
        self._pages += 1
        if self._seconds < _SAMPLE_SECONDS or not self._left:
            return False
        now, ahead = self._clock(), self._seconds / self._pages * self._pages_ahead()
        gains = self._seconds > _LEAST_SHARE * (now - self._since) and ahead > _LEAST_SECONDS_AHEAD
        self._since, self._seconds, self._pages = now, 0.0, 0
        self._left -= gains
        return gains
