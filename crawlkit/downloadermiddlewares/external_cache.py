"""Answering for other sites from `external_cache`."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from crawlkit.engine import meta
from crawlkit.engine.site_crawl import SiteComponent
from crawlkit.store.queued_url import Role


class ExternalCacheMiddleware(SiteComponent):
    """It comes before robots.txt and the delay, so a host whose links are all cached is not contacted."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._answers = self._crawl.cached_answers
        if not self._answers:
            raise NotConfigured

    async def process_request(self, request: Request) -> Response | None:
        queued = meta.queued_of(request)
        # A start URL's redirects, and a second request, are made to learn how things stand now.
        if not queued or queued.internal or queued.role != Role.PAGE or queued.start or queued.again:
            return None
        if not (answer := self._answers.get(queued.url)):
            return None
        request.meta[meta.CACHED] = True
        headers = {"Content-Type": answer.content_type, "Location": answer.location}
        present = {name: value for name, value in headers.items() if value}
        return Response(request.url, answer.status, present, flags=["cached"], request=request)
