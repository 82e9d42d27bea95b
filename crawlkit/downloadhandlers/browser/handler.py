"""The download handler for `render=true`: a layer on the one that fetches."""

from copy import copy
from weakref import WeakKeyDictionary, ref

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.misc import build_from_crawler, load_object

from crawlkit.downloadhandlers.browser.loader import DOWNLOAD
from crawlkit.downloadhandlers.browser.renderer import Renderer
from crawlkit.engine import meta
from crawlkit.engine.site_crawl import SiteComponent
from crawlkit.store.queued_url import Role

# http and https have a handler each, and one browser.
_renderers: WeakKeyDictionary[Crawler, ref[Renderer]] = WeakKeyDictionary()


class RenderHandler(SiteComponent):
    lazy = False
    renderer_class = Renderer

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._fetching = build_from_crawler(load_object(crawler.settings["_CRAWLKIT_FETCHING_HANDLER"]), crawler)
        self._stopper = self._crawl.stopper
        if crawler not in _renderers or (renderer := _renderers[crawler]()) is None:
            renderer = self.renderer_class(crawler)  # type: ignore[arg-type]  # UNTIL-PATCHED: self._crawl
            _renderers[crawler] = ref(renderer)
        self._renderer = renderer

    async def download_request(self, request: Request) -> Response:
        with self._stopper.interruptible():
            return await self._download(request)

    async def _download(self, request: Request) -> Response:
        if download := request.meta.get(DOWNLOAD):
            with download.sending():
                return await self._fetch(request)
        # These are compared with a page that was rendered.
        if request.meta.get(meta.PROBE) or request.meta.get(meta.SESSION) == meta.CHECKING:
            return await self._renderer.render(request, await self._fetch(request))
        queued = meta.queued_of(request)
        if queued is None or queued.role == Role.SITEMAP:
            return await self._fetch(request)
        response = self._loaded_already(request) or await self._fetch(request)
        return await self._renderer.render(request, response) if queued.internal else response

    async def close(self) -> None:
        await self._renderer.close()
        await self._fetching.close()

    async def _fetch(self, request: Request) -> Response:
        response: Response = await self._fetching.download_request(request)
        return response

    def _loaded_already(self, request: Request) -> Response | None:
        """A page's scripts and styles are among its links, and the browser has had them fetched."""
        kept = self._renderer.loader.downloads.kept(request.url)
        if kept is None or kept.request is None:
            return None
        request.meta.update({key: kept.meta[key] for key in ("download_latency", meta.SIZE) if key in kept.meta})
        again = copy(kept)  # `replace` would have Scrapy guess at the charset
        again.request = request
        return again
