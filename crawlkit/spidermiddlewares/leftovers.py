"""Keeping the record whole where a page never gets to the pipelines."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from scrapy.http import Response

from crawlkit.frontier.frontier import Frontier
from crawlkit.items import PageItem
from crawlkit.services import meta
from crawlkit.services.record import Record
from crawlkit.services.registry import Component, shared


class LeftoversMiddleware(Component):
    """The last of all. A middleware may have dropped the page, and a subclass with callbacks has no page items."""

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        passed = False
        try:
            async for output in result:
                passed = passed or isinstance(output, PageItem)
                yield output
        except Exception:
            await self._complete(response, passed)
            raise
        await self._complete(response, passed)

    async def _complete(self, response: Response, passed: bool) -> None:
        if not passed and response.request and (queued := meta.queued_of(response.request)):
            await asyncio.sleep(0)  # for the engine to schedule the last of the page's requests
            frontier = shared(self._crawler, Frontier)
            if (page := frontier.pages.get(queued.id)) and page.is_item:
                shared(self._crawler, Record).writer.choose(queued.url, wanted=False)
            await frontier.complete(queued)
