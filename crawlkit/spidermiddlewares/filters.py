"""Filtering links: traps, `nofollow`, the `filters` rules and a user's own filters."""

from scrapy.crawler import Crawler

from crawlkit.core.verdicts import Filters
from crawlkit.downloadermiddlewares import RobotsMiddleware
from crawlkit.hooks.loading import load_extensions
from crawlkit.items import LinkBatch
from crawlkit.spidermiddlewares.base import VerdictMiddleware


class FilterGroupMiddleware(VerdictMiddleware):
    """Rejects a URL unless one of the links to it passes every filter."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        users_filters = load_extensions(crawler, self._crawl.options, "link_filters")
        self._filters = Filters(self._crawl, self._robots_allow, users_filters)

    async def judge(self, batch: LinkBatch) -> None:
        await self._filters.judge(batch)

    async def _robots_allow(self, url: str) -> bool:
        is_obeyed = self._crawler.get_downloader_middleware(RobotsMiddleware)
        return not is_obeyed or await self._crawl.robots_files.allow(url)
