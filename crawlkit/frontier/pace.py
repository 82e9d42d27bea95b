"""When the next request to a server may start. No I/O: the clock is passed in."""

from collections.abc import Callable
from dataclasses import dataclass
from heapq import heappop, heappush
from math import inf

from crawlkit.frontier.throttle import Throttle
from crawlkit.urls.outcomes import THROTTLING

Clock = Callable[[], float]

_LONGEST_GAP = 30.0


@dataclass(slots=True)
class Start:
    """One request's use of a lane."""

    lane: int
    at: float
    is_alone: bool  # it has the server to itself, after a rest
    in_outage: bool  # it is a probe of a host that is down
    had_company: bool


class Pace:
    """One server's lanes, delay and pause, and the `Throttle` that slows them down when it refuses."""

    def __init__(self, clock: Clock, lanes: int, delay: float, lane_delay: float, retry_delay: float) -> None:
        self._clock = clock
        self._lanes = lanes
        self._delay = delay
        self._lane_delay = lane_delay
        self._retry_delay = retry_delay
        self.throttle = Throttle(lanes)
        self.crawl_delay = 0.0
        self.paused_until = -inf
        self.last_start = -inf
        self.has_answered = False  # with a 2xx
        self.relented = 0  # how many requests it has served after throttling them
        self._free: list[tuple[float, int]] = []  # a heap: when each idle lane may start again
        self._lanes_used = self._under_way = self._unsent = 0
        self._is_taken_alone = False

    @property
    def gap(self) -> float:
        """The least time between two starts."""
        return max(self._delay, self.crawl_delay, self.throttle.spacing if self.throttle.refusals else 0.0)

    def pause(self, seconds: float) -> None:
        self.paused_until = max(self.paused_until, self._clock() + seconds)

    def wait(self, alone: bool = False, in_outage: bool = False) -> float:
        """Return seconds until a request may start: none or fewer for now, and `inf` until another is sent or ends."""
        if alone:
            gap = max(2 * self.gap, self._retry_delay)
        elif in_outage:  # an outage lengthens the throttle's gap, which must not keep us from seeing its end
            gap = max(self._delay, self.crawl_delay)
        else:
            gap = self.gap
        if (gap and self._unsent) or self._is_taken_alone or self._under_way >= (1 if alone else self.throttle.lanes):
            return inf
        lane_ready = self._free[0][0] if self._lanes_used == self._lanes else -inf
        return max(self.paused_until, self.last_start + gap, lane_ready) - self._clock()

    def start(self, alone: bool = False, in_outage: bool = False) -> Start:
        """Take a lane, once `wait` allows it."""
        now = self._clock()
        if self._free and self._free[0][0] <= now:
            lane = heappop(self._free)[1]
        else:
            lane = self._lanes_used = self._lanes_used + 1
        start = Start(lane, now, alone, in_outage, had_company=self._under_way > 0)
        self._unsent += 1
        self._under_way += 1
        self._is_taken_alone = alone
        return start

    def sent(self, start: Start) -> None:
        """Note that the request has left. Gaps count from here, or the time to connect would eat into them."""
        start.at = self.last_start = self._clock()
        self._unsent -= 1

    def answered(self, start: Start, status: int) -> None:
        """Learn from an answer, before its lane is given back."""
        throttle = self.throttle
        if status not in THROTTLING:
            self.has_answered = self.has_answered or 200 <= status < 300
            if throttle.refusals:
                throttle.answered(self._clock() - start.at)
        elif start.in_outage:
            return  # the host is down, which says nothing of the pace that it takes when it is up
        elif start.is_alone:
            throttle.pace_is_not_the_cause()
        elif start.had_company or self._under_way > 1:
            throttle.refused_among_others(self._under_way - 1)
        else:
            longest = _LONGEST_GAP if self.has_answered else max(1.0, 4 * self._retry_delay)
            throttle.refused_alone(self._clock(), max(longest, 2 * self._delay), self.gap)

    def end(self, start: Start) -> None:
        """Give the lane back."""
        heappush(self._free, (start.at + self._lane_delay, start.lane))
        self._under_way -= 1
        self._is_taken_alone = False
