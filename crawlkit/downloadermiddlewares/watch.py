"""Holding requests back while their host is in doubt or down, and telling the watch how each try ends."""

from time import monotonic

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from crawlkit.engine import meta
from crawlkit.engine.site_crawl import SiteComponent
from crawlkit.frontier.watch.driver import HostIsDownError
from crawlkit.frontier.watch.responses import attempt_of, outcome_of_a_try
from crawlkit.urls import HTTP_PREFIXES
from crawlkit.urls.outcomes import Fault, Meaning, meaning_of


class WatchMiddleware(SiteComponent):
    """It is nearer the downloader than `RetryMiddleware`, so that it sees every try."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._watch = self._crawl.watch

    async def process_request(self, request: Request) -> None:
        # What has no callback passes: probes, robots.txt, the steps of signing in, and what a browser loads.
        if request.callback is not NO_CALLBACK and request.url.startswith(HTTP_PREFIXES):
            await self._watch.admit(request)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        return await self.process_exception(request, response) or response

    async def process_exception(self, request: Request, exception: Response | Exception) -> Request | None:
        was_admitted = self._watch.note_end(request)
        if isinstance(exception, HostIsDownError):
            return request.copy()  # it comes round again, to wait
        is_robots_file = meta.ROBOTS_FILE in request.meta
        if not (was_admitted or is_robots_file) or request.meta.get(meta.ACCEPTED):
            return None
        request.meta[meta.ARRIVED] = monotonic()
        outcome = outcome_of_a_try(exception)
        if isinstance(exception, IgnoreRequest) or outcome.fault in (Fault.GIVEN_UP, Fault.PRIVATE):
            return None  # nothing was sent
        if was_admitted and not meta.queued_of(request) and request.method == "GET":
            was_away = await self._watch.was_away(attempt_of(request, outcome))
            return request.replace(dont_filter=True) if was_away else None
        if meaning_of(outcome.status, outcome.fault) in (Meaning.GOOD, Meaning.DEAD):
            return None
        failure = attempt_of(request, outcome)
        if is_robots_file:
            return request.copy() if await self._watch.robots_was_away(failure) else None
        self._watch.tried(failure)
        return None
