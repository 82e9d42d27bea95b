"""A SiteSpider with rules and items of its own. It still writes the graph and the reports."""

from pathlib import Path

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.spiders import Rule

from crawlkit.linkextractors import LinkExtractor
from crawlkit.spiders import SiteSpider


class Guides(SiteSpider):
    name = "guides"
    rules = [
        Rule(LinkExtractor(allow=r"/guides/\w+\.html"), callback="parse_guide"),
        Rule(LinkExtractor(allow="/guides/")),
    ]

    def parse_guide(self, response):
        yield {"plant": response.css("h1::text").get(), "url": response.url}


process = AsyncCrawlerProcess({"FEEDS": {"stdout:": {"format": "jsonl"}}, "LOG_LEVEL": "WARNING"})
process.crawl(Guides, folder=Path(__file__).parent / "site", quiet=True)
process.start()
