"""The browser's requests as Scrapy's, so that each passes the downloader middlewares as a page's does."""

import asyncio
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

DOWNLOAD = "_crawlkit_render_download"  # a key of `Request.meta`

_MOST_KEPT_BYTES = 128 * 1024 * 1024
_BYTES_FOR_AN_ENTRY = 4096
_PASSING_STATUSES = (408, 429)


class Download:
    """One request with its retries. It is dropped when the last page that waits for it is closed."""

    def __init__(self, crawler: Crawler, url: str, method: str, headers: dict[str, str]) -> None:
        self.dropped = False
        self._waiters = 0
        self._sender: asyncio.Task[Any] | None = None
        notes = {"verbatim_url": True, "dont_redirect": True, DOWNLOAD: self}
        request = Request(url, NO_CALLBACK, method, headers, meta=notes, dont_filter=True)
        self.task = asyncio.create_task(_outcome(crawler, request))

    @property
    def is_held(self) -> bool:
        """Whether it waits for crawlkit (a delay, a lane, a retry) rather than for the site."""
        return self._sender is None and not self.task.done()

    async def outcome(self) -> Response | Exception:
        self._waiters += 1
        try:
            return await asyncio.shield(self.task)
        finally:
            self._waiters -= 1
            if not self._waiters and not self.task.done():
                self.dropped = True
                if self._sender:
                    self._sender.cancel()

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


class Downloads:
    """Starts downloads, and keeps those of scripts and styles, which most pages of a site share."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._running: dict[str, Download] = {}
        self._kept: OrderedDict[str, tuple[Download, Response]] = OrderedDict()
        self._kept_bytes = 0

    def start(self, url: str, method: str, headers: dict[str, str]) -> Download:
        self._crawler.stats.inc_value("crawlkit/render/requests")
        return Download(self._crawler, url, method, headers)

    def share(self, url: str, headers: dict[str, str]) -> Download:
        if url in self._kept:
            self._kept.move_to_end(url)
            return self._kept[url][0]
        if url not in self._running or self._running[url].dropped:
            download = self._running[url] = self.start(url, "GET", headers)
            download.task.add_done_callback(lambda _: self._ended(url, download))
        return self._running[url]

    def kept(self, url: str) -> Response | None:
        return self._kept[url][1] if url in self._kept else None

    def _ended(self, url: str, download: Download) -> None:
        if self._running.get(url) is not download:
            return
        del self._running[url]
        response = None if download.task.cancelled() else download.task.result()
        if isinstance(response, Response) and response.status < 500 and response.status not in _PASSING_STATUSES:
            self._kept[url] = download, response
            self._kept_bytes += _weight(response)
            while self._kept_bytes > _MOST_KEPT_BYTES:
                _, (_, oldest) = self._kept.popitem(last=False)
                self._kept_bytes -= _weight(oldest)


async def _outcome(crawler: Crawler, request: Request) -> Response | Exception:
    try:
        return await crawler.engine.download_async(request)
    except Exception as error:
        return error


def _weight(response: Response) -> int:
    return len(response.body) + _BYTES_FOR_AN_ENTRY
