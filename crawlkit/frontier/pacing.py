"""When the next request to a host may start: lanes, delays, pauses, and slowing down under pressure."""

import asyncio
import re
import time
from collections import deque
from datetime import UTC
from email.utils import parsedate_to_datetime
from heapq import heappop, heappush
from time import monotonic

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlkit.services.plan import plan_of

LONGEST_WAIT = 300.0
_FIRST_SLOWDOWN = 0.1
_NO_SLOWDOWN = 0.01
# What is left of the slowdown after each good answer. A 429 says that the pace itself was the trouble.
_RECOVERY = {429: 0.9, 503: 0.7}
_NEVER = float("-inf")


class Turn:
    """A request's leave to start, and its hold on a lane until `end`."""

    __slots__ = ("_host", "_state", "lane", "started")

    def __init__(self, host: "Host", lane: int, started: float) -> None:
        self._host, self.lane, self.started = host, lane, started
        self._state = "granted"

    def sent(self) -> None:
        """The request has left. Gaps count from here, or the time to connect would eat into them."""
        if self._state == "granted":
            self._state = "sent"
            self._host._sent(self)

    def end(self, _: object = None) -> None:
        if self._state != "ended":
            self.sent()
            self._state = "ended"
            self._host._ended(self)


class Host:
    def __init__(self, lanes: int, delay: float, lane_delay: float, most_slowdown: float) -> None:
        self.crawl_delay = 0.0
        self.paused_until = _NEVER
        self._delay, self._lane_delay, self._most_slowdown = delay, lane_delay, most_slowdown
        self._lanes, self._lanes_used = lanes, 0
        self._free: list[tuple[float, int]] = []  # when each idle lane may start again
        self._waiting: deque[asyncio.Future[Turn]] = deque()
        self._last_start = self._slowed_at = _NEVER
        self._slowdown, self._recovery = 0.0, 1.0
        self._unsent = 0
        self._timer: asyncio.TimerHandle | None = None

    @property
    def gap(self) -> float:
        """The least time between two starts."""
        return max(self._delay, self.crawl_delay, self._slowdown)

    def turn_now(self) -> Turn | None:
        return None if self._waiting or self._ready_at() > monotonic() else self._grant()

    async def turn(self) -> Turn:
        waiter: asyncio.Future[Turn] = asyncio.get_running_loop().create_future()
        self._waiting.append(waiter)
        self._serve()
        try:
            return await waiter
        except asyncio.CancelledError:
            if not waiter.cancelled():
                waiter.result().end()
            raise

    def pause(self, seconds: float) -> None:
        self.paused_until = max(self.paused_until, monotonic() + seconds)

    def note(self, status: int, started: float) -> None:
        """Slow down on a 429 or 503, once for all the requests that were under way, and recover after."""
        if status in _RECOVERY:
            if started > self._slowed_at:
                self._slowdown = min(max(2 * self._slowdown, _FIRST_SLOWDOWN), self._most_slowdown)
                self._slowed_at, self._recovery = monotonic(), _RECOVERY[status]
        elif self._slowdown:
            self._slowdown = self._slowdown * self._recovery if self._slowdown > _NO_SLOWDOWN else 0.0

    def _ready_at(self) -> float:
        gap = self.gap
        if (gap and self._unsent) or (not self._free and self._lanes_used == self._lanes):
            return float("inf")
        lane_ready = self._free[0][0] if self._lanes_used == self._lanes else _NEVER
        return max(self.paused_until, self._last_start + gap, lane_ready)

    def _grant(self) -> Turn:
        now = monotonic()
        if self._free and self._free[0][0] <= now:
            lane = heappop(self._free)[1]
        else:
            lane = self._lanes_used = self._lanes_used + 1
        self._unsent += 1
        return Turn(self, lane, now)

    def _sent(self, turn: Turn) -> None:
        turn.started = self._last_start = monotonic()
        self._unsent -= 1
        if self._waiting:
            self._serve()

    def _ended(self, turn: Turn) -> None:
        heappush(self._free, (turn.started + self._lane_delay, turn.lane))
        if self._waiting:
            self._serve()

    def _serve(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        while self._waiting:
            wait = self._ready_at() - monotonic()
            if self._waiting[0].cancelled():
                self._waiting.popleft()
            elif wait <= 0:
                self._waiting.popleft().set_result(self._grant())
            else:
                if wait != float("inf"):
                    self._timer = asyncio.get_running_loop().call_later(wait + 0.001, self._serve)
                return


class Pacing:
    """Every host's pace. `DelayMiddleware` keeps to it; the other middlewares tell it what they learn."""

    def __init__(self, crawler: Crawler) -> None:
        self._options = plan_of(crawler).options
        self._hosts: dict[str, Host] = {}
        self.turns: dict[Request, Turn] = {}
        self.is_kept = False  # whether DelayMiddleware is enabled
        self.handler_reports_sends = False

    def host(self, url: str) -> Host:
        site = url.partition("://")[2].partition("/")[0]
        if site not in self._hosts:
            options, by_lane = self._options, self._options.delay_scope == "lane"
            delays = (0.0, options.delay) if by_lane else (options.delay, 0.0)
            most_slowdown = max(1.0, 4 * options.retry_delay, 2 * options.delay)
            self._hosts[site] = Host(options.concurrency, *delays, most_slowdown)
        return self._hosts[site]


def retry_after(response: Response) -> float:
    """RFC 9110, 10.2.3, in seconds. A date is read against the server's own clock, if it gives it."""
    value = (response.headers.get("Retry-After") or b"").decode("latin-1").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]*)?", value):
        return min(float(value), LONGEST_WAIT)
    until = _timestamp(value)
    now = _timestamp((response.headers.get("Date") or b"").decode("latin-1")) or time.time()
    return min(max(until - now, 0.0), LONGEST_WAIT) if until else 0.0


def _timestamp(date: str) -> float | None:
    try:
        moment = parsedate_to_datetime(date)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None
