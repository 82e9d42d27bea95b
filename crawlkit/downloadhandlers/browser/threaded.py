"""Runs the browser beside a crawl whose event loop cannot start Playwright's driver, as on Windows."""

import asyncio
from collections.abc import Callable

from scrapy.http import Response
from scrapy.settings import Settings

from crawlkit.downloadhandlers.browser.chromium import Chromium
from crawlkit.downloadhandlers.browser.downloads import Download, Load, Subrequest
from crawlkit.downloadhandlers.browser.rendered_page import RenderedPage
from crawlkit.options import Options
from crawlkit.workers import loops


def new_browser(options: Options, settings: Settings, notice: Callable[[str], None]) -> "Chromium | ThreadedChromium":
    """Return a browser that can be used from the running loop."""
    kind = Chromium if loops.can_run_subprocesses() else ThreadedChromium
    return kind(options, settings, notice)


class ThreadedChromium:
    """Runs a `Chromium` on a loop of its own. The requests of its pages, and its notices, go back to the crawl's."""

    def __init__(self, options: Options, settings: Settings, notice: Callable[[str], None]) -> None:
        self._browser = Chromium(options, settings, loops.on_this_loop(notice))
        self._thread: loops.LoopThread | None = None

    async def render(self, response: Response, timeout: float, spent: float, load: Load) -> RenderedPage:
        """See `Chromium.render`."""
        if self._thread is None:
            self._thread = loops.LoopThread("crawlkit-browser", loops.new_subprocess_loop)
        crawl_loop = asyncio.get_running_loop()

        def load_in_the_crawl(wanted: Subrequest) -> Download:
            return _RelayedDownload(crawl_loop, load, wanted)

        return await loops.run_on(self._thread.loop, self._browser.render(response, timeout, spent, load_in_the_crawl))

    async def close(self) -> None:
        thread = self._thread
        self._thread = None
        if thread:
            try:
                await loops.run_on(thread.loop, self._browser.close())
            finally:
                await asyncio.to_thread(thread.close)


class _RelayedDownload(Download):
    """Stands in, on the browser's loop, for a download on the crawl's."""

    def __init__(self, crawl_loop: asyncio.AbstractEventLoop, load: Load, wanted: Subrequest) -> None:
        self._real: Download | None = None
        super().__init__(self._relay(crawl_loop, load, wanted))

    @property
    def is_held(self) -> bool:
        return self._real.is_held if self._real else not self.task.done()

    async def _relay(self, crawl_loop: asyncio.AbstractEventLoop, load: Load, wanted: Subrequest) -> Response | None:
        return await loops.run_on(crawl_loop, self._download(load, wanted))

    async def _download(self, load: Load, wanted: Subrequest) -> Response | None:
        self._real = load(wanted)
        return await self._real.outcome() if self._real else None

    def _drop(self) -> None:
        self.task.cancel()
