"""The download handler for `render=true`: a layer on the one that fetches."""

from copy import copy
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.misc import build_from_crawler, load_object

from crawlkit.crawling import meta
from crawlkit.crawling.shared import options_of, shared
from crawlkit.crawling.wiring import fetching_handler
from crawlkit.downloadhandlers.browser.downloads import DOWNLOAD
from crawlkit.downloadhandlers.browser.renderer import Renderer
from crawlkit.store.queued_url import Role


class RenderHandler:
    lazy = False

    def __init__(self, crawler: Crawler) -> None:
        self._fetching = build_from_crawler(load_object(fetching_handler(options_of(crawler))), crawler)
        self._renderer = shared(crawler, Renderer)  # http and https have a handler each, and one browser

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def download_request(self, request: Request) -> Response:
        if download := request.meta.get(DOWNLOAD):
            with download.sending():
                return await self._fetch(request)
        ticket = meta.ticket_of(request)
        if ticket is None or ticket.role == Role.SITEMAP:
            return await self._fetch(request)
        response = self._loaded_already(request) or await self._fetch(request)
        return await self._renderer.render(request, response) if ticket.internal else response

    async def close(self) -> None:
        await self._renderer.close()
        await self._fetching.close()

    async def _fetch(self, request: Request) -> Response:
        response: Response = await self._fetching.download_request(request)
        return response

    def _loaded_already(self, request: Request) -> Response | None:
        """A page's scripts and styles are among its links, and the browser has had them fetched."""
        kept = self._renderer.downloads.kept(request.url)
        if kept is None or kept.request is None:
            return None
        request.meta.update({key: kept.meta[key] for key in ("download_latency", meta.SIZE) if key in kept.meta})
        again = copy(kept)  # `replace` would have Scrapy guess at the charset
        again.request = request
        return again
