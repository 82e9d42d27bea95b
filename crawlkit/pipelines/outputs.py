"""Each pipeline asks for one output. It is written from crawl.db once the reason for the end is known."""

from typing import Any, ClassVar, Self

from scrapy.crawler import Crawler

from crawlkit.crawling.shared import session_of, shared
from crawlkit.exporters import outputs


class _OutputPipeline:
    _output: ClassVar[str]

    def __init__(self, crawler: Crawler) -> None:
        self._journal = None
        if session := session_of(crawler):  # which records every page by itself
            session.outputs.add(self._output)
        else:
            from crawlkit.pipelines.journal import Journal

            self._journal = shared(crawler, Journal)
            self._journal.outputs.add(self._output)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_item(self, item: Any) -> Any:
        if self._journal:
            self._journal.add_item(item, publish=self._output == outputs.SITEMAP)
        return item


class GraphPipeline(_OutputPipeline):
    """Writes graph.json."""

    _output = outputs.GRAPH


class SitemapPipeline(_OutputPipeline):
    """Writes sitemap.xml."""

    _output = outputs.SITEMAP


class SummaryPipeline(_OutputPipeline):
    """Writes summary.json."""

    _output = outputs.SUMMARY
