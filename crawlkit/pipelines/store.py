"""Storing each page in crawl.db, before a user's pipeline can change or drop it."""

from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler

from crawlkit.exporters.outputs import CHECKS
from crawlkit.frontier.frontier import Frontier
from crawlkit.items import PageItem
from crawlkit.services import meta
from crawlkit.services.record import Record
from crawlkit.services.registry import Component, shared


class StorePipeline(Component):
    """A page leaves the queue only when every pipeline is done with it, so a resumed crawl loses no item."""

    def __init__(self, crawler: Crawler) -> None:
        self._frontier = shared(crawler, Frontier)
        shared(crawler, Record).outputs.add(CHECKS)
        for signal in (signals.item_scraped, signals.item_dropped, signals.item_error):
            crawler.signals.connect(self._item_ended, signal)

    async def process_item(self, item: Any) -> Any:
        if isinstance(item, PageItem):
            await self._frontier.store(item)
        return item

    async def _item_ended(self, response: Any) -> None:
        """`response` is a `Failure` for an errback's item, and None for one from `start`."""
        if response is not None and (queued := meta.queued_of(response.request)):
            await self._frontier.complete(queued)
