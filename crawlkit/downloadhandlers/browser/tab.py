"""Opens one page in the browser, waits until it is idle, scrolls to its end, and takes its markup."""

import asyncio
from contextlib import closing
from functools import cache
from importlib.resources import files
from typing import Any

from playwright.async_api import BrowserContext, Page
from scrapy.http import Response

from crawlkit.downloadhandlers.browser.downloads import Load
from crawlkit.downloadhandlers.browser.interceptor import Interceptor
from crawlkit.downloadhandlers.browser.rendered_page import RenderedPage
from crawlkit.downloadhandlers.browser.waiting import IdleDetector, PageDeadline
from crawlkit.parsing import charsets
from crawlkit.parsing.media import type_of
from crawlkit.text import status_text
from crawlkit.urls.outcomes import Fault
from crawlkit.urls.routes import is_content_of, is_route

_MOST_SCROLLS = 10  # to an end that moves on each time
_SECONDS_FOR_A_LAST_READING = 5.0


class Tab:
    """One try at rendering a page. Call `visit`, and then `result`."""

    def __init__(self, response: Response, load: Load, max_redirects: int, timeout: float, spent: float) -> None:
        headers: Any = dict(response.headers)
        self._media_type = type_of(headers, response.body) or ""
        decoded = charsets.decode(response.body, response.headers.get("Content-Type"), self._media_type)
        _, self._charset, self._codec = decoded
        self._url = response.url
        self._timeout = timeout
        self._seconds = timeout - spent
        self._interceptor = Interceptor(response, f"{self._media_type}; charset={self._charset}", load, max_redirects)
        self._markup: str | None = None  # stays None if the browser makes no whole document of the page
        self._moved_to: str | None = None
        self._timed_out = False
        self._was_still_growing = False

    async def visit(self, context: BrowserContext) -> None:
        """Run the page until it is idle or its time is up, and keep its markup."""
        with closing(self._interceptor):
            await context.add_init_script(_init_script())
            await context.route("**/*", self._interceptor.handle)
            page = await context.new_page()
            idle = IdleDetector(page, self._interceptor)
            session = await context.new_cdp_session(page)
            await asyncio.gather(idle.attach(session), session.send("Performance.enable"))
            try:
                async with asyncio.timeout(self._seconds) as limit:
                    await self._run(page, idle, PageDeadline(limit, self._interceptor, idle, session))
            except TimeoutError:
                await self._read_after_timeout(page, idle)

    def result(self) -> RenderedPage:
        """Return what the visit made of the page."""
        result = RenderedPage(moved_to=self._moved_to, was_still_growing=self._was_still_growing)
        if self._timed_out:
            result.fault = Fault.UNFINISHED
            result.error = f"its scripts were still at work after {self._timeout:g} s"
        if is_route(self._url):
            self._judge_route(result)
        if self._markup is not None:
            # The page keeps its charset, since that is what the queries of its links are encoded in.
            result.body = self._markup.encode(self._codec, "xmlcharrefreplace")
            result.codec = self._codec
            charset = "utf-8" if self._codec == "utf-8" else self._charset
            result.content_type = f"{self._media_type}; charset={charset}"
        return result

    async def _run(self, page: Page, idle: IdleDetector, deadline: PageDeadline) -> None:
        extending = asyncio.create_task(deadline.keep_extending())
        try:
            await page.goto(self._url, wait_until="commit", timeout=0)
            await idle.wait()
            # This comes before scrolling, since some pages write the place that is scrolled to into their address.
            self._moved_to = await page.evaluate("__crawlkit.movedTo()")
            await self._scroll(page, idle, deadline)
            self._markup = await _markup_of(page)
        finally:
            extending.cancel()

    async def _scroll(self, page: Page, idle: IdleDetector, deadline: PageDeadline) -> None:
        """Scroll to the end, and again while that makes the page longer. An endless one gets half of the time."""
        for _ in range(_MOST_SCROLLS):
            idle.has_waited_enough = False
            if not await page.evaluate("__crawlkit.scroll()"):
                return
            await idle.wait()
            if deadline.seconds_left < self._seconds / 2:
                break
        self._was_still_growing = await page.evaluate("__crawlkit.hasGrown()")

    async def _read_after_timeout(self, page: Page, idle: IdleDetector) -> None:
        """Take the markup as far as it has got, so that its links are still followed."""
        self._timed_out = not idle.has_waited_enough
        try:
            self._markup = await asyncio.wait_for(_markup_of(page), _SECONDS_FOR_A_LAST_READING)
        except TimeoutError:  # a script never yields
            self._timed_out = True

    def _judge_route(self, result: RenderedPage) -> None:
        """Give a route the status of its content, if that is gone. The server never sees what follows `#`."""
        result.failed_loads = list(self._interceptor.failed_loads)
        for url, status in self._interceptor.failed_loads.items():
            if status in (404, 410) and is_content_of(self._url, url):
                result.status = status
                result.fault = None
                result.error = f"{status_text(status)} for its content, {url}"


async def _markup_of(page: Page) -> str | None:
    markup = await page.evaluate("window.__crawlkit?.markup()")
    return markup if isinstance(markup, str) else None


@cache
def _init_script() -> str:
    """Return the JavaScript that runs before a page's own."""
    folder = files("crawlkit.downloadhandlers.browser")
    return "\n".join(folder.joinpath(name).read_text("utf-8") for name in ("page.js", "activity.js"))
