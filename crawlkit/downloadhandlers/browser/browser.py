"""From a page as it was served to the page as its scripts leave it."""

import asyncio
from collections.abc import Callable
from typing import Any

from scrapy.http import Response
from scrapy.settings import Settings

from crawlkit.downloadhandlers.browser.chromium import Chromium, LaunchError, first_line
from crawlkit.downloadhandlers.browser.downloads import Load
from crawlkit.downloadhandlers.browser.rendering import Rendering
from crawlkit.downloadhandlers.browser.tab import Tab
from crawlkit.downloadhandlers.browser.traffic import Traffic
from crawlkit.options import Options
from crawlkit.parsing import charsets
from crawlkit.parsing.scanner import type_of
from crawlkit.text import status_text
from crawlkit.urls.outcomes import Fault, FetchError
from crawlkit.urls.routes import is_content_of, is_route

_SECONDS_TO_NOTICE_A_STOP = 0.5
_TRIES = 2  # when the browser crashes, every open page is lost, not only the one that was to blame


class Browser:
    """It needs no crawler, so the workers of a shared crawl have one too."""

    def __init__(self, options: Options, settings: Settings, notice: Callable[[str], None]) -> None:
        self._options, self._chromium = options, Chromium(options, settings, notice)

    async def render(self, response: Response, timeout: float, spent: float, load: Load) -> Rendering:
        """`spent` is the part of `timeout` that fetching the page took. Raises `FetchError` or `LaunchError`."""
        headers: Any = dict(response.headers)
        kind = type_of(headers, response.body) or ""
        _, charset, codec = charsets.decode(response.body, response.headers.get("Content-Type"), kind)
        for _try in range(_TRIES):
            traffic = Traffic(response, f"{kind}; charset={charset}", load, self._options.max_redirects)
            tab = Tab(traffic, timeout - spent)
            try:
                async with self._chromium.context() as context:
                    markup = await tab.read(context, response.url)
                break
            except Exception as error:  # Playwright reports a dead driver as a plain Exception
                # A signal to the process group kills the driver just before the crawl stops and cancels this.
                await asyncio.sleep(_SECONDS_TO_NOTICE_A_STOP)
                if isinstance(error, LaunchError):
                    raise
                problem = first_line(error)
        else:
            return Rendering(fault=Fault.UNFINISHED, error=f"the browser failed on the page: {problem}")

        rendering = Rendering(moved_to=tab.moved_to, was_still_growing=tab.was_still_growing)
        if tab.was_at_work:
            rendering.fault, rendering.error = Fault.UNFINISHED, f"its scripts were still at work after {timeout:g} s"
        if is_route(response.url):
            _judge_route(rendering, response.url, traffic.failed_loads)
        if markup is not None:
            # The page keeps its charset, since that is what the queries of its links are encoded in.
            rendering.body, rendering.codec = markup.encode(codec, "xmlcharrefreplace"), codec
            rendering.content_type = f"{kind}; charset={codec if codec == 'utf-8' else charset}"
        if 0 < self._options.max_bytes < len(rendering.body):
            raise FetchError(Fault.TOO_LARGE, "the rendered page is larger than max_bytes", response.status)
        return rendering

    async def close(self) -> None:
        await self._chromium.close()


def _judge_route(rendering: Rendering, route: str, failed_loads: dict[str, int]) -> None:
    """Give a route the status of its content, if that is gone. The server never sees what follows `#`."""
    rendering.failed_loads = list(failed_loads)
    for url, status in failed_loads.items():
        if status in (404, 410) and is_content_of(route, url):
            rendering.status, rendering.fault = status, None
            rendering.error = f"{status_text(status)} for its content, {url}"
