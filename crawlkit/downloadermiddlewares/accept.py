"""Keeping an answer that `accept` takes as good from being retried."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from crawlkit.links.accept import AcceptRules
from crawlkit.services import meta
from crawlkit.services.plan import plan_of
from crawlkit.services.registry import Component


class AcceptMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        self._rules = AcceptRules(plan_of(crawler).options.accept)
        if not self._rules:
            raise NotConfigured

    async def process_response(self, request: Request, response: Response) -> Response:
        queued = meta.queued_of(request)
        hops = [*(queued.chain or ()), queued.url] if queued else []
        if any(self._rules.accepts(url, response.status) for url in hops):
            request.meta["dont_retry"] = True
        return response
