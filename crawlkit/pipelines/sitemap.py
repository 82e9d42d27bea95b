"""The pipeline of the sitemap."""

from typing import Any

from scrapy import Spider, signals
from scrapy.crawler import Crawler

from crawlkit.core.outputs import write_sitemap
from crawlkit.pipelines.base import OutputPipeline, url_of


class SitemapPipeline(OutputPipeline):
    """Writes sitemap.xml. A URL whose item is dropped before it gets here stays out."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler, write_sitemap)
        crawler.signals.connect(self._dropped, signals.item_dropped)

    async def process_item(self, item: Any, spider: Spider | None = None) -> Any:
        await super().process_item(item)
        self._choose(item, wanted=True)
        return item

    def _dropped(self, item: Any) -> None:
        self._choose(item, wanted=False)

    def _choose(self, item: Any, wanted: bool) -> None:
        if self._crawl.is_open and (url := url_of(item)):
            self._crawl.writer.choose(url, wanted)
