"""A worker's browser. It fetches nothing itself: whatever a page needs is a task for the lead."""

import asyncio
from collections.abc import Callable
from functools import partial
from uuid import uuid4

from scrapy import Request
from scrapy.http import Response
from scrapy.settings import Settings

from crawlkit import urls
from crawlkit.downloadhandlers.browser.downloads import Download, DownloadCache, Subrequest
from crawlkit.downloadhandlers.browser.program import find_browser
from crawlkit.downloadhandlers.browser.rendered_page import RenderedPage
from crawlkit.downloadhandlers.messages import FetchResponse
from crawlkit.options import Options
from crawlkit.workers.job import PageResult
from crawlkit.workers.shared.queues import REDIS_ERRORS, TaskQueue

# The progress of a page's request: it waits for the crawl's pace, or for the site.
HELD = "held"
SENT = "sent"
PROGRESS_SECONDS = 0.1


class _DownloadByLead(Download):
    """A page's request, as a task in the lead's queue."""

    def __init__(self, queue: TaskQueue[Subrequest, PageResult], wanted: Subrequest) -> None:
        self._queue = queue
        self._is_held = False
        self.is_withheld = False
        self.is_lost = False
        super().__init__(self._fetch(wanted))

    @property
    def is_held(self) -> bool:
        return self._is_held and not self.task.done()

    async def _fetch(self, wanted: Subrequest) -> Response | None:
        task_id = uuid4().hex
        call = asyncio.create_task(self._queue.call(wanted, task_id))
        try:
            while not call.done():
                await asyncio.wait([call], timeout=PROGRESS_SECONDS)
                if not call.done() and (progress := await self._queue.results.get_progress(task_id)):
                    self._is_held = progress.state == HELD
            result = call.result()
        except REDIS_ERRORS:
            result = None
        finally:
            call.cancel()
        if result is None:
            self.is_lost = True
            return None
        self.is_withheld = result.is_withheld
        return scrapy_response(wanted.url, result.response) if result.response else None

    def _drop(self) -> None:
        self.task.cancel()


class WorkerBrowser:
    """Renders pages in this machine's Chromium."""

    def __init__(
        self,
        options: Options,
        settings: Settings,
        loads: TaskQueue[Subrequest, PageResult],
        notice: Callable[[str], None],
    ) -> None:
        """Raises `OptionError` if this machine has no browser."""
        find_browser(options)
        from crawlkit.downloadhandlers.browser.threaded import new_browser  # it needs the `render` extra

        self._browser = new_browser(options, settings, notice)
        self._loads = loads
        self._shared = DownloadCache()

    async def render(self, response: Response, timeout: float, spent: float) -> RenderedPage | None:
        """Render a page. None: its scripts use a credential. Raises `FetchError`, `LaunchError` or `RuntimeError`."""
        downloads: list[_DownloadByLead] = []
        sends_credential = False

        def load(wanted: Subrequest) -> Download | None:
            nonlocal sends_credential
            if "authorization" in wanted.headers:
                sends_credential = True
                return None
            start = partial(_DownloadByLead, self._loads, wanted)
            key = (urls.site(wanted.page), wanted.url)  # what one site's pages may load, another's may not
            download = self._shared.share(key, start) if wanted.is_shared else start()
            assert isinstance(download, _DownloadByLead)
            downloads.append(download)
            return download

        rendering = await self._browser.render(response, timeout, spent, load)
        if any(download.is_lost for download in downloads):
            raise RuntimeError("a request of the page was lost on its way to the lead")
        if sends_credential or any(download.is_withheld for download in downloads):
            return None
        return rendering

    async def close(self) -> None:
        await self._browser.close()


def scrapy_response(url: str, fetched: FetchResponse) -> Response:
    """Make a response as the browser's code takes it."""
    request = Request(url, meta={"verbatim_url": True})
    response = Response(request.url, fetched.status, body=fetched.body, request=request)
    dict.update(response.headers, fetched.headers)  # they are in Scrapy's form already
    return response
