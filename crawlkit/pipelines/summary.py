"""The pipeline of the summary."""

from scrapy.crawler import Crawler

from crawlkit.core.outputs import write_summary
from crawlkit.pipelines.base import OutputPipeline


class SummaryPipeline(OutputPipeline):
    """Writes summary.json. It tells what was requested, whatever becomes of the items."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler, write_summary)
