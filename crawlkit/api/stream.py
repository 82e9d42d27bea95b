"""Handing pages from a crawl to an `async for` loop, at the loop's pace."""

import asyncio
import weakref
from collections import deque
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from crawlkit.api.job import Observer
from crawlkit.api.page import ChangedPage, Page
from crawlkit.api.result import Result
from crawlkit.engine.stopping import StoppedError
from crawlkit.errors import CrawlkitError

Start = Callable[[Observer], Coroutine[Any, Any, Result]]

_left: set[asyncio.Task[Result]] = set()  # crawls whose loop was left, while they write their outputs


async def left_crawls_ended() -> None:
    """Wait for the crawls whose loop was left.

    `break` cannot wait for its crawl, so the next one does: it may want the same folder.
    """
    loop = asyncio.get_running_loop()
    if tasks := [task for task in _left.copy() if task.get_loop() is loop and task is not asyncio.current_task()]:
        await asyncio.wait(tasks)


class Stream:
    """A crawl that starts at the first `next`, and the pages that it offers."""

    def __init__(self, start: Start) -> None:
        self._start = start
        self._running: asyncio.Task[Result] | None = None
        self._offers: deque[tuple[Page, asyncio.Future[bool]]] = deque()  # and whether each is taken
        self._in_use: asyncio.Future[bool] | None = None  # of a change that the loop may not be done with
        self._changed = asyncio.Event()
        self._stopped = self._gave_any = False

    async def next(self) -> Page:
        if self._in_use and not self._stopped:
            _settle(self._in_use, True)
        if self._running is None and not self._stopped:
            self._running = asyncio.create_task(self._start(self._offer))
            self._running.add_done_callback(_left.discard)
            self._running.add_done_callback(lambda _: self._changed.set())
        while self._running and not (self._offers or self._stopped or self._running.done()):
            self._changed.clear()
            try:
                await self._changed.wait()
            except asyncio.CancelledError:
                await self.close()
                raise
        if self._offers and not self._stopped:
            page, taken = self._offers.popleft()
            if isinstance(page, ChangedPage):
                self._in_use = taken
            else:
                _settle(taken, True)
            self._gave_any = True
            return page
        if self._running and not self._stopped:
            self._stopped = True
            result = self._running.result()
            if not self._gave_any and (failure := result.failure):
                raise CrawlkitError(failure)  # or the loop would end in silence
        raise StopAsyncIteration

    def stop(self) -> None:
        """Stop the crawl. The garbage collector calls this too, so it may run in any thread."""
        running = self._running
        was_stopped = self._stopped
        self._stopped = True
        if running and not was_stopped and not running.done():
            _left.add(running)
            with suppress(RuntimeError):  # the loop is closed
                running.get_loop().call_soon_threadsafe(self._cancel, running)

    async def close(self) -> None:
        self.stop()
        if self._running:
            await asyncio.wait([self._running])

    async def _offer(self, page: Page) -> None:
        """Wait until the caller's loop takes a page.

        A page holds its host's place in the crawl until it is taken. Raises `StoppedError` if it never is.
        """
        if self._stopped:
            raise StoppedError
        self._offers.append((page, taken := asyncio.get_running_loop().create_future()))
        self._changed.set()
        if not await taken:
            raise StoppedError

    def _cancel(self, running: asyncio.Task[Result]) -> None:
        running.cancel()
        if self._in_use:
            _settle(self._in_use, False)
        while self._offers:
            _settle(self._offers.popleft()[1], False)


def _settle(taken: asyncio.Future[bool], outcome: bool) -> None:
    if not taken.done():  # a loop that shuts down cancels it
        taken.set_result(outcome)


class PageIterator:
    """An async iterator that stops its crawl when it is dropped.

    Each `async for` gets a handle of its own, so `break` drops one even if a variable holds the first.
    """

    def __init__(self, stream: Stream, parent: "PageIterator | None" = None) -> None:
        self._stream = stream
        self._parent = parent
        weakref.finalize(self, stream.stop).atexit = False

    def __aiter__(self) -> "PageIterator":
        return PageIterator(self._stream, self)

    async def __anext__(self) -> Page:
        return await self._stream.next()

    async def aclose(self) -> None:
        """Stop the crawl, and wait until its outputs are written."""
        await self._stream.close()
