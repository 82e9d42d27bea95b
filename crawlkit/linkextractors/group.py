"""The extractor protocol, and running several extractors as one."""

import asyncio
from collections.abc import AsyncIterable, Awaitable, Callable, Iterable
from typing import Any, Protocol

from scrapy.http import Response
from scrapy.link import Link as ScrapyLink

from crawlkit.hooks import call, call_aside, flattened, logged, name_of
from crawlkit.urls.link import CLICKABLE, NOFOLLOW, Link

Found = Iterable[Link | ScrapyLink | str]


class Extractor(Protocol):
    """Returns links, or URLs as written. An object with Scrapy's `extract_links` method will do too."""

    def __call__(self, response: Response, /) -> Found | Awaitable[Found]: ...


class ExtractorGroup:
    """Runs its members concurrently, sync ones in threads, and merges their links in the members' order."""

    def __init__(self, *members: Extractor | Any, name: str = "extractors") -> None:
        self.members = tuple(flattened(members))
        self.name = name

    async def __call__(self, response: Response, /) -> list[Link]:
        if len(self.members) == 1:
            return await self._run(call, self.members[0], response)
        found = await asyncio.gather(*(self._run(call_aside, member, response) for member in self.members))
        return [link for links in found for link in links]

    async def _run(self, how: Callable[..., Awaitable[Any]], member: Any, response: Response) -> list[Link]:
        with logged(f"link extractor {name_of(member)} of {self.name}", response.url):
            found = await how(getattr(member, "extract_links", member), response)
            if isinstance(found, AsyncIterable):
                found = [link async for link in found]
            elif isinstance(found, str):
                found = [found]
            return [as_link(link) for link in found or ()]
        return []


def as_link(found: Link | ScrapyLink | str) -> Link:
    """Turn whatever an extractor returns into a `Link` that is not resolved yet."""
    if isinstance(found, str):
        return Link(found, written=found)
    if isinstance(found, Link):
        found.written = found.written or found.url
        return found
    url = f"{found.url}#{found.fragment}" if found.fragment and "#" not in found.url else found.url
    flags = CLICKABLE | (NOFOLLOW if found.nofollow else 0)
    return Link(url, " ".join(found.text.split()), written=url, flags=flags)
