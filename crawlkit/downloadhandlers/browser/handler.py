"""The download handler for `render`, which adds the browser to the handler that fetches."""

from copy import copy
from weakref import WeakKeyDictionary, ref

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.misc import build_from_crawler, load_object

from crawlkit.downloadermiddlewares.cookies import CookiesMiddleware
from crawlkit.downloadhandlers.browser.chromium import LaunchError
from crawlkit.downloadhandlers.browser.downloads import DOWNLOAD, RenderNotices, SubrequestLoader
from crawlkit.downloadhandlers.browser.rendered_page import RenderedPage
from crawlkit.downloadhandlers.browser.rendering import needs_browser, with_rendering
from crawlkit.downloadhandlers.browser.threaded import new_browser
from crawlkit.engine import meta
from crawlkit.engine.site_crawl import SiteComponent, SiteCrawl
from crawlkit.engine.stopping import StoppedError
from crawlkit.store.queued_url import Role


class Renderer:
    """Renders the responses of one crawl, and owns its browser."""

    def __init__(self, crawl: SiteCrawl) -> None:
        self._crawl = crawl
        self._crawler = crawl.crawler
        self._browser = new_browser(crawl.options, crawl.crawler.settings, crawl.notices.add)
        self._notices = RenderNotices(crawl.notices.add)
        self.loader = SubrequestLoader(crawl, self._notices)

    async def render(self, request: Request, response: Response) -> Response:
        """Return the response as its scripts leave it. Any but a 2xx HTML page with scripts is returned as it is."""
        request.meta.pop(meta.SCRIPTED, None)  # left by an earlier try
        if not needs_browser(response):
            return response
        await self._release_lane_and_cookies(request, response)
        timeout = request.meta.get("download_timeout", self._crawl.options.timeout)
        rendering = await self._rendering(request, response, timeout, request.meta.get("download_latency", 0))
        if rendering.was_still_growing:
            message = f"{response.url} keeps growing as it is scrolled; its end was not read"
            self._notices.add("scroll", response.url, message)
        if rendering.content_type:
            self._crawler.stats.inc_value("crawlkit/render/pages")
        request.meta[meta.SCRIPTED] = rendering.scripted()
        return with_rendering(response, rendering)

    async def close(self) -> None:
        await self._browser.close()

    async def _release_lane_and_cookies(self, request: Request, response: Response) -> None:
        """Store the response's cookies and free its lane, since the page's own requests need both.

        The middlewares that would do so see the response only after its scripts have run.
        """
        if cookies := self._crawler.get_downloader_middleware(CookiesMiddleware):
            await cookies.process_response(request, response)
        if turn := self._crawl.pacing.turns.get(request):
            turn.end()

    async def _rendering(self, request: Request, response: Response, timeout: float, spent: float) -> RenderedPage:
        """Run the page in this process's browser, and stop the crawl if that does not start."""
        try:
            return await self._browser.render(response, timeout, spent, self.loader.load)
        except LaunchError as error:
            self._crawl.stopper.stop("error", error)
            raise StoppedError from None


# Scrapy builds one handler for http and one for https, and the two share a browser.
_renderers: WeakKeyDictionary[Crawler, ref[Renderer]] = WeakKeyDictionary()


class RenderHandler(SiteComponent):
    """Fetches each request with the crawl's other handler, and renders the pages in scope."""

    lazy = False
    renderer_class = Renderer

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._fetching = build_from_crawler(load_object(crawler.settings["_CRAWLKIT_FETCHING_HANDLER"]), crawler)
        renderer = _renderers[crawler]() if crawler in _renderers else None
        if renderer is None:
            renderer = self.renderer_class(self._crawl)
            _renderers[crawler] = ref(renderer)
        self._renderer = renderer

    async def download_request(self, request: Request) -> Response:
        with self._crawl.stopper.interruptible():
            return await self._download(request)

    async def close(self) -> None:
        await self._renderer.close()
        await self._fetching.close()

    async def _download(self, request: Request) -> Response:
        if download := request.meta.get(DOWNLOAD):  # a page in the browser has requested it
            with download.sending():
                return await self._fetch(request)
        if request.meta.get(meta.PROBE) or request.meta.get(meta.SESSION) == meta.CHECKING:
            # The response will be compared with a page that was rendered.
            return await self._renderer.render(request, await self._fetch(request))
        queued = meta.queued_of(request)
        if queued is None or queued.role == Role.SITEMAP:
            return await self._fetch(request)
        response = self._cached_response(request) or await self._fetch(request)
        return await self._renderer.render(request, response) if queued.internal else response

    async def _fetch(self, request: Request) -> Response:
        response: Response = await self._fetching.download_request(request)
        return response

    def _cached_response(self, request: Request) -> Response | None:
        """Return the response for a script or style that the browser has loaded, and the crawl now meets as a link."""
        cached = self._renderer.loader.cache.response_for(request.url)
        if cached is None or cached.request is None:
            return None
        for key in ("download_latency", meta.SIZE):
            if key in cached.meta:
                request.meta[key] = cached.meta[key]
        response = copy(cached)  # `replace` would have Scrapy guess at the charset
        response.request = request
        return response
