"""The verdicts on a batch of links: repeats, scope and filters. Each spider middleware is a shell round one."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, Any

from crawlkit import urls
from crawlkit.core.crawl import Crawl
from crawlkit.core.scope import CrawlScope
from crawlkit.items import LinkBatch
from crawlkit.traps.limits import trap_in
from crawlkit.urls.link import EXEMPT, Link
from crawlkit.urls.outcomes import Reason
from crawlkit.urls.rules import UrlRules

if TYPE_CHECKING:
    from crawlkit.linkfilters import FilterGroup
    from crawlkit.store.writer import CrawlWriter


def reject_repeats(batch: LinkBatch, writer: CrawlWriter) -> None:
    """Take out the URLs that were queued before. They need no verdict, since they have been accepted."""
    undecided = batch.undecided
    batch.undecided = {url: undecided[url] for url in writer.unaccepted(undecided)}
    batch.once = True


def reject_external(batch: LinkBatch, scope: CrawlScope) -> None:
    """Reject the URLs that are out of scope, unless links to other sites are checked."""
    batch.scoped = True
    if batch.exempt or not batch.undecided:
        return
    site = scope.current(urls.identity(batch.source) if batch.plain_request else None)
    checked = {link.url for link in batch.links if not link.flags & EXEMPT} if batch.may_leave else ()
    for url in [url for url in batch.undecided if url not in checked and url not in site]:
        batch.reject(url, Reason.EXTERNAL)


def nofollow(link: Link, source: str) -> bool:
    """Pass a link unless it is `nofollow`. A filter's name is the reason that it gives."""
    return not link.nofollow


class Filters:
    """Rejects a URL that is too long to be real, or none of whose links passes every filter."""

    def __init__(
        self, crawl: Crawl, robots_allow: Callable[[str], Awaitable[bool]], users_filters: Sequence[Any] = ()
    ) -> None:
        options = crawl.options
        self._scope = crawl.scope
        self._robots_allow = robots_allow
        self._rules = UrlRules(options.filters) if options.filters else None
        self._group: FilterGroup | None = None
        if options.filters or options.nofollow or users_filters:
            from crawlkit import linkfilters

            members: list[Any] = [linkfilters.RulesFilter(options.filters)] if options.filters else []
            if options.nofollow:
                members.append(nofollow)
            self._group = linkfilters.FilterGroup(*members, *users_filters)

    async def judge(self, batch: LinkBatch) -> None:
        if batch.exempt or not batch.undecided:
            return
        if self._group:
            for url, links in batch.links_by_url().items():
                if reason := await _rejection(self._group, links, batch.source):
                    batch.reject(url, reason)
        for url in list(filter(trap_in, batch.undecided)):
            batch.reject(url, Reason.TRAP)
        if self._rules:
            for url in list(filter(self._rules.skips, batch.undecided)):
                batch.reject(url, Reason.LISTED if batch.plain_request else await self._reason_to_skip(url))

    async def _reason_to_skip(self, url: str) -> str:
        """Give the reason for a URL that a `skip` rule matches.

        A `skip` rule lists only what is in scope and allowed by robots.txt.
        """
        if url not in self._scope:
            return Reason.FILTER
        return Reason.LISTED if await self._robots_allow(url) else Reason.ROBOTS


async def _rejection(group: FilterGroup, links: list[Link], source: str) -> str | None:
    """Return the reason against the first link, unless any link passes."""
    first = None
    for link in links:
        reason = await group.rejection(link, source)
        if reason is None:
            return None
        first = first or reason
    return first
