"""Link transformers rewrite a page's links, in order, before anything is decided about them."""

from __future__ import annotations

from collections.abc import AsyncIterable, Awaitable, Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Protocol

from crawlkit import urls
from crawlkit.engine.meta import scan_of
from crawlkit.hooks import TRANSFORMER, call, logged, name_of
from crawlkit.urls import parameters
from crawlkit.urls.link import MALFORMED, Link
from crawlkit.urls.resolver import resolve_links, trim

if TYPE_CHECKING:
    from scrapy.http import Response

__all__ = ["DropParams", "LinkTransformer", "Resolve", "TransformerGroup", "Trim"]


class LinkTransformer(Protocol):
    """Returns the links to go on with. It may change them in place, and then need not return them."""

    def __call__(self, links: list[Link], response: Response, /) -> Iterable[Link] | Awaitable[Iterable[Link]]: ...


Transformer = LinkTransformer | Callable[[list[Link]], Iterable[Link] | Awaitable[Iterable[Link]]]


class TransformerGroup:
    """Runs its members in order. One that raises is logged, and the next gets the links it was given."""

    def __init__(self, *members: Transformer | Sequence[Transformer]) -> None:
        self.members = TRANSFORMER.members(members)

    async def __call__(self, links: list[Link], response: Response, /) -> list[Link]:
        for member in self.members:
            with logged(f"link transformer {name_of(member)}", response.url):
                changed = await call(member, links, response)
                if changed is not None and changed is not links:
                    links = await _as_links(changed)
        return links


async def _as_links(given: Iterable[Link | str] | AsyncIterable[Link | str]) -> list[Link]:
    found = [link async for link in given] if isinstance(given, AsyncIterable) else list(given)
    return [link if isinstance(link, Link) else Link(link.strip(), written=link) for link in found]


def unresolved(links: list[Link]) -> list[Link]:
    """Make whatever transformers made of resolved links fit to be resolved again, in place."""
    for link in links:
        link.written = link.written or link.url
        if link.malformed and link.url != link.written:
            link.flags &= ~MALFORMED
        link.url = urls.as_written(link.url, link.spelling)
        if link.fragment and "#" not in link.url:
            link.url += "#" + link.fragment
    return links


class Trim:
    """Drops the spaces around each URL, and the tabs and line breaks inside it."""

    def __call__(self, links: list[Link], response: Response, /) -> list[Link]:
        return trim(links)


class Resolve:
    """Makes each URL absolute and normal, splits its fragment off, and drops links of other schemes."""

    def __call__(self, links: list[Link], response: Response, /) -> list[Link]:
        scan = scan_of(response)
        if scan is None:
            for link in links:
                link.written = link.written or link.url
            return resolve_links(links, response.url, response.url)
        return scan.resolve_links(links)


class DropParams:
    """Drops the parameters whose names match one of the globs, in the query and after a `;` in the path.

    The rest stays as written, unless `whole_query` drops every query as well.
    """

    def __init__(self, *names: str, whole_query: bool = False) -> None:
        self._unwanted = parameters.Unwanted(names, whole_query)

    def __call__(self, links: list[Link], response: Response | None = None, /) -> list[Link]:
        return self._unwanted.drop(links)
