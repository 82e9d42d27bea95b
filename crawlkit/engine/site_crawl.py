"""The crawl of a `SiteSpider`, with every part that its components share."""

from functools import cached_property
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler

from crawlkit.auth.session import Session
from crawlkit.core.plan import Plan
from crawlkit.downloadhandlers.fetcher import Fetcher
from crawlkit.engine.callback_output import CallbackOutput
from crawlkit.engine.crawl import EngineCrawl, existing_crawl
from crawlkit.engine.own_requests import OwnRequests
from crawlkit.engine.packing import Packer
from crawlkit.engine.planning import plan_site_spider
from crawlkit.engine.reading import ResponseReader
from crawlkit.engine.requests import Requests
from crawlkit.engine.scrapy_log import mask_scrapy_log
from crawlkit.frontier.frontier import Frontier
from crawlkit.frontier.watch.watch import Watch
from crawlkit.hooks.loading import load_extensions


class SiteCrawl(EngineCrawl):
    """Adds the frontier, the watch over each host and the session. Each part is made when it is first needed."""

    requests: Requests  # set by the spider, whose callbacks they name

    def __init__(self, crawler: Crawler, plan: Plan) -> None:
        super().__init__(crawler, plan)
        self.has_started = False  # nothing is sent before the spider's `start` has had its say
        self.most_requests = 0  # the project's own `CONCURRENT_REQUESTS`, which the scheduler keeps to
        crawler.signals.connect(mask_scrapy_log, signals.spider_opened)  # the log's handler is in place by then

    @cached_property
    def reader(self) -> ResponseReader:
        extractors = load_extensions(self.crawler, self.options, "link_extractors")
        transformers = load_extensions(self.crawler, self.options, "link_transformers")
        return ResponseReader(self.options, extractors, transformers)

    @cached_property
    def fetcher(self) -> Fetcher:
        fetcher = Fetcher(self.options, list(self.plan.starts))
        self.stopper.cleanups.callback(fetcher.close)
        return fetcher

    @cached_property
    def frontier(self) -> Frontier:
        if not self.input.is_live and self.options.depends_on_order:
            return Frontier(self, 1)
        # Twice the lanes, so that the next request is at hand when a lane comes free.
        slots = 2 * self.pacing.most_lanes if self.pacing.is_kept else self.options.concurrency
        return Frontier(self, slots)

    @cached_property
    def watch(self) -> Watch:
        return Watch(self)

    @cached_property
    def session(self) -> Session:
        return Session(self)

    @cached_property
    def packer(self) -> Packer:
        return Packer(self)

    @cached_property
    def own_requests(self) -> OwnRequests:
        return OwnRequests(self)

    @cached_property
    def callback_output(self) -> CallbackOutput:
        return CallbackOutput(self)


def site_crawl_of(crawler: Crawler) -> SiteCrawl:
    """Return the crawl that the spider has made. `scrapy shell` builds the components first, and has it made here."""
    crawl = existing_crawl(crawler)
    return crawl if isinstance(crawl, SiteCrawl) else SiteCrawl(crawler, plan_site_spider(crawler, None, {}))


class SiteComponent:
    """A component that only a `SiteSpider` brings along."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._crawl = site_crawl_of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)
