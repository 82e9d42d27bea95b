"""`crawl`, `acrawl` and `pages`."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from crawlkit.api.job import Job, Observer
from crawlkit.api.page import Page
from crawlkit.api.result import Result
from crawlkit.core.calls import call
from crawlkit.errors import CrawlkitError, OptionError
from crawlkit.linkhandlers import LinkHandler

Urls = str | Sequence[str] | None
Handlers = LinkHandler | Sequence[LinkHandler] | None
OnPage = Callable[[Page], object] | None


def crawl(url: Urls = None, *, on_page: OnPage = None, on_link: Handlers = None, **options: Any) -> Result:
    """Crawl a site and write its outputs. Every option is a keyword argument.

    Raises `OptionError` before any request, and `StorageError` if `out` cannot be written. A site that
    cannot be reached is no error: see `Result.exit_code`. Ctrl-C writes the outputs, then raises as usual.
    """
    start = partial(acrawl, url, on_page=on_page, on_link=on_link, **options)
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _run_in_a_thread(start)
    with asyncio.Runner(loop_factory=_new_loop) as runner:
        return runner.run(start())


async def acrawl(url: Urls = None, *, on_page: OnPage = None, on_link: Handlers = None, **options: Any) -> Result:
    """`crawl` on the running event loop. Cancelling it stops the crawl, and leaves what was found in `out`."""
    if on_page is not None and not callable(on_page):
        raise OptionError(f"on_page: {on_page!r} cannot be called")
    return await _job(url, on_link, options, partial(call, on_page) if on_page else None).run()


async def pages(url: Urls = None, *, on_link: Handlers = None, **options: Any) -> AsyncGenerator[Page, None]:
    """Yield each page as it is crawled. The crawl waits for a slow loop, and stops when the loop is left."""
    queue: asyncio.Queue[Page] = asyncio.Queue(1)
    running = asyncio.create_task(_job(url, on_link, options, queue.put).run())
    try:
        while page := await _next(queue, running):
            yield page
    finally:
        running.cancel()
        with suppress(asyncio.CancelledError):  # as when the program ends right after the loop
            while await _next(queue, running):
                pass  # pages that were waiting for their turn
        await asyncio.wait([running])
    if (result := running.result()).exit_code == CrawlkitError.exit_code and not result.interrupted:
        raise CrawlkitError(result._source.database.get("failure"))


async def _next(queue: asyncio.Queue[Page], running: asyncio.Task[Result]) -> Page | None:
    if queue.empty() and not running.done():
        getting = asyncio.create_task(queue.get())
        try:
            await asyncio.wait([getting, running], return_when=asyncio.FIRST_COMPLETED)
            if getting.done():
                return getting.result()
        finally:
            getting.cancel()
    return None if queue.empty() else queue.get_nowait()


def _job(url: Urls, on_link: Handlers, options: dict[str, Any], observer: Observer | None) -> Job:
    if on_link is not None:
        options["link_handlers"] = [*_several(options.get("link_handlers")), *_several(on_link)]
    return Job({"url": url, **options}, observer)


def _several(members: Any) -> list[Any]:
    return list(members) if isinstance(members, list | tuple) else [] if members is None else [members]


def _new_loop() -> asyncio.AbstractEventLoop:
    try:
        import uvloop
    except ImportError:
        return asyncio.new_event_loop()
    return uvloop.new_event_loop()


def _run_in_a_thread(start: Callable[[], Coroutine[Any, Any, Result]]) -> Result:
    """For a caller that is itself on an event loop, as in a notebook."""
    loop = _new_loop()
    task = loop.create_task(start())

    def run() -> Result:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            return runner.get_loop().run_until_complete(task)

    with ThreadPoolExecutor(1, "crawlkit") as thread:
        running = thread.submit(run)
        try:
            return running.result()
        except KeyboardInterrupt:
            loop.call_soon_threadsafe(task.cancel)
            raise
