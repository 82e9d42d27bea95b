"""A `Crawl` that Scrapy's engine drives, and how a component gets it."""

from functools import cached_property
from typing import Self
from weakref import WeakKeyDictionary, ref

from scrapy import signals
from scrapy.crawler import Crawler

from crawlkit.core.crawl import Crawl
from crawlkit.core.notices import Notices
from crawlkit.core.plan import Plan
from crawlkit.core.scope import CrawlScope
from crawlkit.engine.planning import plan_any_spider
from crawlkit.engine.stopping import EngineStopper
from crawlkit.frontier.pacing import Pacing
from crawlkit.frontier.robots_files import RobotsFiles
from crawlkit.frontier.waiting import Waiting
from crawlkit.terminal.console import Console

# A crawl holds its crawler, so only the components may hold the crawl, or neither would ever be freed.
_crawls: WeakKeyDictionary[Crawler, ref["EngineCrawl"]] = WeakKeyDictionary()
_plans: WeakKeyDictionary[Crawler, Plan] = WeakKeyDictionary()


class EngineCrawl(Crawl):
    """Adds what the middlewares share with any spider: each server's pace and robots.txt, and the waits."""

    stopper: EngineStopper

    def __init__(self, crawler: Crawler, plan: Plan) -> None:
        notices = Notices(Console(crawler.settings, plan.options.quiet) if plan.is_site else None)
        scope = CrawlScope(plan, lambda: getattr(crawler.spider, "allowed_domains", None) or ())
        super().__init__(plan, notices, EngineStopper(crawler), scope)
        self.crawler = crawler
        # Pipelines close before the reason for the end is known, so the outputs wait for this signal.
        crawler.signals.connect(self.close if plan.is_crawl else notices.sum_up, signals.spider_closed)
        _crawls[crawler] = ref(self)

    @cached_property
    def waiting(self) -> Waiting:
        return Waiting(self.crawler, self.stopper, puts_back=not self.plan.is_site)

    @cached_property
    def pacing(self) -> Pacing:
        return Pacing(self.options, self.scope, self.crawler.settings.getdict("DOWNLOAD_SLOTS"))

    @cached_property
    def robots_files(self) -> RobotsFiles:
        return RobotsFiles(self.crawler, self.options.robots_agent, self.stopper, self.scope)


def existing_crawl(crawler: Crawler) -> EngineCrawl | None:
    reference = _crawls.get(crawler)
    return reference() if reference else None


def crawl_of(crawler: Crawler) -> EngineCrawl:
    """Return the crawler's crawl. A `SiteSpider` has made its own, and any other spider's comes from the settings."""
    if crawl := existing_crawl(crawler):
        return crawl
    if crawler not in _plans:
        _plans[crawler] = plan_any_spider(crawler)
    return EngineCrawl(crawler, _plans[crawler])


class Component:
    """A middleware or a pipeline that works with any spider."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._crawl = crawl_of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)
