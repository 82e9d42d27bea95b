"""The browser's requests as Scrapy's, so that each passes the downloader middlewares as a page's does."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from crawlkit import urls
from crawlkit.downloadhandlers.browser.downloads import Download, PageRequest, SharedDownloads
from crawlkit.downloadhandlers.browser.gate import Gate

DOWNLOAD = "_crawlkit_render_download"  # a key of `Request.meta`


class Loader:
    def __init__(self, crawler: Crawler, gate: Gate) -> None:
        self._crawler, self._gate = crawler, gate
        self.downloads = SharedDownloads()  # by URL

    def load(self, wanted: PageRequest) -> Download | None:
        if not self._gate.admits(urls.resolve(wanted.url).url, wanted.method, wanted.page):
            return None
        start = partial(ScrapyDownload, self._crawler, self._gate, wanted)
        return self.downloads.share(wanted.url, start) if wanted.is_shared else start()


class ScrapyDownload(Download):
    def __init__(self, crawler: Crawler, gate: Gate, wanted: PageRequest) -> None:
        crawler.stats.inc_value("crawlkit/render/requests")
        self._sender: asyncio.Task[Any] | None = None
        notes = {"verbatim_url": True, "dont_redirect": True, DOWNLOAD: self}
        request = Request(wanted.url, NO_CALLBACK, wanted.method, wanted.headers, meta=notes, dont_filter=True)
        super().__init__(_outcome(crawler, gate, request))

    @property
    def is_held(self) -> bool:
        return self._sender is None and not self.task.done()

    @contextmanager
    def sending(self) -> Iterator[None]:
        """For the download handler. Cancelling `download_async` would not reach the task that sends."""
        if self.dropped:
            raise IgnoreRequest("no page waits for it any more")
        self._sender = asyncio.current_task()
        try:
            yield
        except asyncio.CancelledError:
            if self.dropped and self._sender and not self._sender.uncancel():  # Scrapy would wait for ever
                raise IgnoreRequest("no page waits for it any more") from None
            raise
        finally:
            self._sender = None

    def _drop(self) -> None:
        if self._sender:
            self._sender.cancel()


async def _outcome(crawler: Crawler, gate: Gate, request: Request) -> Response | None:
    try:
        return await crawler.engine.download_async(request)
    except Exception as error:
        if not request.meta[DOWNLOAD].dropped:
            gate.failed(request.url, error)
        return None
