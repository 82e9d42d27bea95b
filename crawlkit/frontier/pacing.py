"""When the next request to a host may start: lanes, delays, pauses, and slowing down under pressure."""

import asyncio
import re
import time
from collections import deque
from datetime import UTC
from email.utils import parsedate_to_datetime
from heapq import heappop, heappush
from math import inf
from time import monotonic

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlkit.frontier.throttle import THROTTLING, Throttle
from crawlkit.links import urls
from crawlkit.options import Options
from crawlkit.services.plan import plan_of
from crawlkit.services.registry import shared
from crawlkit.services.scope import CrawlScope

LONGEST_WAIT = 300.0
_LONGEST_GAP = 30.0


class Turn:
    """A request's leave to start, and its hold on a lane until `end`."""

    __slots__ = ("_state", "had_company", "host", "is_alone", "is_probe", "lane", "started")

    def __init__(self, host: "Host", lane: int, is_alone: bool, is_probe: bool) -> None:
        self.host, self.lane, self.started = host, lane, monotonic()
        self.is_alone = is_alone  # it has the host to itself, after a rest
        self.is_probe = is_probe
        self.had_company = host.under_way > 0
        self._state = "granted"

    def sent(self) -> None:
        """The request has left. Gaps count from here, or the time to connect would eat into them."""
        if self._state == "granted":
            self._state = "sent"
            self.host._sent(self)

    def end(self) -> None:
        if self._state != "ended":
            self.sent()
            self._state = "ended"
            self.host._ended(self)


