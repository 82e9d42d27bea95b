"""Letting requests wait in line for their server's `Pace`."""

import asyncio
import re
import time
from collections import deque
from collections.abc import Callable
from datetime import UTC
from email.utils import parsedate_to_datetime
from math import inf
from typing import Any, NamedTuple

from scrapy import Request
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from crawlkit import urls
from crawlkit.core.scope import CrawlScope
from crawlkit.engine import meta
from crawlkit.frontier.pace import Pace, Start
from crawlkit.options import Options

LONGEST_WAIT = 300.0


class Turn:
    """A request's leave to start, and its hold on a lane until `end`."""

    __slots__ = ("_has_ended", "_is_sent", "line", "start")

    def __init__(self, line: "Line", start: Start) -> None:
        self.line = line
        self.start = start
        self._is_sent = self._has_ended = False

    def sent(self) -> None:
        if not self._is_sent:
            self._is_sent = True
            self.line.pace.sent(self.start)
            self.line.serve()

    def end(self) -> None:
        if not self._has_ended:
            self.sent()
            self._has_ended = True
            self.line.pace.end(self.start)
            self.line.serve()


class _Waiter(NamedTuple):
    """A request in a `Line`."""

    request: Request
    alone: bool
    in_outage: bool
    turn: asyncio.Future[Turn]


class Line:
    """The requests that wait for one server."""

    def __init__(self, pace: Pace) -> None:
        self.pace = pace
        self.sites = 0  # how many names the server has
        self._waiters: deque[_Waiter] = deque()
        self._timer: asyncio.TimerHandle | None = None

    def turn_now(self) -> Turn | None:
        return None if self._waiters or self.pace.wait() > 0 else Turn(self, self.pace.start())

    async def turn(self, request: Request, alone: bool = False, in_outage: bool = False) -> Turn:
        """Wait for a turn. A probe goes first."""
        waiter = _Waiter(request, alone, in_outage, asyncio.get_running_loop().create_future())
        (self._waiters.appendleft if meta.PROBE in request.meta else self._waiters.append)(waiter)
        self.serve()
        try:
            return await waiter.turn
        except asyncio.CancelledError:
            if not waiter.turn.cancelled() and not waiter.turn.exception():
                waiter.turn.result().end()
            raise

    def turn_away(self, is_meant: Callable[[Request], bool], error: Exception) -> None:
        """Raise the error in those of the waiting requests that are meant."""
        for waiter in self._waiters:
            if is_meant(waiter.request) and not waiter.turn.done():
                waiter.turn.set_exception(error)

    def serve(self) -> None:
        """Give out the turns that are due, and set a timer for the next."""
        if self._timer:
            self._timer.cancel()
            self._timer = None
        while self._waiters:
            first = self._waiters[0]
            if not first.turn.done():
                if (wait := self.pace.wait(first.alone, first.in_outage)) > 0:
                    if wait != inf:
                        self._timer = asyncio.get_running_loop().call_later(wait + 0.001, self.serve)
                    return
                first.turn.set_result(Turn(self, self.pace.start(first.alone, first.in_outage)))
            self._waiters.popleft()


class Pacing:
    """Every server's line. `DelayMiddleware` keeps to them; the other middlewares tell them what they learn.

    Hosts in scope that have one address share a line. Until its first answer shows its address, a host is taken to
    be on the same server as the others of its domain. A host that `DOWNLOAD_SLOTS` names has a line to itself.
    """

    def __init__(self, options: Options, scope: CrawlScope, slot_settings: dict[str, dict[str, Any]]) -> None:
        self._options = options
        self._scope = scope
        self._slot_settings = slot_settings
        self._start_sites = set(map(urls.site, self._scope.starts))
        self._by_site: dict[str, Line] = {}
        self._unplaced: dict[str, Line] = {}  # sites in scope whose address is not known yet
        self._by_server: dict[object, Line] = {}  # by address and port, and by domain
        self._by_slot: dict[str, Line] = {}
        self.turns: dict[Request, Turn] = {}
        self.is_kept = False  # whether DelayMiddleware is enabled
        self.handler_reports_sends = False

    @property
    def most_lanes(self) -> int:
        """The most requests that any one line lets go together."""
        of_slots = (slot.get("concurrency", 0) for slot in self._slot_settings.values())
        return max([self._options.concurrency, *of_slots])

    def line(self, url: str) -> Line:
        site = _site(url)
        return self._by_site.get(site) or self._unplaced.get(site) or self._meet(site)

    def pace(self, url: str) -> Pace:
        return self.line(url).pace

    def line_for(self, request: Request) -> Line:
        """Return the line of the request's `download_slot`, or else its server's.

        No slot gets round a `Crawl-delay`.
        """
        line = self.line(request.url)
        slot = request.meta.get("download_slot")
        if slot is None or slot == urlparse_cached(request).hostname or line.pace.crawl_delay:
            return line
        return self._line_of_slot(slot)

    def place(self, url: str, address: object | None) -> None:
        """Note the address that a request went to. It is None if that is not known, as behind a proxy."""
        if guess := self._unplaced.pop(site := _site(url), None):
            server = (address, urls.split_site(site)[1]) if address else site
            if server not in self._by_server:
                self._by_server[server] = self._new_line({}) if guess.sites else guess
            line = self._by_site[site] = self._by_server[server]
            line.sites += 1
            line.pace.last_start = max(line.pace.last_start, guess.pace.last_start)

    def _meet(self, site: str) -> Line:
        name, port = urls.split_site(site)
        if name in self._slot_settings:
            return self._by_site.setdefault(site, self._line_of_slot(name))
        if site in self._start_sites or f"https://{site}/" in self._scope:
            labels = name.split(".")
            domain = name if labels[-1].isdigit() else "localhost" if labels[-1] == "localhost" else labels[-2:]
            return self._unplaced.setdefault(site, self._by_server.setdefault(f"{domain}:{port}", self._new_line({})))
        return self._by_site.setdefault(site, self._new_line({}))

    def _line_of_slot(self, slot: str) -> Line:
        if slot not in self._by_slot:
            self._by_slot[slot] = self._new_line(self._slot_settings.get(slot, {}))
        return self._by_slot[slot]

    def _new_line(self, slot: dict[str, Any]) -> Line:
        """Make a line. A slot's own `delay` takes the place of the option, and Scrapy's downloader keeps to it."""
        options = self._options
        delay = 0.0 if "delay" in slot else options.delay
        delay, lane_delay = (0.0, delay) if options.delay_scope == "lane" else (delay, 0.0)
        lanes = slot.get("concurrency", options.concurrency)
        return Line(Pace(time.monotonic, lanes, delay, lane_delay, options.retry_delay))


def _site(url: str) -> str:
    """Return the host and port of any request's URL, which need not be in normal form."""
    return url.partition("://")[2].partition("/")[0].partition("?")[0]


def retry_after(response: Response) -> float:
    """Read `Retry-After` in seconds (RFC 9110, 10.2.3).

    A date is read against the server's own clock, if it gives it.
    """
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
