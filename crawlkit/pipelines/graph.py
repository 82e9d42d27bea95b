"""The pipeline of the link graph."""

from scrapy.crawler import Crawler

from crawlkit.core.outputs import write_graph
from crawlkit.pipelines.base import OutputPipeline


class GraphPipeline(OutputPipeline):
    """Writes graph.json. It tells what was requested, whatever becomes of the items."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler, write_graph)
