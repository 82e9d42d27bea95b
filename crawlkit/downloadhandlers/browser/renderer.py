"""Rendering as a part of a crawl."""

from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.http import Response

from crawlkit.downloadermiddlewares.cookies import CookiesMiddleware
from crawlkit.downloadhandlers.browser.browser import Browser
from crawlkit.downloadhandlers.browser.chromium import LaunchError
from crawlkit.downloadhandlers.browser.gate import Gate
from crawlkit.downloadhandlers.browser.loader import Loader
from crawlkit.downloadhandlers.browser.rendering import Rendering, needs_browser
from crawlkit.engine import meta
from crawlkit.engine.site_crawl import site_crawl_of
from crawlkit.engine.stopping import StoppedError

if TYPE_CHECKING:
    from crawlkit.engine.site_crawl import SiteCrawl


class Renderer:
    def __init__(self, crawl: "SiteCrawl") -> None:
        crawl = site_crawl_of(getattr(crawl, "crawler", crawl))  # UNTIL-PATCHED
        self._crawl = crawl
        self._crawler = crawl.crawler
        self._options = crawl.options
        self._browser = Browser(self._options, crawl.crawler.settings, crawl.notices.add)
        self._gate = Gate(crawl)
        self.loader = Loader(crawl.crawler, self._gate)

    async def render(self, request: Request, response: Response) -> Response:
        """Any response but a 2xx HTML page with scripts is returned as it is."""
        request.meta.pop(meta.SCRIPTED, None)  # of an earlier try
        if not needs_browser(response):
            return response
        await self._make_way(request, response)
        timeout = request.meta.get("download_timeout", self._options.timeout)
        rendering = await self._rendering(request, response, timeout, request.meta.get("download_latency", 0))
        if rendering.was_still_growing:
            self._gate.tell(
                "scroll", response.url, f"{response.url} keeps growing as it is scrolled; its end was not read"
            )
        if rendering.content_type:
            self._crawler.stats.inc_value("crawlkit/render/pages")
        request.meta[meta.SCRIPTED] = rendering.scripted()
        return rendering.applied_to(response)

    async def close(self) -> None:
        await self._browser.close()

    async def _make_way(self, request: Request, response: Response) -> None:
        """The middlewares see this response only after its scripts have run, and those need its lane and cookies."""
        if cookies := self._crawler.get_downloader_middleware(CookiesMiddleware):
            await cookies.process_response(request, response)
        if turn := self._crawl.pacing.turns.get(request):
            turn.end()

    async def _rendering(self, request: Request, response: Response, timeout: float, spent: float) -> Rendering:
        try:
            return await self._browser.render(response, timeout, spent, self.loader.load)
        except LaunchError as error:
            self._crawl.stopper.stop("error", error)
            raise StoppedError from None
