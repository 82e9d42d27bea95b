"""Filtering links: traps, `nofollow`, the `filters` rules and a user's own filters."""

from scrapy.crawler import Crawler

from crawlkit import urls
from crawlkit.downloadermiddlewares import RobotsMiddleware
from crawlkit.hooks.loading import load_extensions
from crawlkit.items import LinkBatch
from crawlkit.linkfilters import FilterGroup, LinkFilter, RulesFilter
from crawlkit.spidermiddlewares.base import VerdictMiddleware
from crawlkit.traps.limits import trap_in
from crawlkit.urls.link import Link
from crawlkit.urls.outcomes import Reason
from crawlkit.urls.rules import UrlRules


def nofollow(link: Link, source: str) -> bool:
    return not link.nofollow


class FilterGroupMiddleware(VerdictMiddleware):
    """Rejects a URL unless one of the links to it passes every filter."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        options = self._options = self._crawl.options
        self._rules = UrlRules(options.filters)
        members: list[LinkFilter] = [RulesFilter(options.filters)] if options.filters else []
        members += [nofollow] if options.nofollow else []
        members += load_extensions(crawler, options, "link_filters")
        self._group = FilterGroup(*members) if members else None

    async def _judge(self, batch: LinkBatch) -> None:
        if batch.exempt:
            return
        group = self._group
        for url, links in batch.links_by_url().items() if group and batch.undecided else ():
            assert group
            if reason := await _rejection(group, links, batch.source):
                batch.reject(url, reason)
        for url in [url for url in batch.undecided if trap_in(url)]:
            batch.reject(url, Reason.TRAP)
        if self._options.filters:
            for url in [url for url in batch.undecided if self._rules.skips(url)]:
                batch.reject(url, Reason.LISTED if batch.plain_request else await self._reason_to_skip(url))

    async def _reason_to_skip(self, url: str) -> str:
        """A `skip` rule lists only what is in scope and allowed by robots.txt."""
        if url not in self._crawl.scope:
            return Reason.FILTER
        if self._crawler.get_downloader_middleware(RobotsMiddleware):
            file = await self._crawl.robots_files.of(urls.origin(url))
            return Reason.LISTED if file.allows(url) else Reason.ROBOTS
        return Reason.LISTED


async def _rejection(group: FilterGroup, links: list[Link], source: str) -> str | None:
    first = None
    for link in links:
        reason = await group.rejection(link, source)
        if reason is None:
            return None
        first = first or reason
    return first
