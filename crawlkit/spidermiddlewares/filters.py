"""Filtering links: traps, `nofollow`, the `filters` rules and a user's own filters."""

from scrapy.crawler import Crawler

from crawlkit.crawling.extension_points import load_extensions
from crawlkit.crawling.robots_files import RobotsFiles
from crawlkit.crawling.shared import shared
from crawlkit.crawling.visit import Candidates
from crawlkit.downloadermiddlewares import RobotsMiddleware
from crawlkit.linkfilters import FilterGroup, LinkFilter, RulesFilter
from crawlkit.links import urls
from crawlkit.links.link import Link
from crawlkit.links.rules import UrlRules
from crawlkit.links.traps import trap_in
from crawlkit.outcomes import Reason
from crawlkit.spidermiddlewares.base import VerdictMiddleware


def nofollow(link: Link, source: str) -> bool:
    return not link.nofollow


def echo(link: Link, source: str) -> bool:
    return not urls.is_path_relative(link.written)


class FilterGroupMiddleware(VerdictMiddleware):
    """Rejects a URL unless one of the links to it passes every filter."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        options = self._options
        self._rules = UrlRules(options.filters)
        members: list[LinkFilter] = [RulesFilter(options.filters)] if options.filters else []
        members += [nofollow] if options.nofollow else []
        members += self._session.link_filters if self._session else load_extensions(crawler, options, "link_filters")
        self._group = FilterGroup(*members) if members else None
        self._echo_group = FilterGroup(echo, *members)

    async def _judge(self, candidates: Candidates) -> None:
        if candidates.exempt:
            return
        group = self._echo_group if candidates.echo else self._group
        for url, links in candidates.links_by_url().items() if group and candidates.undecided else ():
            assert group
            if reason := await _rejection(group, links, candidates.source):
                candidates.reject(url, reason)
        for url in [url for url in candidates.undecided if trap_in(url)]:
            candidates.reject(url, Reason.TRAP)
        if self._options.filters:
            for url in [url for url in candidates.undecided if self._rules.skips(url)]:
                candidates.reject(url, await self._reason_to_skip(url))

    async def _reason_to_skip(self, url: str) -> str:
        """A `skip` rule lists only what is in scope and allowed by robots.txt."""
        if not self._session:
            return Reason.LISTED
        if url not in self._session.scope:
            return Reason.FILTER
        if self._crawler.get_downloader_middleware(RobotsMiddleware):
            file = await shared(self._crawler, RobotsFiles).of(urls.origin(url))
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
