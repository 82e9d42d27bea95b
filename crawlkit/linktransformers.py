"""Link transformers rewrite a page's links, in order, before anything is decided about them."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Iterable
from fnmatch import translate
from typing import TYPE_CHECKING, Protocol
from urllib.parse import unquote_plus

from crawlkit.core import urls
from crawlkit.core.calls import call, logged, name_of
from crawlkit.core.links import MALFORMED, Link
from crawlkit.core.resolver import LinkResolver
from crawlkit.crawling.meta import scan_of

if TYPE_CHECKING:
    from scrapy.http import Response

__all__ = ["DropParams", "LinkTransformer", "Resolve", "TransformerGroup", "Trim"]


class LinkTransformer(Protocol):
    """Returns the links to go on with. It may change them in place."""

    def __call__(self, links: list[Link], response: Response, /) -> Iterable[Link] | Awaitable[Iterable[Link]]: ...


class TransformerGroup:
    """Runs its members in order. One that raises is logged, and the next gets the links it was given."""

    def __init__(self, *members: LinkTransformer) -> None:
        self.members = members

    async def __call__(self, links: list[Link], response: Response, /) -> list[Link]:
        for member in self.members:
            with logged(f"link transformer {name_of(member)}", response.url):
                links = list(await call(member, links, response))
        return links


class Trim:
    """Drops the spaces around each URL, and the tabs and line breaks inside it."""

    def __call__(self, links: list[Link], response: Response, /) -> list[Link]:
        together = "".join([link.url for link in links])
        if " " in together or not together.isprintable():
            for link in links:
                link.url = urls.trim(link.url)
        return links


class Resolve:
    """Makes each URL absolute and normal, splits its fragment off, and drops links of other schemes."""

    def __init__(self) -> None:
        self._resolver = LinkResolver()

    def __call__(self, links: list[Link], response: Response, /) -> list[Link]:
        scan = scan_of(response)
        if scan is None:
            return self._resolver.resolve(links, response.url, response.url, "utf-8")
        resolved = self._resolver.resolve(links, scan.url, scan.base, scan.codec)
        scan.document.other_schemes += len(links) - len(resolved)
        return resolved


class DropParams:
    """Drops the query parameters whose names match one of the globs, and leaves the rest as written."""

    def __init__(self, *names: str) -> None:
        self._names = re.compile("|".join(map(translate, names)) or "(?!)")

    def __call__(self, links: list[Link], response: Response | None = None, /) -> list[Link]:
        for link in links:
            if "?" in link.url and not link.flags & MALFORMED:
                bare, _, query = link.url.partition("?")
                pairs = query.split("&")
                kept = [pair for pair in pairs if not self._names.match(unquote_plus(pair.partition("=")[0]))]
                if kept != pairs:
                    link.url = f"{bare}?{'&'.join(kept)}" if any(kept) else bare
        return links
