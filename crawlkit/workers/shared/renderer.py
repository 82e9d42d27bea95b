"""The lead's part in rendering on workers. What a page's scripts ask for still passes the lead's middlewares."""

import asyncio

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlkit.downloadhandlers.browser.downloads import Download, PageRequest
from crawlkit.downloadhandlers.browser.handler import RenderHandler
from crawlkit.downloadhandlers.browser.renderer import Renderer
from crawlkit.downloadhandlers.browser.rendering import Rendering
from crawlkit.downloadhandlers.messages import FetchRequest
from crawlkit.engine.registry import shared
from crawlkit.workers.shared.lead import Lead
from crawlkit.workers.shared.messages import Job, Kind, Result, encode_answer
from crawlkit.workers.shared.queues import Channel
from crawlkit.workers.shared.readings import Readings
from crawlkit.workers.shared.secrecy import Secrecy

_TICK = 0.1


class SharingRenderer(Renderer):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._lead, self._readings, self._secrecy = shared(crawler, Lead), shared(crawler, Readings), Secrecy(crawler)
        self._lead.serve_load = lambda *load: asyncio.create_task(self._serve(*load))

    async def _rendering(self, request: Request, response: Response, timeout: float, spent: float) -> Rendering:
        render_here = super()._rendering
        if not (answer := self._secrecy.shown(response, to_scripts=True)):
            return await render_here(request, response, timeout, spent)

        async def here(_: Job) -> Result:
            return Result(rendering=await render_here(request, response, timeout, spent))

        answer.seconds = spent
        job = Job(FetchRequest(response.url), self._readings.page_of(request), render_timeout=timeout, answer=answer)
        result = await self._lead.share(job, here)
        if result.error:
            raise result.error
        assert result.rendering
        self._readings.note(request, result)
        return result.rendering

    async def _serve(self, channel: Channel, number: int, wanted: PageRequest) -> None:
        download = self.loader.load(wanted)
        response = await _outcome(download, channel, number) if download else None
        if response is None:
            channel.post(Kind.LOADED, number, None)
        elif answer := self._secrecy.shown(response, to_scripts=True):
            channel.post(Kind.LOADED, number, encode_answer(answer))
        else:
            channel.post(Kind.WITHHELD, number)


class SharingRenderHandler(RenderHandler):
    renderer_class = SharingRenderer


async def _outcome(download: Download, channel: Channel, number: int) -> Response | None:
    """The worker is told when the download is held, since the page's clock then stops."""
    outcome, is_held = asyncio.create_task(download.outcome()), False
    try:
        while not (await asyncio.wait([outcome], timeout=_TICK))[0]:
            if is_held != download.is_held:
                is_held = not is_held
                channel.post(Kind.HELD, number, is_held)
        return outcome.result()
    finally:
        outcome.cancel()
