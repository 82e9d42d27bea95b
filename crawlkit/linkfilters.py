"""Link filters decide which links are followed."""

import re
from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import lru_cache
from typing import Protocol

from crawlkit import urls
from crawlkit.hooks import FILTER, call, logged, name_of
from crawlkit.parsing.robots import RobotsRules
from crawlkit.urls.link import Link
from crawlkit.urls.outcomes import Reason
from crawlkit.urls.rules import UrlRules
from crawlkit.urls.scope import Scope

__all__ = ["FilterGroup", "LinkFilter", "RelativityFilter", "RobotsFilter", "RulesFilter", "UniquenessFilter"]


class LinkFilter(Protocol):
    """True passes the link. A rejected link is recorded under the filter's `name`, or its function's name."""

    def __call__(self, link: Link, source: str, /) -> bool | Awaitable[bool]: ...


Filter = LinkFilter | Callable[[Link], bool | Awaitable[bool]]


class FilterGroup:
    """Runs its members in order, and passes a link only if all do. An empty group passes nothing."""

    def __init__(self, *members: Filter | Sequence[Filter], name: str = "filter_group") -> None:
        self.members = FILTER.members(members)
        self.name = name

    async def __call__(self, link: Link, source: str, /) -> bool:
        return await self.rejection(link, source) is None

    async def rejection(self, link: Link, source: str) -> str | None:
        """The name of the first filter that rejects the link, if any does. One that raises rejects it."""
        for member in self.members:
            if isinstance(member, FilterGroup):
                if name := await member.rejection(link, source):
                    return name
                continue
            passed = False
            with logged(f"link filter {name_of(member)}", link.url):
                passed = await call(member, link, source)
            if not passed:
                return name_of(member)
        return None if self.members else self.name


class RelativityFilter:
    """Passes links to the site of one of `sites`, or of their own page. With `invert`, passes the others."""

    def __init__(self, *sites: str, subdomains: bool = False, invert: bool = False) -> None:
        self._scope = Scope(map(urls.start_url, sites), subdomains=subdomains) if sites else None
        self._subdomains = subdomains
        self._invert = invert
        self.name = "internal" if invert else str(Reason.EXTERNAL)

    def __call__(self, link: Link, source: str, /) -> bool:
        scope = self._scope or _site_of(source, self._subdomains)
        url = urls.identity(link.url, source)
        return url is not None and (url in scope) != self._invert


class UniquenessFilter:
    """Passes each URL once. With `clean_path`, doubled and trailing slashes make no difference."""

    name = "duplicate"

    def __init__(self, *, clean_path: bool = False) -> None:
        self._clean_path = clean_path
        self._seen: set[str] = set()

    def __call__(self, link: Link, source: str, /) -> bool:
        url = urls.identity(link.url, source)
        key = _cleaned(url) if url and self._clean_path else url or link.url
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new


class RobotsFilter:
    """Passes what the text of a robots.txt allows. A crawl obeys each site's own file without it."""

    name = "robots_filter"

    def __init__(self, robots_txt: str | bytes, agent: str = "crawlkit") -> None:
        self._rules = RobotsRules.parse(robots_txt.encode() if isinstance(robots_txt, str) else robots_txt, agent)

    def __call__(self, link: Link, source: str, /) -> bool:
        url = urls.identity(link.url, source)
        return url is not None and self._rules.allows(url)


class RulesFilter:
    """Passes what the `exclude` and `include` rules of the `filters` option pass."""

    name = str(Reason.FILTER)

    def __init__(self, rules: str | Iterable[str]) -> None:
        self._rules = UrlRules(filter(str.strip, rules.splitlines() if isinstance(rules, str) else rules))

    def __call__(self, link: Link, source: str, /) -> bool:
        url = urls.identity(link.url, source)
        return url is not None and not self._rules.excludes(url)


@lru_cache(maxsize=64)
def _site_of(page: str, subdomains: bool) -> Scope:
    return Scope([urls.start_url(page)], subdomains=subdomains)


def _cleaned(url: str) -> str:
    path = re.sub("//+", "/", urls.path(url)).rstrip("/")
    return f"{urls.origin(url)}{path}?{url.partition('?')[2]}"
