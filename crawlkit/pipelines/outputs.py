"""Each pipeline adds one output, which is written from crawl.db when the crawl ends."""

from typing import Any, ClassVar

from itemadapter import ItemAdapter
from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from crawlkit import urls
from crawlkit.core import ending as outputs
from crawlkit.engine.crawl import Component
from crawlkit.items import PageItem
from crawlkit.pipelines.plain_requests import PlainRequests


class _OutputPipeline(Component):
    _output: ClassVar[str]

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not self._crawl.plan.is_crawl:
            raise NotConfigured
        is_first = not self._crawl.outputs  # of the three, which all get the same items
        self._crawl.outputs.add(self._output)
        self._plain = PlainRequests(self._crawl) if is_first and not self._crawl.plan.is_site else None

    async def process_item(self, item: Any, spider: Spider | None = None) -> Any:
        if self._plain:
            self._plain.add_item(_url_of(item), _field(item, "status"))
        self._take(item)
        return item

    def _take(self, item: Any) -> None:
        """The graph and the summary tell what was requested, whatever becomes of the items."""


class GraphPipeline(_OutputPipeline):
    """Writes graph.json."""

    _output = outputs.GRAPH


class SitemapPipeline(_OutputPipeline):
    """Writes sitemap.xml. A URL whose item is dropped before it gets here stays out."""

    _output = outputs.SITEMAP

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self._dropped, signals.item_dropped)

    def _take(self, item: Any, wanted: bool = True) -> None:
        if self._crawl.is_open and (url := _url_of(item)):
            self._crawl.writer.choose(url, wanted)

    def _dropped(self, item: Any) -> None:
        self._take(item, wanted=False)


class SummaryPipeline(_OutputPipeline):
    """Writes summary.json."""

    _output = outputs.SUMMARY


def _url_of(item: Any) -> str | None:
    return item.queued.url if isinstance(item, PageItem) else urls.identity(str(_field(item, "url") or ""))


def _field(item: Any, name: str) -> Any:
    return ItemAdapter(item).get(name) if ItemAdapter.is_item(item) else getattr(item, name, None)
