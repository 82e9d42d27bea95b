"""The spider that maps a site."""

import inspect
import logging
from collections.abc import AsyncIterator, Sequence
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy.spiders import CrawlSpider, Rule
from twisted.python.failure import Failure

from crawlkit import urls
from crawlkit.addon import SiteAddon
from crawlkit.engine import meta
from crawlkit.engine.crawl import existing_crawl
from crawlkit.engine.planning import plan_site_spider
from crawlkit.engine.reading import outcome_of
from crawlkit.engine.site_crawl import SiteCrawl
from crawlkit.engine.stock_settings import require_scrapy
from crawlkit.items import PageItem
from crawlkit.linkextractors.rule import SiteLinks
from crawlkit.options import Options
from crawlkit.options.fields import ACCEPTED
from crawlkit.spiders import unused_parse
from crawlkit.spiders.callbacks import Callbacks
from crawlkit.store.queued_url import QueuedUrl
from crawlkit.workers.shared import NoCrawlToLeadError, is_for_worker, require_redis


class SiteSpider(CrawlSpider):
    """Takes every option as an argument. A subclass's rules and callbacks work as in any `CrawlSpider`."""

    name = "site"
    rules: Sequence[Rule] = (Rule(SiteLinks(), follow=True),)

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        settings.setdefault_in_component_priority_dict("ADDONS", SiteAddon, SiteAddon.PRIORITY)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        own = {name: kwargs.pop(name) for name in list(kwargs) if cls._takes(name)}
        spider = super().from_crawler(crawler, *args, **own)
        spider._set_up(kwargs)
        return spider

    @property
    def options(self) -> Options:
        """The crawl's options, as attributes."""
        return self._crawl.options

    @property
    def exit_code(self) -> int:
        """Once the crawl has ended, the code that `crawlkit crawl` would exit with."""
        return self._crawl.exit_code if self._crawl.plan.is_crawl else 0

    async def start(self) -> AsyncIterator[Any]:
        """Yield the start URLs' requests. None of the crawl's is sent until this has ended."""
        for request in self._callbacks.start_requests():
            yield request

    async def parse(self, response: Response, **kwargs: Any) -> AsyncIterator[Any]:
        """Yield a page's row, and a request for each of its links. Only `scrapy parse` calls this."""
        assert response.request
        url = urls.identity(response.url) or response.url
        outcome = outcome_of(response.request, response)
        document = await self._crawl.reader.read(response, url)
        page = PageItem(QueuedUrl(url), outcome, document, extracted=tuple(self.options.extract))
        yield dict(page)
        for target in page.batch.targets():
            yield Request(target, self.parse)

    @classmethod
    def _takes(cls, name: str) -> bool:
        """Tell whether an argument is scrapyd's or a subclass's own, rather than an option."""
        declared = hasattr(cls, name) and not hasattr(SiteSpider, name) and name not in ACCEPTED
        return name.startswith("_") or declared or name in list(inspect.signature(cls.__init__).parameters)[1:]

    def _set_up(self, arguments: dict[str, Any]) -> None:
        """Make the crawl. Whatever can show an option to be wrong comes here, before the folder is touched."""
        crawler = self.crawler
        require_scrapy()
        if not crawler.settings.frozen:  # a subclass may have set ADDONS after `update_settings`
            SiteSpider.update_settings(crawler.settings)
        crawl = existing_crawl(crawler)  # under `scrapy shell`
        if not isinstance(crawl, SiteCrawl):
            crawl = SiteCrawl(crawler, plan_site_spider(crawler, self, arguments))
        self._crawl = crawl
        if crawl.plan.is_crawl and is_for_worker(crawl.options):
            require_redis()
            raise NoCrawlToLeadError(crawl.options)
        self._callbacks = Callbacks(self, crawl, self._on_response, self._on_failure)
        if crawl.plan.is_crawl and unused_parse.has_unused_parse(self, SiteSpider):
            crawler.signals.connect(self._warn_of_unused_parse, signals.spider_opened)

    def _warn_of_unused_parse(self) -> None:
        message = f"{type(self).__name__}.{unused_parse.WARNING}"
        self._crawl.notices.add(message)
        if self.options.quiet:  # which hides the notice
            logging.getLogger("crawlkit").warning(message)

    # Scrapy can store a request only if its callback and errback are methods of the spider.

    @meta.takes_entries
    def _on_response(self, response: Response, **cb_kwargs: Any) -> AsyncIterator[Any]:
        return self._callbacks.on_response(response)

    def _on_failure(self, failure: Failure) -> AsyncIterator[Any]:
        return self._callbacks.on_failure(failure)
