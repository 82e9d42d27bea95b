"""The scheduler: builds a `Request` for a ticket only when its host has room for it."""

import asyncio
import sys
import time
from collections import Counter, deque
from heapq import heappop, heappush
from itertools import count
from typing import Self

from scrapy import Request, Spider
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from crawlkit.crawling import meta
from crawlkit.crawling.engine_hooks import wake
from crawlkit.crawling.pacing import Pacing
from crawlkit.crawling.shared import session_of, shared
from crawlkit.downloadhandlers.curl.client import MAX_IDLE
from crawlkit.errors import StorageError
from crawlkit.links import urls
from crawlkit.store.queued_url import QueuedUrl

# Requests under way in all. Past a third of that, only a host with none starts one, so slow hosts starve no other.
MOST = 768
_OTHER_FILES = 64
# A host that fails everything would otherwise move its whole queue into memory, to wait for retries.
MOST_RESTING = 128


class FrontierScheduler(BaseScheduler):
    def __init__(self, crawler: Crawler) -> None:
        session = session_of(crawler)
        assert session
        self._crawler, self._session, self._frontier = crawler, session, session.frontier
        self._ready_sites = dict.fromkeys(self._frontier.sites())  # may have both work and room
        self._crowded_sites: dict[str, None] = {}  # wait for the total to fall
        self._out: dict[int, QueuedUrl] = {}
        self._under_way: Counter[str] = Counter()
        self._resting: Counter[str] = Counter()
        self._timers: dict[Request, asyncio.TimerHandle] = {}
        self._due: deque[Request] = deque()
        self._plain: list[tuple[int, int, Request]] = []  # what a subclass's callbacks yield
        self._order = count()
        self._most = min(MOST, _spare_files())
        self._busy = max(self._most // 3, 1)
        # Twice the lanes, so that the next request is at hand when a lane comes free.
        self._window = session.options.concurrency * (2 if shared(crawler, Pacing).is_kept else 1)
        self._frontier.on_push = self._ready_sites.setdefault
        session.scheduler = self

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open(self, spider: Spider) -> None:
        return None

    def close(self, reason: str) -> None:
        for timer in self._timers.values():
            timer.cancel()

    def __len__(self) -> int:
        return self._frontier.unfinished - len(self._out) + len(self._plain)

    def has_pending_requests(self) -> bool:
        """The engine asks after taking all that it can, so what matters is what will come of itself."""
        can_start = (self._ready_sites or self._plain) and not self._session.at_max_pages
        return bool(can_start or self._timers or self._due) and len(self._out) < self._most + self._window

    def enqueue_request(self, request: Request) -> bool:
        if ticket := meta.ticket_of(request):
            self.release(ticket)
        elif "retry_times" not in request.meta:
            heappush(self._plain, (-request.priority, next(self._order), request))
            return True
        self._rest(request)
        return True

    def next_request(self) -> Request | None:
        if self._due:
            return self._sent(self._due.popleft()) if len(self._out) < self._most + self._window else None
        if self._session.at_max_pages:
            return None
        if self._plain and len(self._crawler.engine.downloader.active) < self._busy:
            self._session.requested += 1
            return heappop(self._plain)[2]
        while sites := self._ready_sites or (len(self._out) < self._most and self._crowded_sites):
            site = next(iter(sites))
            del sites[site]
            try:
                ticket = self._frontier.pop(site) if self._has_room(site) else None
            except StorageError:
                self._ready_sites[site] = None
                self._session.on_full_batch()  # which stops the crawl if the disk is still full
                return None
            if ticket is None:
                continue
            self._ready_sites[site] = None
            request = self._session.request_for(ticket)
            if request and meta.NOT_BEFORE in request.meta:
                self._rest(request)
            elif request:
                return self._sent(request)
        return None

    def release(self, ticket: QueuedUrl) -> None:
        """The ticket's request no longer takes up room."""
        if self._out.pop(ticket.id, None):
            site = urls.site(ticket.url)
            self._under_way[site] -= 1
            self._ready_sites[site] = None

    def send_regardless(self, ticket: QueuedUrl) -> None:
        """Send a ticket of the frontier although `max_pages` has been reached."""
        if request := self._session.request_for(ticket):
            self._due.append(request)

    def unanswered(self) -> list[QueuedUrl]:
        """When the engine is idle, these are the tickets whose answers some component has dropped."""
        return list(self._out.values())

    def _has_room(self, site: str) -> bool:
        under_way = self._under_way[site]
        if under_way >= self._window or self._resting[site] >= MOST_RESTING:
            return False
        if len(self._out) - under_way < (self._busy if under_way else self._most):
            return True
        if not under_way:
            self._crowded_sites[site] = None
        return False

    def _sent(self, request: Request) -> Request:
        if ticket := meta.ticket_of(request):
            self._out[ticket.id] = ticket
            self._under_way[urls.site(ticket.url)] += 1
        return request

    def _rest(self, request: Request) -> None:
        """Keep a request until it is due, without taking up its host's room."""
        wait = request.meta.get(meta.NOT_BEFORE, 0) - time.time()
        self._resting[urls.site(request.url)] += 1
        self._timers[request] = asyncio.get_running_loop().call_later(max(wait, 0), self._rested, request)

    def _rested(self, request: Request) -> None:
        del self._timers[request]
        self._resting[urls.site(request.url)] -= 1
        self._due.append(request)
        wake(self._crawler)


def _spare_files() -> int:
    """How many sockets requests can have. Running out would make sound links look broken."""
    if sys.platform == "win32":
        return MOST
    import resource

    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return MOST if limit == resource.RLIM_INFINITY else max(limit - MAX_IDLE - _OTHER_FILES, 16)
