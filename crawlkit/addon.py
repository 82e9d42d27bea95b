"""One line for another Scrapy project: `ADDONS = {"crawlkit.Addon": 500}`."""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.retry import RetryMiddleware as StockRetry
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware as StockRobots
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from crawlkit.crawling.shared import require_asyncio, session_of
from crawlkit.downloadermiddlewares import DelayMiddleware, RetryMiddleware, RobotsMiddleware
from crawlkit.pipelines import GraphPipeline, SitemapPipeline, SummaryPipeline
from crawlkit.spidermiddlewares import FilterGroupMiddleware, RelativityMiddleware, UniquenessMiddleware

_SUPERSEDES: dict[type, type] = {RobotsMiddleware: StockRobots, RetryMiddleware: StockRetry}
# Uniqueness comes last, so that a request which a filter drops does not count as seen.
_SPIDER_MIDDLEWARES = {RelativityMiddleware: 520, FilterGroupMiddleware: 510, UniquenessMiddleware: 500}
_PIPELINES = {GraphPipeline: 900, SitemapPipeline: 910, SummaryPipeline: 920}


class Addon:
    """Enables the six middlewares, and the pipelines if `CRAWLKIT_OUT` is set. The project's choices stand."""

    def __init__(self, crawler: Crawler | None = None) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def update_settings(self, settings: BaseSettings) -> None:
        if self._crawler and session_of(self._crawler):
            return  # a SiteSpider brings them all
        if self._crawler:
            require_asyncio(settings)
        for ours, stock in _SUPERSEDES.items():
            _supersede(settings, stock, ours)
        settings.setdefault_in_component_priority_dict("DOWNLOADER_MIDDLEWARES", DelayMiddleware, 950)
        for middleware, priority in _SPIDER_MIDDLEWARES.items():
            settings.setdefault_in_component_priority_dict("SPIDER_MIDDLEWARES", middleware, priority)
        for pipeline, priority in _PIPELINES.items() if settings.get("CRAWLKIT_OUT") else ():
            settings.setdefault_in_component_priority_dict("ITEM_PIPELINES", pipeline, priority)
        if settings.get("CRAWLKIT_CONCURRENCY"):
            settings.set("CONCURRENT_REQUESTS_PER_DOMAIN", settings.getint("CRAWLKIT_CONCURRENCY"), "addon")
        # Scrapy's fingerprint takes `?a=1&b=2` and `?b=2&a=1` for one resource.
        settings.set("DUPEFILTER_CLASS", "crawlkit.spidermiddlewares.dupefilter.DupeFilter", "addon")


def _supersede(settings: BaseSettings, stock: type, ours: type) -> None:
    """Take the stock middleware's place. If the project has switched that off, it has its own plans."""
    name = "DOWNLOADER_MIDDLEWARES"
    own: dict[Any, int | None] = {load_object(key): place for key, place in settings.getdict(name).items()}
    place = own.get(stock, settings[f"{name}_BASE"].get(f"{stock.__module__}.{stock.__name__}"))
    if place is not None and own.get(ours, place) is not None:
        settings.set_in_component_priority_dict(name, stock, None)
        settings.setdefault_in_component_priority_dict(name, ours, place)
