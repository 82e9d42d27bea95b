"""The spiders of somebody else's project."""

import asyncio
from dataclasses import dataclass
from types import SimpleNamespace

import scrapy
from scrapy.linkextractors import LinkExtractor as StockExtractor
from scrapy.spiders import CrawlSpider, Rule

from crawlkit.linkextractors import LinkExtractor
from crawlkit.spiders import SiteSpider


@dataclass
class DataItem:
    url: str


class FieldItem(scrapy.Item):
    url = scrapy.Field()


ITEMS = {"dict": dict, "dataclass": DataItem, "item": FieldItem, "object": SimpleNamespace}


class Plain(scrapy.Spider):
    name = "plain"
    item = "dict"
    meta = {}  # for every request but the first
    dont_filter = False

    def __init__(self, url=None, **arguments):
        super().__init__(**arguments, **{"start_urls": [url]} if url else {})

    def parse(self, response):
        yield ITEMS[self.item](url=response.url)
        if isinstance(response, scrapy.http.HtmlResponse):
            for href in response.css("a::attr(href)").getall():
                yield response.follow(href, meta=self.meta, dont_filter=self.dont_filter)
            for form in response.css("form"):
                yield response.follow(form.attrib["action"], method="POST", body=form.attrib["name"])


class ClosesAt429(Plain):
    """Closes a moment after it is first refused, when the requests that are left have begun to wait."""

    name = "closes_at_429"

    async def start(self):
        self.crawler.signals.connect(self.downloaded, scrapy.signals.response_downloaded)
        async for request in super().start():
            yield request

    def downloaded(self, response):
        if response.status == 429:
            self.crawler.signals.disconnect(self.downloaded, scrapy.signals.response_downloaded)
            asyncio.get_running_loop().call_later(0.3, self.close_now)

    def close_now(self):
        engine = self.crawler.engine
        if hasattr(engine, "close_spider_async"):
            self.closing = asyncio.create_task(engine.close_spider_async(reason="refused"))
        else:
            engine.close_spider(self, "refused")


class Listing(scrapy.Spider):
    name = "listing"

    def parse(self, response):
        yield {"name": "no URL"}
        yield {"url": None}
        for href in response.css("a::attr(href)").getall():
            yield {"url": response.urljoin(href)}


class Rules(CrawlSpider):
    name = "rules"
    item = "dict"
    rules = [Rule(StockExtractor(unique=False), "parse_start_url", follow=True)]

    def parse_start_url(self, response):
        yield ITEMS[self.item](url=response.url)


class OurExtractor(Rules):
    name = "our_extractor"
    rules = [Rule(LinkExtractor(deny="/cart"), "parse_start_url", follow=True)]


class Api(CrawlSpider):
    name = "api"
    rules = [Rule(StockExtractor(), "parse_page", follow=True)]

    def __init__(self, url, **arguments):
        super().__init__(start_urls=[url], **arguments)

    def parse_page(self, response):
        for url in response.css("::attr(data-api)").getall():
            yield scrapy.Request(url, meta=response.meta)


class Shop(SiteSpider):
    name = "shop"
    currency = "EUR"
    rules = [
        Rule(LinkExtractor(allow="/item/"), "parse_item", cb_kwargs={"kind": "item"}, errback="failed"),
        Rule(StockExtractor(allow="/news/"), "parse_news", follow=True),
        Rule(LinkExtractor(allow="/list")),
    ]

    def parse_start_url(self, response):
        return [{"kind": "start", "url": response.url}]

    def parse_item(self, response, kind):
        yield {"kind": kind, "url": response.url, "name": response.css("h1::text").get(), "currency": self.currency}

    async def parse_news(self, response):
        yield {"kind": "news", "url": response.url, "text": response.meta["link_text"]}

    def failed(self, failure):
        yield {"kind": "failed", "url": failure.request.url}


class Processing(SiteSpider):
    name = "processing"
    rules = [Rule(LinkExtractor(), "parse_page", process_links="unprinted", process_request="signed")]

    def unprinted(self, links):
        for link in links:
            link.url = link.url.removesuffix("?print")
        return [link for link in links if "cart" not in link.url]

    def signed(self, request, response):
        if "secret" in request.url:
            return None
        request.meta["from"] = response.url
        return request.replace(headers={"X-Sign": "yes"}, cb_kwargs={"signed": True})

    def parse_page(self, response, signed):
        return {"url": response.url, "signed": signed, "from": response.meta["from"]}


class OwnRequests(SiteSpider):
    name = "own_requests"

    def __init__(self, query="", **arguments):
        super().__init__(**arguments)
        self.query = query

    def parse_start_url(self, response):
        for _ in range(2):
            yield response.follow("/api", self.parse_api, method="POST", body=self.query, meta=response.meta)
        yield response.follow("/moved", self.parse_api)
        yield response.follow("/missing", self.parse_api, errback=self.failed)

    def parse_api(self, response):
        yield {"url": response.url, **response.json()}

    def failed(self, failure):
        yield {"url": failure.request.url, "status": failure.value.response.status}


class Faulty(SiteSpider):
    name = "faulty"
    rules = [Rule(callback="parse_page", follow=True)]

    def parse_page(self, response):
        raise ValueError("no price")


class Bare(SiteSpider):
    name = "bare"
    custom_settings = {"CRAWLKIT_MAX_DEPTH": 1}


def no_b(link):
    return not link.url.endswith("/b")


class HeaderFingerprinter:
    """Takes requests from different pages for different requests."""

    def fingerprint(self, request):
        return request.url.encode() + request.headers.get("Referer", b"")
