"""Keeping a crawl on its site."""

from collections.abc import AsyncIterator
from typing import Any

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlkit.items import LinkBatch
from crawlkit.links import urls
from crawlkit.links.link import EXEMPT
from crawlkit.outcomes import Reason
from crawlkit.services.plan import plan_of
from crawlkit.services.registry import shared
from crawlkit.services.scope import CrawlScope
from crawlkit.spidermiddlewares.base import VerdictMiddleware


class RelativityMiddleware(VerdictMiddleware):
    """Rejects what is out of scope: outside `allowed_domains`, or else outside the start URLs' sites."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._scope, self._knows_starts = shared(crawler, CrawlScope), plan_of(crawler).is_site

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in start:
            if isinstance(output, Request) and not self._knows_starts and (url := urls.identity(output.url)):
                self._scope.add_start(url)
            yield output

    def process_spider_input(self, response: Response, spider: Spider | None = None) -> None:
        """Where Scrapy has followed a start URL's redirects, their end joins the scope."""
        if not self._knows_starts and (hops := response.meta.get("redirect_urls")):
            start, end = urls.identity(hops[0]), urls.identity(response.url)
            if start and end and start in self._scope.starts:
                self._scope.move(start, end)

    async def _judge(self, batch: LinkBatch) -> None:
        batch.scoped = True
        if batch.undecided and not batch.exempt:
            scope = self._scope.current(urls.identity(batch.source) if batch.plain_request else None)
            checked = {link.url for link in batch.links if not link.flags & EXEMPT} if batch.may_leave else ()
            for url in [url for url in batch.undecided if url not in checked and url not in scope]:
                batch.reject(url, Reason.EXTERNAL)
