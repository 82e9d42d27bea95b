"""From the links that have passed their verdicts to requests."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from scrapy import Request
from scrapy.http import Response

from crawlkit.engine import meta
from crawlkit.engine.site_crawl import SiteComponent
from crawlkit.engine.stopping import StoppedError
from crawlkit.items import LinkBatch, PageItem
from crawlkit.store.queued_url import QueuedUrl


class FollowMiddleware(SiteComponent):
    """Yields a `Request` for each new URL of a page, and then the page. The middlewares after it see both."""

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in result:
            batch = output.batch if isinstance(output, PageItem) else output
            if isinstance(batch, LinkBatch):
                try:
                    async for request in self._requests_for(batch, response.meta.get(meta.QUEUED)):
                        yield request
                except StoppedError:
                    return
                if output is not batch and output.is_item:
                    yield output
            elif not isinstance(output, Request) or self._is_within_depth(output, response):
                yield output

    async def _requests_for(self, batch: LinkBatch, parent: QueuedUrl | None) -> AsyncIterator[Request]:
        """Yield a request for each new URL.

        Raises `StoppedError` if the crawl stops in the middle of a large batch. Its page then stays in the queue.
        """
        frontier, requests = self._crawl.frontier, self._crawl.requests
        for step, entries in enumerate(frontier.follow(batch, parent)):
            if step:
                await asyncio.sleep(0)
                if self._crawl.stopper.reason:
                    frontier.pages.pop(parent.id if parent else 0, None)
                    raise StoppedError
            for queued in entries:
                yield requests.new(queued, batch.requests.get(queued.url))
        if batch.visit and batch.requests:
            requests.held |= {url: batch.requests[url] for url in batch.visit.held if url in batch.requests}

    def _is_within_depth(self, request: Request, response: Response) -> bool:
        """Count the depth of a subclass's own request. `DepthMiddleware` would take every redirect for a level."""
        if meta.offered_in(request):
            return True
        depth = 0 if request.meta.pop("depth_reset", None) else response.meta.get("depth", 0) + 1
        request.meta["depth"] = depth
        return not 0 < self._crawler.settings.getint("DEPTH_LIMIT") < depth
