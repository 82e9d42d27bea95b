"""What the three pipelines have in common."""

from typing import Any

from itemadapter import ItemAdapter
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from crawlkit import urls
from crawlkit.core.outputs import OutputWriter
from crawlkit.engine.crawl import Component
from crawlkit.items import PageItem
from crawlkit.pipelines.plain_requests import PlainRequests


class OutputPipeline(Component):
    """Lets items pass, and writes one output from crawl.db when the crawl has ended.

    That is not in `close_spider`, which comes before the reason for the end is known, and so before the checks.
    """

    def __init__(self, crawler: Crawler, writer: OutputWriter) -> None:
        super().__init__(crawler)
        crawl = self._crawl
        if not crawl.plan.is_crawl:
            raise NotConfigured
        is_first = not crawl.writers  # of the three, which all get the same items
        crawl.writers.add(writer)
        self._plain = PlainRequests(crawl) if is_first and not crawl.plan.is_site else None

    async def process_item(self, item: Any, spider: Spider | None = None) -> Any:
        if self._plain:
            self._plain.add_item(url_of(item), _field(item, "status"))
        return item


def url_of(item: Any) -> str | None:
    """Return the URL of an item of any type, in normal form."""
    return item.queued.url if isinstance(item, PageItem) else urls.identity(str(_field(item, "url") or ""))


def _field(item: Any, name: str) -> Any:
    return ItemAdapter(item).get(name) if ItemAdapter.is_item(item) else getattr(item, name, None)
