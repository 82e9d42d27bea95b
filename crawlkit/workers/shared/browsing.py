"""A worker's browser. It fetches nothing itself: the lead is asked for whatever a page needs."""

import asyncio
from functools import partial
from itertools import count
from typing import Any

from scrapy.http import Response
from scrapy.settings import Settings

from crawlkit import urls
from crawlkit.downloadhandlers.browser.downloads import Download, PageRequest, SharedDownloads
from crawlkit.downloadhandlers.browser.program import find_browser
from crawlkit.downloadhandlers.browser.rendering import Rendering
from crawlkit.options import Options
from crawlkit.workers.shared.messages import Kind, decode_answer, response_of
from crawlkit.workers.shared.queues import Channel


class SecretError(Exception):
    """Rendering the page here would put a credential in Redis."""


class _LeadsDownload(Download):
    def __init__(self, channel: Channel, number: int, wanted: PageRequest) -> None:
        self._channel, self._number, self.url = channel, number, wanted.url
        self.answer: asyncio.Future[Response | None] = asyncio.get_running_loop().create_future()
        self.lead_holds_it = self.is_withheld = False
        channel.post(Kind.LOAD, number, wanted)
        super().__init__(self._wait())

    @property
    def is_held(self) -> bool:
        return self.lead_holds_it and not self.task.done()

    async def _wait(self) -> Response | None:
        return await self.answer

    def _drop(self) -> None:
        self._channel.post(Kind.DROP, self._number)
        self.answer.cancel()


class Browsing:
    def __init__(self, options: Options, settings: Settings, channel: Channel) -> None:
        """Raises `OptionError` if this machine has no browser."""
        find_browser(options)
        from crawlkit.downloadhandlers.browser.browser import Browser  # it needs the `render` extra

        self._browser = Browser(options, settings, partial(channel.post, Kind.NOTICE))
        self._channel, self._numbers, self._shared = channel, count(), SharedDownloads()
        self._awaited: dict[int, _LeadsDownload] = {}

    async def render(self, response: Response, timeout: float, spent: float) -> Rendering:
        downloads: list[Download] = []
        is_secret = False

        def load(wanted: PageRequest) -> Download | None:
            nonlocal is_secret
            is_secret = is_secret or "authorization" in wanted.headers
            if is_secret:
                return None
            start = partial(self._start, wanted)
            # What one site's pages may load, another's may not.
            downloads.append(
                self._shared.share((urls.site(wanted.page), wanted.url), start) if wanted.is_shared else start()
            )
            return downloads[-1]

        try:
            return await self._browser.render(response, timeout, spent, load)
        finally:  # whatever came of the page is not what the lead would get
            if is_secret or any(isinstance(each, _LeadsDownload) and each.is_withheld for each in downloads):
                raise SecretError

    def take(self, kind: int, number: int, value: Any = None) -> None:
        download = self._awaited.get(number)
        if download is None or download.answer.done():
            return
        if kind == Kind.HELD:
            download.lead_holds_it = value
        else:
            download.is_withheld, answer = kind == Kind.WITHHELD, decode_answer(value)
            download.answer.set_result(response_of(download.url, answer) if answer else None)

    async def close(self) -> None:
        await self._browser.close()

    def _start(self, wanted: PageRequest) -> Download:
        number = next(self._numbers)
        download = self._awaited[number] = _LeadsDownload(self._channel, number, wanted)
        download.task.add_done_callback(lambda _: self._awaited.pop(number))
        return download