class Host:
    """One server's pace."""

    def __init__(self, options: Options) -> None:
        by_lane = options.delay_scope == "lane"
        self._delay, self._lane_delay = (0.0, options.delay) if by_lane else (options.delay, 0.0)
        self._retry_delay = options.retry_delay
        self.throttle = Throttle(options.concurrency)
        self.crawl_delay, self.paused_until = 0.0, -inf
        self.has_answered = False  # with a 2xx
        self.under_way = self.sites = 0
        self._lanes, self._lanes_used = options.concurrency, 0
        self._free: list[tuple[float, int]] = []  # when each idle lane may start again
        self._waiting: deque[tuple[asyncio.Future[Turn], bool]] = deque()  # and whether each wants to be alone
        self._probes: deque[tuple[asyncio.Future[Turn], bool]] = deque()
        self._last_start = -inf
        self._unsent = self._holds = 0
        self._is_taken_alone = False
        self._timer: asyncio.TimerHandle | None = None

    @property
    def gap(self) -> float:
        """The least time between two starts."""
        return max(self._delay, self.crawl_delay, self.throttle.spacing if self.throttle.refusals else 0.0)

    def turn_now(self) -> Turn | None:
        is_busy = self._waiting or self._probes or self._holds or self._ready_at(False, False) > monotonic()
        return None if is_busy else self._grant(False, False)

    async def turn(self, alone: bool = False, is_probe: bool = False) -> Turn:
        """A probe goes first, and passes a `hold` and the throttle's gap."""
        waiter: asyncio.Future[Turn] = asyncio.get_running_loop().create_future()
        (self._probes if is_probe else self._waiting).append((waiter, alone))
        self._serve()
        try:
            return await waiter
        except asyncio.CancelledError:
            if not waiter.cancelled():
                waiter.result().end()
            raise

    def pause(self, seconds: float) -> None:
        self.paused_until = max(self.paused_until, monotonic() + seconds)

    def take_over(self, other: "Host") -> None:
        """A request that the other let through was in truth one to this host."""
        self._last_start = max(self._last_start, other._last_start)

    def hold(self, change: int) -> None:
        """Let nothing but probes through, from a change of 1 until one of -1."""
        self._holds += change
        self._serve()

    def turn_away(self, error: Exception) -> None:
        """Raise the error in every request that waits."""
        for waiter, _ in (*self._waiting, *self._probes):
            if not waiter.done():
                waiter.set_exception(error)

    def note(self, status: int, turn: Turn) -> None:
        """Learn from an answer, before its turn ends."""
        throttle = self.throttle
        if status not in THROTTLING:
            self.has_answered = self.has_answered or 200 <= status < 300
            if throttle.refusals:
                throttle.answered(monotonic() - turn.started)
        elif turn.is_probe or self._holds:
            pass  # what `Health` makes of it decides
        elif turn.is_alone:
            throttle.pace_is_not_the_cause()
        elif turn.had_company or self.under_way > 1:
            throttle.refused_among_others(self.under_way - 1)
        else:
            longest = _LONGEST_GAP if self.has_answered else max(1.0, 4 * self._retry_delay)
            throttle.refused_alone(monotonic(), max(longest, 2 * self._delay), self.gap)

    def _ready_at(self, alone: bool, is_probe: bool) -> float:
        gap = max(self._delay, self.crawl_delay) if is_probe else self.gap
        gap = max(2 * self.gap, self._retry_delay) if alone else gap
        if (gap and self._unsent) or self._is_taken_alone or self.under_way >= (1 if alone else self.throttle.lanes):
            return inf
        lane_ready = self._free[0][0] if self._lanes_used == self._lanes else -inf
        return max(self.paused_until, self._last_start + gap, lane_ready)

    def _grant(self, alone: bool, is_probe: bool) -> Turn:
        if self._free and self._free[0][0] <= monotonic():
            lane = heappop(self._free)[1]
        else:
            lane = self._lanes_used = self._lanes_used + 1
        turn = Turn(self, lane, alone, is_probe)
        self._unsent, self.under_way, self._is_taken_alone = self._unsent + 1, self.under_way + 1, alone
        return turn

    def _sent(self, turn: Turn) -> None:
        turn.started = self._last_start = monotonic()
        self._unsent -= 1
        self._serve()

    def _ended(self, turn: Turn) -> None:
        heappush(self._free, (turn.started + self._lane_delay, turn.lane))
        self.under_way, self._is_taken_alone = self.under_way - 1, False
        self._serve()

    def _serve(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        while line := self._probes or (not self._holds and self._waiting):
            waiter, alone = line[0]
            if waiter.done():
                line.popleft()
            elif (wait := self._ready_at(alone, line is self._probes) - monotonic()) <= 0:
                line.popleft()
                waiter.set_result(self._grant(alone, line is self._probes))
            else:
                if wait != inf:
                    self._timer = asyncio.get_running_loop().call_later(wait + 0.001, self._serve)
                return


class Pacing:
    """Every host's pace. `DelayMiddleware` keeps to it; the other middlewares tell it what they learn.

    Hosts in scope that have one address share one pace. Until its first answer shows its address, a host is taken to
    be on the same server as the others of its domain.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._options, self._scope = plan_of(crawler).options, shared(crawler, CrawlScope)
        self._start_sites = set(map(urls.site, self._scope.starts))
        self._hosts: dict[str, Host] = {}
        self._unplaced: dict[str, Host] = {}  # sites in scope whose address is not known yet
        self._servers: dict[object, Host] = {}  # by address and port, and by domain
        self.turns: dict[Request, Turn] = {}
        self.is_kept = False  # whether DelayMiddleware is enabled
        self.handler_reports_sends = False

    def host(self, url: str) -> Host:
        site = _site(url)
        return self._hosts.get(site) or self._unplaced.get(site) or self._meet(site)

    def place(self, url: str, address: object | None) -> None:
        """A request has ended. Its address is None if that is not known, as behind a proxy."""
        if guess := self._unplaced.pop(site := _site(url), None):
            server = (address, urls.split_site(site)[1]) if address else site
            if server not in self._servers:
                self._servers[server] = Host(self._options) if guess.sites else guess
            host = self._hosts[site] = self._servers[server]
            host.sites += 1
            host.take_over(guess)

    def _meet(self, site: str) -> Host:
        if site in self._start_sites or f"https://{site}/" in self._scope:
            name, port = urls.split_site(site)
            labels = name.split(".")
            domain = name if labels[-1].isdigit() else "localhost" if labels[-1] == "localhost" else labels[-2:]
            return self._unplaced.setdefault(site, self._servers.setdefault(f"{domain}:{port}", Host(self._options)))
        return self._hosts.setdefault(site, Host(self._options))


def _site(url: str) -> str:
    """Of any request's URL, which need not be in normal form."""
    return url.partition("://")[2].partition("/")[0].partition("?")[0]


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
