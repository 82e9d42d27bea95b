"""What the three verdict middlewares have in common: a plain `Request` is judged as a batch of one link."""

from collections.abc import AsyncIterator
from typing import Any

from scrapy import Request, Spider
from scrapy.http import Response

from crawlkit import urls
from crawlkit.core.notices import logger
from crawlkit.engine import meta
from crawlkit.engine.crawl import Component
from crawlkit.items import LinkBatch, PageItem
from crawlkit.urls.link import Link


class VerdictMiddleware(Component):
    """Has `judge` look at the links of each page, at the entries of each sitemap, and at each plain request."""

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any], spider: Spider | None = None
    ) -> AsyncIterator[Any]:
        async for output in result:
            if isinstance(output, PageItem):
                await self.judge(output.batch)
            elif isinstance(output, LinkBatch):
                await self.judge(output)
            elif isinstance(output, Request) and not output.dont_filter and await self._rejects(output, response):
                continue
            yield output

    async def judge(self, batch: LinkBatch) -> None:
        """Take out of `batch.undecided` what must not be requested."""
        raise NotImplementedError

    async def _rejects(self, request: Request, response: Response) -> bool:
        url = urls.identity(request.url)
        if url is None or meta.offered_in(request):
            return False  # another scheme, which the project has its own handler for, or a link that has passed
        link = Link(url, request.meta.get("link_text", ""), written=request.url)
        batch = LinkBatch(urls.identity(response.url) or response.url, [link])
        batch.plain_request = request
        batch.may_leave = bool(request.meta.get("allow_offsite"))
        await self.judge(batch)
        if reason := batch.verdicts.get(url):
            self._crawler.stats.inc_value(f"crawlkit/rejected/{reason}")
            logger.debug("Rejected %s: %s", request, reason)
        return bool(reason)
