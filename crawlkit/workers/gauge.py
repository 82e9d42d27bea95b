"""Telling when a crawl of a live site would gain from a pool."""

from collections.abc import Callable
from time import perf_counter

_SAMPLE_SECONDS = 0.05  # of reading, between two decisions
_LEAST_SHARE = 0.15  # of the time. Below it, the crawl waits for the site, or its pages are too small to pass on
_LEAST_SECONDS_AHEAD = 0.3  # of reading: about what a process takes to start


class PoolGauge:
    """Times the reading of pages, in a crawl that was given no `workers`."""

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
