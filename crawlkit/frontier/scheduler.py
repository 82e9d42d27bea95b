"""The scheduler: URLs wait in crawl.db, and each is sent when its host has room for it."""

from collections import deque
from heapq import heappop, heappush
from itertools import count
from typing import Self

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from crawlkit.engine import meta
from crawlkit.engine.site_crawl import site_crawl_of
from crawlkit.errors import StorageError
from crawlkit.urls import HTTP_PREFIXES


class FrontierScheduler(BaseScheduler):
    """Gives the engine what is due, then a subclass's own requests, and then the frontier's."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._crawl = site_crawl_of(crawler)
        self._frontier = self._crawl.frontier
        self._output = self._crawl.callback_output
        self._due: deque[Request] = deque()  # has its place already, as a retry has
        self._plain: list[tuple[int, int, Request]] = []  # what a subclass yields by itself
        self._order = count()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def __len__(self) -> int:
        return self._frontier.queue.unfinished - len(self._frontier.places.taken) + len(self._plain) + len(self._due)

    def has_pending_requests(self) -> bool:
        frontier = self._frontier
        waiting = self._plain or (self._may_take() and frontier.places.ready_sites)
        return bool(self._due or (waiting and not frontier.at_max_pages))

    def enqueue_request(self, request: Request) -> bool:
        if offered := meta.offered_in(request):
            return self._frontier.add(offered, request)
        if queued := meta.queued_of(request):
            self._frontier.places.rest(queued)
        elif request.url.startswith(HTTP_PREFIXES):
            request = self._output.adopt(request, None)  # it may have been given to the engine directly
            if "retry_times" not in request.meta:
                heappush(self._plain, (-request.priority, next(self._order), request))
                return True
        self._due.append(request)
        return True

    def next_request(self) -> Request | None:
        frontier = self._frontier
        if self._is_full():
            return None
        if self._due:
            return self._due.popleft()
        if frontier.at_max_pages:
            return None
        if self._plain and len(self._crawler.engine.downloader.active) < frontier.places.busy:
            frontier.requested += 1
            return heappop(self._plain)[2]
        try:
            return frontier.take() if self._may_take() else None
        except StorageError as error:  # reading the queue back commits first
            self._crawl.fail(error)
            return None

    def _is_full(self) -> bool:
        """Tell whether the project's `CONCURRENT_REQUESTS` are under way. A request that only waits does not count."""
        most = self._crawl.most_requests
        return 0 < most <= len(self._crawler.engine.downloader.active) - len(self._crawl.waiting)

    def _may_take(self) -> bool:
        """Until `on_page` has had a page, URLs go one at a time, so that the first it gets is the start page."""
        return self._frontier.is_open and not (self._crawl.awaits_first_page and self._frontier.places.taken)
