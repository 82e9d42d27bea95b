"""Storing each page in crawl.db, before a user's pipeline can change or drop it."""

from typing import Any

from scrapy.crawler import Crawler

from crawlkit.core.outputs import write_findings
from crawlkit.engine.site_crawl import SiteComponent
from crawlkit.items import PageItem


class StorePipeline(SiteComponent):
    """Stores a page. It leaves the queue only when every pipeline is done with it, so a resume loses no item."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._frontier = self._crawl.frontier
        self._crawl.writers.add(write_findings)

    async def process_item(self, item: Any) -> Any:
        if isinstance(item, PageItem):
            self._frontier.store(item)
        return item
