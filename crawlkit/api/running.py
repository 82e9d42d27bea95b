"""`crawl`, `acrawl` and `pages`."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from typing import Any

from crawlkit.api.job import EmbeddedCrawl, Observer
from crawlkit.api.page import Page
from crawlkit.api.result import Result
from crawlkit.api.stream import PageIterator, Stream, left_crawls_ended
from crawlkit.errors import OptionError
from crawlkit.hooks import call, flattened, why_not_callable
from crawlkit.linkhandlers import Handler
from crawlkit.workers.loops import new_socket_loop

Urls = str | Sequence[str] | None
Handlers = Handler | str | Sequence[Handler | str] | None
OnPage = Callable[[Page], object] | None

_SECONDS_TO_NOTICE_CTRL_C = 0.2  # which does not end a wait on Windows


def crawl(url: Urls = None, *, on_page: OnPage = None, on_link: Handlers = None, **options: Any) -> Result:
    """Crawl a site and write its outputs. Every option is a keyword argument.

    `settings` takes Scrapy settings, and `spider` a subclass of `SiteSpider`.

    Raises `OptionError` before any request, and `StorageError` if `out` cannot be written. A site that
    cannot be reached is no error: see `Result.exit_code`. Ctrl-C writes the outputs, then raises as usual.
    SIGTERM is left to the caller. An exception from its handler can get lost in the crawl, so cancel `acrawl` instead.
    """
    start = partial(acrawl, url, on_page=on_page, on_link=on_link, **options)
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _run_in_a_thread(start)
    with asyncio.Runner(loop_factory=new_socket_loop) as runner:
        return runner.run(start())


async def acrawl(url: Urls = None, *, on_page: OnPage = None, on_link: Handlers = None, **options: Any) -> Result:
    """Crawl on the running event loop. Cancelling it stops the crawl, and leaves what was found in `out`."""
    if on_page is not None and (problem := why_not_callable(on_page, 1)):
        raise OptionError(f"on_page: {problem}")
    return await _run(url, on_link, options, partial(call, on_page) if on_page is not None else None)


def pages(url: Urls = None, *, on_link: Handlers = None, **options: Any) -> PageIterator:
    """Give each page as it is crawled, for `async for`. The crawl waits for a slow loop, and stops when it is left."""
    return PageIterator(Stream(partial(_run, url, on_link, options)))


async def _run(url: Urls, on_link: Handlers, options: dict[str, Any], observer: Observer | None) -> Result:
    if on_link is not None:
        handlers = flattened([on_link])
        for handler in handlers:
            if not isinstance(handler, str | type) and (problem := why_not_callable(handler, 1, 2)):
                raise OptionError(f"on_link: {problem}")
        options["link_handlers"] = flattened([options.get("link_handlers") or (), handlers])
    await left_crawls_ended()
    return await EmbeddedCrawl({"url": url, **options}, observer).run()


def _run_in_a_thread(start: Callable[[], Coroutine[Any, Any, Result]]) -> Result:
    """Run a crawl in a thread, for a caller that is itself on an event loop, as in a notebook."""
    loop = new_socket_loop()
    task = loop.create_task(start())

    def run() -> Result:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            return runner.get_loop().run_until_complete(task)

    with ThreadPoolExecutor(1, "crawlkit") as thread:
        running = thread.submit(run)
        try:
            while not running.done():
                wait([running], _SECONDS_TO_NOTICE_CTRL_C)
            return running.result()
        finally:
            with suppress(RuntimeError):  # the crawl has ended, and its loop is closed
                loop.call_soon_threadsafe(task.cancel)
