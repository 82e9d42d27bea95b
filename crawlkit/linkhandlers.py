"""Link handlers see each link as soon as it is extracted, repeats and rejected links too."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from operator import attrgetter
from time import monotonic
from typing import Protocol

from crawlkit.hooks import HANDLER, call, is_async, logged, name_of
from crawlkit.linkfilters import Filter, FilterGroup
from crawlkit.urls.link import Link

__all__ = ["FilteredHandler", "HandlerGroup", "LinkHandler"]

_LONGEST_TURN = 0.05  # seconds for which a handler may hold the event loop
_fields_of = attrgetter(*(field.name for field in fields(Link)))


class LinkHandler(Protocol):
    """Gets a link and the URL of the page that holds it."""

    def __call__(self, link: Link, source: str, /) -> object | Awaitable[object]: ...


Handler = LinkHandler | Callable[[Link], object]


class FilteredHandler:
    """Shows a handler only the links that a filter passes."""

    def __init__(self, handler: Handler, link_filter: Filter | Sequence[Filter]) -> None:
        (self.handler,) = HANDLER.members([handler])
        self.filter = FilterGroup(link_filter)

    async def __call__(self, link: Link, source: str, /) -> None:
        if await self.filter(link, source):
            await call(self.handler, link, source)


class HandlerGroup:
    """Runs its members concurrently, sync ones in threads. One that raises is logged and stops nothing.

    Without `pool`, a page waits for its links to be handled, and a sync member gets one link at a time.
    With it, that many calls run at once in the background, and the crawl waits only for a free place.
    """

    def __init__(self, *members: Handler | Sequence[Handler], pool: int | None = None) -> None:
        if pool is not None and pool < 1:
            raise ValueError(f"pool must be at least 1, not {pool}")
        self.members = HANDLER.members(members)
        self._pool = pool
        self._running: set[asyncio.Task[None]] = set()
        self._threads: dict[int, ThreadPoolExecutor] = {}

    async def __call__(self, link: Link, source: str, /) -> None:
        await self.handle([link], source)

    async def handle(self, links: Sequence[Link], source: str) -> None:
        """Show the members all the links of one page."""
        copies = [Link(*_fields_of(link)) for link in links]  # so that the crawl's own stay as they were found
        await self._handle(copies, source, aside=False)

    async def join(self) -> None:
        """Wait for the calls that run in the background, those of inner groups too."""
        while self._running:
            await asyncio.wait(self._running)
        for member in self.members:
            while isinstance(member, FilteredHandler):
                member = member.handler
            if isinstance(member, HandlerGroup):
                await member.join()
        while self._threads:
            self._threads.popitem()[1].shutdown()

    async def _handle(self, links: Sequence[Link], source: str, aside: bool) -> None:
        """Show the links to each member. With `aside`, a sync member must not run on the event loop."""
        if self._pool:
            for link in links:
                for member in self.members:
                    await self._submit(member, link, source, self._pool)
        elif len(self.members) == 1:
            await self._feed(self.members[0], links, source, aside)
        else:
            await asyncio.gather(*(self._feed(member, links, source, aside=True) for member in self.members))

    async def _feed(self, member: LinkHandler, links: Sequence[Link], source: str, aside: bool) -> None:
        """Show the links to one member, in turn."""
        member, links = await _unwrapped(member, links, source)
        if isinstance(member, HandlerGroup):
            await member._handle(links, source, aside)
        elif aside and not is_async(member):
            await self._in_a_thread(member, links, source)
        else:
            turn_began = monotonic()
            for link in links:
                with logged(f"link handler {name_of(member)}", link.url):
                    await call(member, link, source)
                if monotonic() - turn_began > _LONGEST_TURN:
                    await asyncio.sleep(0)  # or a slow handler would make the requests in flight time out
                    turn_began = monotonic()

    async def _submit(self, member: LinkHandler, link: Link, source: str, size: int) -> None:
        """Start one call in the background, once the pool has a free place."""
        member, passed = await _unwrapped(member, [link], source)
        while passed and len(self._running) >= size:
            await asyncio.wait(self._running, return_when=asyncio.FIRST_COMPLETED)
        if passed:
            task = asyncio.create_task(self._feed(member, passed, source, aside=True))
            self._running.add(task)
            task.add_done_callback(self._running.discard)

    async def _in_a_thread(self, member: LinkHandler, links: Sequence[Link], source: str) -> None:
        """Run a sync member on all the links in its thread. Changing threads costs more than most handlers do."""
        what = f"link handler {name_of(member)}"
        to_await = []

        def feed() -> None:
            for link in links:
                with logged(what, link.url):
                    if isinstance(result := member(link, source), Awaitable):  # as from a lambda
                        to_await.append((link, result))

        if id(member) not in self._threads:
            self._threads[id(member)] = ThreadPoolExecutor(self._pool or 1, "crawlkit-handler")
        await asyncio.get_running_loop().run_in_executor(self._threads[id(member)], feed)
        for link, result in to_await:
            with logged(what, link.url):
                await result


async def _unwrapped(member: LinkHandler, links: Sequence[Link], source: str) -> tuple[LinkHandler, Sequence[Link]]:
    """The handler inside any `FilteredHandler`s, and the links that their filters pass."""
    while isinstance(member, FilteredHandler):
        links = [link for link in links if await member.filter(link, source)]
        member = member.handler
    return member, links
