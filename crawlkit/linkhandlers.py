"""Link handlers see each link as soon as it is extracted, repeats and rejected links too."""

import asyncio
from collections.abc import Awaitable, Sequence
from concurrent.futures import ThreadPoolExecutor
from time import monotonic
from typing import Protocol

from crawlkit.core.calls import call, call_aside, is_async, logged, name_of
from crawlkit.core.links import Link
from crawlkit.linkfilters import FilterGroup, LinkFilter

__all__ = ["FilteredHandler", "HandlerGroup", "LinkHandler"]

_LONGEST_TURN = 0.05


class LinkHandler(Protocol):
    """Gets a link and the URL of the page that holds it."""

    def __call__(self, link: Link, source: str, /) -> object | Awaitable[object]: ...


class FilteredHandler:
    """Shows a handler only the links that a filter passes."""

    def __init__(self, handler: LinkHandler, link_filter: LinkFilter) -> None:
        self.handler = handler
        self.filter = FilterGroup(link_filter)

    async def __call__(self, link: Link, source: str, /) -> None:
        if await self.filter(link, source):
            await call(self.handler, link, source)


class HandlerGroup:
    """Runs its members concurrently, sync ones in threads. One that raises is logged and stops nothing.

    Without `pool`, a page waits for its links to be handled, and a sync member gets one link at a time.
    With it, that many calls run at once in the background, and the crawl waits only for a free place.
    """

    def __init__(self, *members: LinkHandler, pool: int | None = None) -> None:
        if pool is not None and pool < 1:
            raise ValueError(f"pool must be at least 1, not {pool}")
        self.members = members
        self._pool = pool
        self._running: set[asyncio.Task[None]] = set()
        self._threads: ThreadPoolExecutor | None = None
        self._turns: dict[int, asyncio.Lock] = {}

    async def __call__(self, link: Link, source: str, /) -> None:
        await self.handle([link], source)

    async def handle(self, links: Sequence[Link], source: str) -> None:
        if self._pool:
            for link in links:
                for member in self.members:
                    await self._submit(member, link, source, self._pool)
        elif len(self.members) == 1:
            await self._feed(self.members[0], links, source, aside=False)
        else:
            await asyncio.gather(*(self._feed(member, links, source, aside=True) for member in self.members))

    async def join(self) -> None:
        """Wait for the calls that run in the background, those of inner groups too."""
        while self._running:
            await asyncio.wait(self._running)
        for member in self.members:
            while isinstance(member, FilteredHandler):
                member = member.handler
            if isinstance(member, HandlerGroup):
                await member.join()
        if self._threads:
            self._threads.shutdown()
        self._threads, self._turns = None, {}  # the group may serve another crawl, on another loop

    async def _feed(self, member: LinkHandler, links: Sequence[Link], source: str, aside: bool) -> None:
        member, links = await _unwrapped(member, links, source)
        if isinstance(member, HandlerGroup):
            await member.handle(links, source)
            return
        threaded, turn_began = aside and not is_async(member), monotonic()
        for link in links:
            with logged(f"link handler {name_of(member)}", link.url):
                if threaded:
                    async with self._turns.setdefault(id(member), asyncio.Lock()):
                        await call_aside(member, link, source)
                else:
                    await call(member, link, source)
            if monotonic() - turn_began > _LONGEST_TURN:
                await asyncio.sleep(0)  # or a slow handler would make the requests in flight time out
                turn_began = monotonic()

    async def _submit(self, member: LinkHandler, link: Link, source: str, size: int) -> None:
        member, passed = await _unwrapped(member, [link], source)
        while passed and len(self._running) >= size:
            await asyncio.wait(self._running, return_when=asyncio.FIRST_COMPLETED)
        if passed:
            task = asyncio.create_task(self._run_pooled(member, link, source))
            self._running.add(task)
            task.add_done_callback(self._running.discard)

    async def _run_pooled(self, member: LinkHandler, link: Link, source: str) -> None:
        with logged(f"link handler {name_of(member)}", link.url):
            if is_async(member):
                await call(member, link, source)
                return
            self._threads = self._threads or ThreadPoolExecutor(self._pool, "crawlkit-handler")
            result = await asyncio.get_running_loop().run_in_executor(self._threads, member, link, source)
            if isinstance(result, Awaitable):
                await result


async def _unwrapped(member: LinkHandler, links: Sequence[Link], source: str) -> tuple[LinkHandler, Sequence[Link]]:
    while isinstance(member, FilteredHandler):
        links = [link for link in links if await member.filter(link, source)]
        member = member.handler
    return member, links
