"""The lead's part in rendering on workers. What a page's scripts ask for still passes the lead's middlewares."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.http import Response
from taskiq.depends.progress_tracker import TaskProgress

from crawlkit.downloadhandlers.browser.downloads import Download, Subrequest
from crawlkit.downloadhandlers.browser.handler import Renderer, RenderHandler
from crawlkit.downloadhandlers.browser.rendered_page import RenderedPage
from crawlkit.downloadhandlers.messages import FetchResponse
from crawlkit.engine.reading import plain_headers
from crawlkit.parsing.reader import Received
from crawlkit.workers.job import PageJob, PageResult, Step
from crawlkit.workers.shared.browsing import HELD, PROGRESS_SECONDS, SENT
from crawlkit.workers.shared.handler import accept, page_to_read
from crawlkit.workers.shared.lead import Round, lead_of

if TYPE_CHECKING:
    from crawlkit.engine.site_crawl import SiteCrawl


class SharingRenderer(Renderer):
    """Sends pages to the workers' browsers in turn, and fetches for those pages as it does for its own."""

    def __init__(self, crawl: "SiteCrawl") -> None:
        super().__init__(crawl)
        self._lead = lead_of(self._crawl)
        self._lead.serve_load = self._serve_load
        self._shares = True
        self._open_pages: list[str] = []  # in a worker's browser

    async def _rendering(self, request: Request, response: Response, timeout: float, spent: float) -> RenderedPage:
        if self._shares and self._lead.guard.is_public(request) and self._lead.is_workers_turn(Step.RENDER):
            url = page_to_read(self._crawl, request)
            page = Received(url or response.url, response.status, plain_headers(response), response.body, response.url)
            with self._open(response.url):
                result = await self._lead.send(
                    PageJob(page=page, read_as=url, render_timeout=timeout, seconds_spent=spent)
                )
            if result and result.is_withheld:
                self._shares = False
                self._lead.tell(
                    "the site's scripts use credentials, which stay out of Redis, so the lead renders alone"
                )
            elif result:
                accept(request, result)
                assert result.rendering
                return result.rendering
        return await super()._rendering(request, response, timeout, spent)

    @contextmanager
    def _open(self, url: str) -> Iterator[None]:
        self._open_pages.append(url)
        try:
            yield
        finally:
            self._open_pages.remove(url)

    def _is_wanted(self, wanted: Subrequest) -> bool:
        """Whether a page may still wait for a request. Other pages wait for a script or a style too."""
        return bool(self._open_pages) if wanted.is_shared else wanted.page in self._open_pages

    async def _serve_load(self, current: Round, wanted: Subrequest, task_id: str) -> PageResult:
        """Fetch what a page in a worker's browser asks for, if the crawl's rules allow it."""
        download = self.loader.load(wanted) if self._is_wanted(wanted) else None
        response = await self._wait_for(download, current, wanted, task_id) if download else None
        if response is None:
            return PageResult()
        assert response.request
        if not self._lead.guard.is_public(response.request, wanted.headers):
            return PageResult(is_withheld=True)
        return PageResult(response=FetchResponse(response.status, plain_headers(response), response.body))

    async def _wait_for(self, download: Download, current: Round, wanted: Subrequest, task_id: str) -> Response | None:
        """Wait for a download, and report whether the pace holds it, since the page's clock then stops."""
        outcome = asyncio.create_task(download.outcome())
        reported = SENT
        try:
            while self._is_wanted(wanted) and not current.is_over:
                done, _ = await asyncio.wait([outcome], timeout=PROGRESS_SECONDS)
                if done:
                    return outcome.result()
                state = HELD if download.is_held else SENT
                if state == HELD:
                    current.postpone_renderings()
                if state != reported:
                    await current.queues.loads.results.set_progress(task_id, TaskProgress(state=state, meta=None))
                    reported = state
            return None
        finally:
            outcome.cancel()


class SharingRenderHandler(RenderHandler):
    """The download handler of a shared crawl with `render`."""

    renderer_class = SharingRenderer
