"""From a page as it was served to the page as its scripts leave it."""

import asyncio
import re
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response

from crawlkit.downloadermiddlewares.cookies import CookiesMiddleware
from crawlkit.downloadhandlers.browser.chromium import Chromium, LaunchError, first_line
from crawlkit.downloadhandlers.browser.downloads import Downloads
from crawlkit.downloadhandlers.browser.gate import Gate
from crawlkit.downloadhandlers.browser.tab import Tab
from crawlkit.downloadhandlers.browser.traffic import Traffic
from crawlkit.frontier.pacing import Pacing
from crawlkit.links.routes import is_route
from crawlkit.outcomes import Fault, FetchError
from crawlkit.parsing import charsets, media
from crawlkit.parsing.scanner import type_of
from crawlkit.services import meta
from crawlkit.services.notices import Notices
from crawlkit.services.plan import plan_of
from crawlkit.services.registry import shared
from crawlkit.services.stopping import StoppedError, Stopper

RENDERED = "rendered"  # a response's flag

# A page with none of these would come out of the browser with the links that it went in with.
_ACTIVE = re.compile(r"[<:]script|javascript:|shadowrootmode|[\s\"'/]on[a-z]{3,30}\s*=", re.IGNORECASE)
_SECONDS_TO_NOTICE_A_STOP = 0.5
_TRIES = 2  # when the browser crashes, every open page is lost, not only the one that was to blame


class Renderer:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._options = crawler, plan_of(crawler).options
        self._chromium = Chromium(self._options, crawler.settings, shared(crawler, Notices).add)
        self._gate = Gate(crawler)
        self.downloads = Downloads(crawler)

    async def render(self, request: Request, response: Response) -> Response:
        """Any response but a 2xx HTML page with scripts is returned as it is."""
        headers: Any = dict(response.headers)
        kind = type_of(headers, response.body)
        if kind not in media.HTML_TYPES or not 200 <= response.status < 300:
            return response
        text, charset, codec = charsets.decode(response.body, response.headers.get("Content-Type"), kind)
        if not _ACTIVE.search(text):
            return response
        await self._make_way(request, response)
        markup = await self._markup(request, response, f"{kind}; charset={charset}")
        if markup is None:
            return response
        # The page keeps its charset, since that is what the queries of its links are encoded in.
        body = markup.encode(codec, "xmlcharrefreplace")
        if 0 < self._options.max_bytes < len(body):
            raise FetchError(Fault.TOO_LARGE, "the rendered page is larger than max_bytes", response.status)
        self._crawler.stats.inc_value("crawlkit/render/pages")
        same = {name: getattr(response, name) for name in Response.attributes}
        rendered = HtmlResponse(**same | {"body": body, "encoding": codec, "flags": [*response.flags, RENDERED]})
        rendered.headers["Content-Type"] = f"{kind}; charset={codec if codec == 'utf-8' else charset}"
        rendered.headers.pop("Content-Length", None)
        return rendered

    async def close(self) -> None:
        await self._chromium.close()

    async def _make_way(self, request: Request, response: Response) -> None:
        """The middlewares see this response only after its scripts have run, and those need its lane and cookies."""
        if cookies := self._crawler.get_downloader_middleware(CookiesMiddleware):
            await cookies.process_response(request, response)
        if turn := shared(self._crawler, Pacing).turns.get(request):
            turn.end()

    async def _markup(self, request: Request, response: Response, content_type: str) -> str | None:
        timeout = request.meta.get("download_timeout", self._options.timeout)
        for _ in range(_TRIES):
            traffic = Traffic(response, content_type, self._gate, self.downloads, self._options.max_redirects)
            tab = Tab(traffic, timeout - request.meta.get("download_latency", 0))
            try:
                async with self._chromium.context() as context:
                    markup = await tab.read(context, response.url)
            except TimeoutError:
                message = f"timed out: the page did not finish loading within {timeout:g} s"
                raise FetchError(Fault.TIMEOUT, message, transient=False) from None
            except Exception as error:  # Playwright reports a dead driver as a plain Exception
                # A signal to the process group kills the driver just before the crawl stops and cancels this.
                await asyncio.sleep(_SECONDS_TO_NOTICE_A_STOP)
                if isinstance(error, LaunchError):
                    shared(self._crawler, Stopper).stop("error", error)
                    raise StoppedError from None
                problem = first_line(error)
                continue
            if tab.cut_short:
                self._gate.tell("busy", response.url, f"{response.url} was read while still busy, after {timeout:g} s")
            if is_route(request.url):
                request.meta[meta.FAILED_LOADS] = traffic.failed_loads
            return markup
        self._gate.tell("crash", response.url, f"{response.url} is read without its scripts: {problem}")
        return None
