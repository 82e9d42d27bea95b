"""Keeping an answer that `accept` takes as good from being retried, or from slowing the crawl."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from crawlkit.engine import meta
from crawlkit.engine.site_crawl import SiteComponent
from crawlkit.urls.rules import AcceptRules


class AcceptMiddleware(SiteComponent):
    """It sees an answer before the middlewares for pace, health and retries do."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._rules = AcceptRules(self._crawl.options.accept)
        if not self._rules:
            raise NotConfigured

    async def process_response(self, request: Request, response: Response) -> Response:
        queued = meta.queued_of(request)
        hops = [*(queued.chain or ()), queued.url] if queued else []
        if any(self._rules.accepts(url, response.status) for url in hops):
            request.meta["dont_retry"] = True
            request.meta[meta.ACCEPTED] = b"Retry-After" not in response.headers  # a host that asks for rest gets it
        return response
