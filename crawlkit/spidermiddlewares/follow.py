"""From the links that have passed their verdicts to requests."""

from collections.abc import AsyncIterator
from functools import cached_property
from typing import Any

from scrapy import Request
from scrapy.http import Response

from crawlkit.engine import meta
from crawlkit.engine.site_crawl import SiteComponent
from crawlkit.engine.stopping import StoppedError
from crawlkit.frontier.frontier import Frontier
from crawlkit.items import LinkBatch, PageItem


class FollowMiddleware(SiteComponent):
    """Yields a `Request` for each new URL of a page, and then the page. The middlewares after it see both."""

    @cached_property
    def _frontier(self) -> Frontier:
        return self._crawl.frontier

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in result:
            batch = output.batch if isinstance(output, PageItem) else output
            if isinstance(batch, LinkBatch):
                try:
                    async for request in self._frontier.follow(batch, response.meta.get(meta.QUEUED)):
                        yield request
                except StoppedError:
                    return
                if output is not batch and output.is_item:
                    yield output
            elif not isinstance(output, Request) or self._is_within_depth(output, response):
                yield output

    def _is_within_depth(self, request: Request, response: Response) -> bool:
        """For a subclass's own requests. Scrapy's `DepthMiddleware` would take every redirect for a level."""
        if meta.offered_in(request):
            return True
        depth = 0 if request.meta.pop("depth_reset", None) else response.meta.get("depth", 0) + 1
        request.meta["depth"] = depth
        return not 0 < self._crawler.settings.getint("DEPTH_LIMIT") < depth
