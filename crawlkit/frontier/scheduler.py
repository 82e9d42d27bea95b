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
        self._due: deque[Request] = deque()  # has its slot already, as a retry has
        self._own: list[tuple[int, int, Request]] = []  # a heap of what a subclass yields by itself
        self._order = count()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def __len__(self) -> int:
        return self._frontier.queue.unfinished - len(self._frontier.slots.taken) + len(self._own) + len(self._due)

    def has_pending_requests(self) -> bool:
        is_waiting = self._own or (self._may_take() and self._frontier.slots.ready_sites)
        return bool(self._due or (is_waiting and not self._frontier.at_max_pages))

    def enqueue_request(self, request: Request) -> bool:
        if offered := meta.offered_in(request):
            return self._crawl.requests.enqueue(offered, request)
        if queued := meta.queued_of(request):
            self._frontier.slots.rest(queued)
        elif request.url.startswith(HTTP_PREFIXES):
            request = self._output.adopt(request, None)  # it may have been given to the engine directly
            if "retry_times" not in request.meta:
                heappush(self._own, (-request.priority, next(self._order), request))
                return True
        self._due.append(request)
        return True

    def next_request(self) -> Request | None:
        frontier = self._frontier
        under_way = len(self._crawler.engine.downloader.active)
        if 0 < self._crawl.most_requests <= under_way - len(self._crawl.waiting):
            return None
        if self._due:
            return self._due.popleft()
        if frontier.at_max_pages:
            return None
        if self._own and under_way < frontier.slots.busy:
            frontier.requested += 1
            return heappop(self._own)[2]
        try:
            queued = frontier.take() if self._may_take() else None
        except StorageError as error:  # reading the queue back commits first
            self._crawl.fail(error)
            return None
        return self._crawl.requests.to_send(queued) if queued else None

    def _may_take(self) -> bool:
        """Tell whether the frontier's requests may go.

        Until `on_page` has had a page, URLs go one at a time, so that the first it gets is the start page.
        """
        return self._crawl.has_started and not (self._crawl.awaits_first_page and self._frontier.slots.taken)
