"""Keeping a crawl on its site."""

from collections.abc import AsyncIterator
from typing import Any

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.spiders import CrawlSpider

from crawlkit import urls
from crawlkit.core.notices import logger
from crawlkit.core.verdicts import reject_external
from crawlkit.items import LinkBatch
from crawlkit.spidermiddlewares.base import VerdictMiddleware

BY_ADDON = "_CRAWLKIT_ADDON"  # a setting: the add-on is on, so the user has not asked for this middleware by name


class RelativityMiddleware(VerdictMiddleware):
    """Rejects what is out of scope: outside `allowed_domains`, or else outside the start URLs' sites.

    If the user has chosen neither a scope nor this middleware, a request that a callback makes itself may go anywhere.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._scope = self._crawl.scope
        self._knows_starts = self._crawl.plan.is_site
        self._came_unasked = self._knows_starts or crawler.settings.getbool(BY_ADDON)
        self._tell = self._crawl.notices.add if self._knows_starts else logger.info
        self._turned_away: set[str] = set()

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in start:
            if isinstance(output, Request) and not self._knows_starts and (url := urls.identity(output.url)):
                self._scope.add_start(url)
            yield output

    def process_spider_input(self, response: Response, spider: Spider | None = None) -> None:
        """Take into the scope the end of a start URL's redirects, where Scrapy has followed them."""
        if not self._knows_starts and (hops := response.meta.get("redirect_urls")):
            start = urls.identity(hops[0])
            end = urls.identity(response.url)
            if start and end and start in self._scope.starts:
                self._scope.move(start, end)

    async def _rejects(self, request: Request, response: Response) -> bool:
        if self._came_unasked and not self._scope.is_chosen and not self._is_from_a_rule(request, response):
            return False
        if not await super()._rejects(request, response):
            return False
        site = urls.site(urls.identity(request.url) or request.url)
        if site not in self._turned_away:
            self._turned_away.add(site)
            self._tell(f"dropped a request to {site} as out of scope; the meta key allow_offsite lets one through")
        return True

    def _is_from_a_rule(self, request: Request, response: Response) -> bool:
        """Tell whether a `Rule` made a request. It marks those in `meta`, but a callback may pass the marks on."""
        if not isinstance(self._crawler.spider, CrawlSpider) or not {"rule", "link_text"} <= request.meta.keys():
            return False
        has_new_marks = any(request.meta[key] != response.meta.get(key) for key in ("rule", "link_text"))
        has_rules_errback = getattr(request.errback, "__func__", None) in vars(CrawlSpider).values()
        return has_new_marks or (request.errback is not None and has_rules_errback)

    async def judge(self, batch: LinkBatch) -> None:
        reject_external(batch, self._scope)
