"""Telling `Health` how each try ends, and holding requests back while their host is away."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlkit.frontier.health import Health
from crawlkit.services import meta
from crawlkit.services.registry import Component, shared


class HealthMiddleware(Component):
    """It is nearer the downloader than `RetryMiddleware`, so that it sees every try."""

    def __init__(self, crawler: Crawler) -> None:
        self._health = shared(crawler, Health)

    async def process_request(self, request: Request) -> None:
        if _is_the_crawls(request):
            await self._health.admit(request)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        return await self.process_exception(request, response) or response

    async def process_exception(self, request: Request, exception: Response | Exception) -> Request | None:
        if not _is_the_crawls(request):
            return None
        self._health.note(request, exception)
        if meta.ROBOTS_FILE in request.meta and await self._health.robots_was_away(request, exception):
            return request.copy()
        return None


def _is_the_crawls(request: Request) -> bool:
    return meta.ROBOTS_FILE in request.meta or meta.PROBE in request.meta or meta.queued_of(request) is not None
