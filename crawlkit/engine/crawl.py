"""A `Crawl` that Scrapy's engine drives, and how a component gets it."""

from __future__ import annotations

import logging
from functools import cached_property
from typing import TYPE_CHECKING, Self
from weakref import WeakKeyDictionary, ref

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http.request import NO_CALLBACK
from scrapy.settings import BaseSettings
from scrapy.utils.defer import maybe_deferred_to_future

from crawlkit.core.crawl import Crawl
from crawlkit.core.notices import Notices
from crawlkit.core.plan import Plan
from crawlkit.core.scope import CrawlScope
from crawlkit.engine import meta
from crawlkit.engine.planning import plan_any_spider
from crawlkit.engine.stopping import EngineStopper
from crawlkit.engine.waiting import Waiting
from crawlkit.frontier.pacing import Pacing

if TYPE_CHECKING:
    from crawlkit.downloadhandlers.messages import FetchResponse
    from crawlkit.frontier.robots_files import RobotsFiles
    from crawlkit.terminal.console import Console

# A crawl holds its crawler, so only the components may hold the crawl, or neither would ever be freed.
_crawls: WeakKeyDictionary[Crawler, ref[EngineCrawl]] = WeakKeyDictionary()
_plans: WeakKeyDictionary[Crawler, Plan] = WeakKeyDictionary()


class EngineCrawl(Crawl):
    """Adds what the middlewares share with any spider: each server's pace and robots.txt, and the waits."""

    stopper: EngineStopper

    def __init__(self, crawler: Crawler, plan: Plan) -> None:
        notices = Notices(console_for(crawler.settings, plan.options.quiet) if plan.is_site else None)
        notices.given.update(plan.hand_over.notices)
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
        from crawlkit.frontier.robots_files import RobotsFiles

        return RobotsFiles(self, self._download_robots_file)

    async def _download_robots_file(self, url: str) -> FetchResponse:
        from crawlkit.downloadhandlers.messages import FetchResponse

        flags = ("dont_obey_robotstxt", "dont_redirect", "allow_offsite", "verbatim_url", meta.ROBOTS_FILE)
        request = Request(url, NO_CALLBACK, meta=dict.fromkeys(flags, True), dont_filter=True)
        self.crawler.stats.inc_value("crawlkit/robots/requests")
        engine = self.crawler.engine
        if hasattr(engine, "download_async"):
            response = await engine.download_async(request)
        else:  # Scrapy 2.13
            response = await maybe_deferred_to_future(engine.download(request))
        return FetchResponse(response.status, dict(response.headers), response.body)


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


def console_for(settings: BaseSettings, quiet: bool = False) -> Console:
    """Return a console that follows Scrapy's settings for logs and feeds."""
    from crawlkit.terminal.console import Console

    return Console(
        quiet,
        silent=settings.getbool("_CRAWLKIT_EMBEDDED"),
        verbose=settings.get("LOG_LEVEL") in ("DEBUG", logging.DEBUG),
        log_file=settings.get("LOG_FILE"),
        results_to_stderr=any(str(uri) in ("-", "stdout:") for uri in settings.getdict("FEEDS")),
    )
