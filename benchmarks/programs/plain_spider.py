"""The CrawlSpider of Scrapy's documentation. It follows every link on the site and keeps nothing.

scrapy runspider plain_spider.py -a url=URL
"""

from typing import Any
from urllib.parse import urlsplit

from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


class PlainSpider(CrawlSpider):
    name = "plain"
    rules = (Rule(LinkExtractor(), follow=True),)

    def __init__(self, url: str, **arguments: Any) -> None:
        super().__init__(start_urls=[url], allowed_domains=[urlsplit(url).hostname], **arguments)
