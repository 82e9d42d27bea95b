"""Sends the requests that a page in the browser makes, each through the downloader middlewares."""

import asyncio
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Callable, Coroutine, Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from crawlkit import urls
from crawlkit.auth.action_signs import pattern_of
from crawlkit.downloadermiddlewares.robots import ForbiddenError
from crawlkit.urls.outcomes import Fault, FetchError

if TYPE_CHECKING:
    from crawlkit.engine.site_crawl import SiteCrawl

DOWNLOAD = "_crawlkit_render_download"  # the key in `Request.meta` of the request's `ScrapyDownload`

_READING_METHODS = ("GET", "HEAD")
_MOST_NOTICES_OF_A_KIND = 10
_MOST_CACHED_BYTES = 128 * 1024 * 1024
_BYTES_FOR_AN_ENTRY = 4096  # beside its body
_TEMPORARY_STATUSES = (408, 429)  # as well as every 5xx


class Subrequest(NamedTuple):
    """A request that a page in the browser makes, for a script, a style or data."""

    url: str
    method: str
    headers: dict[str, str]
    page: str  # the URL of the page that makes it
    is_shared: bool  # a script or a style, which is fetched once for all pages


class Download(ABC):
    """One request with its retries. It is dropped when the last page that waits for it is closed."""

    def __init__(self, work: Coroutine[Any, Any, Response | None]) -> None:
        self.dropped = False
        self._waiters = 0
        self.task = asyncio.create_task(work)

    @property
    @abstractmethod
    def is_held(self) -> bool:
        """Whether it waits for crawlkit (a delay, a lane, a retry) rather than for the site."""

    async def outcome(self) -> Response | None:
        """Wait for the response. None means that the request was refused or failed."""
        self._waiters += 1
        try:
            return await asyncio.shield(self.task)
        finally:
            self._waiters -= 1
            if not self._waiters and not self.task.done():
                self.dropped = True
                self._drop()

    @abstractmethod
    def _drop(self) -> None:
        """Give the request up, since no page waits for it any more."""


Load = Callable[[Subrequest], Download | None]  # starts a download, or gives None if the request may not be sent


class ScrapyDownload(Download):
    """A download through the crawl's own engine."""

    def __init__(self, crawler: Crawler, wanted: Subrequest, on_error: Callable[[str, Exception], None]) -> None:
        crawler.stats.inc_value("crawlkit/render/requests")
        self._sender: asyncio.Task[Any] | None = None
        meta = {"verbatim_url": True, "dont_redirect": True, DOWNLOAD: self}
        request = Request(wanted.url, NO_CALLBACK, wanted.method, wanted.headers, meta=meta, dont_filter=True)
        super().__init__(self._send(crawler, request, on_error))

    @property
    def is_held(self) -> bool:
        return self._sender is None and not self.task.done()

    @contextmanager
    def sending(self) -> Iterator[None]:
        """Mark the task in which the download handler sends the request, so that it can be cancelled.

        Cancelling `download_async` would not reach that task.
        """
        if self.dropped:
            raise IgnoreRequest("no page waits for it any more")
        self._sender = asyncio.current_task()
        try:
            yield
        except asyncio.CancelledError:
            if self.dropped and self._sender and not self._sender.uncancel():
                # Scrapy would wait for ever for a download that ends by being cancelled.
                raise IgnoreRequest("no page waits for it any more") from None
            raise
        finally:
            self._sender = None

    async def _send(
        self, crawler: Crawler, request: Request, on_error: Callable[[str, Exception], None]
    ) -> Response | None:
        try:
            return await crawler.engine.download_async(request)
        except Exception as error:
            if not self.dropped:
                on_error(request.url, error)
            return None

    def _drop(self) -> None:
        if self._sender:
            self._sender.cancel()


class DownloadCache:
    """Caches the downloads of scripts and styles, which most pages of a site have in common."""

    def __init__(self) -> None:
        self._running: dict[Hashable, Download] = {}
        self._finished: OrderedDict[Hashable, tuple[Download, Response]] = OrderedDict()  # least recently used first
        self._bytes = 0

    def share(self, key: Hashable, start: Callable[[], Download]) -> Download:
        """Return the finished or running download for the key, or else start one."""
        if key in self._finished:
            self._finished.move_to_end(key)
            download, _ = self._finished[key]
            return download
        if key not in self._running or self._running[key].dropped:
            download = start()
            download.task.add_done_callback(lambda _: self._on_done(key, download))
            self._running[key] = download
        return self._running[key]

    def response_for(self, key: Hashable) -> Response | None:
        if key not in self._finished:
            return None
        _, response = self._finished[key]
        return response

    def _on_done(self, key: Hashable, download: Download) -> None:
        if self._running.get(key) is not download:  # it was dropped, and another has taken its place
            return
        del self._running[key]
        response = None if download.task.cancelled() else download.task.result()
        if response is None or response.status >= 500 or response.status in _TEMPORARY_STATUSES:
            return
        self._finished[key] = (download, response)
        self._bytes += _size_of(response)
        while self._bytes > _MOST_CACHED_BYTES:
            _, (_, oldest) = self._finished.popitem(last=False)
            self._bytes -= _size_of(oldest)


def _size_of(response: Response) -> int:
    return len(response.body) + _BYTES_FOR_AN_ENTRY


class RenderNotices:
    """Gives one notice for each subject, and only a few of each kind, since every page may repeat a fault."""

    def __init__(self, notice: Callable[[str], None]) -> None:
        self._notice = notice
        self._subjects: dict[str, set[str]] = {}  # by kind

    def add(self, kind: str, subject: str, message: str) -> None:
        subjects = self._subjects.setdefault(kind, set())
        if subject not in subjects and len(subjects) < _MOST_NOTICES_OF_A_KIND:
            subjects.add(subject)
            self._notice(f"render: {message}")


class SubrequestLoader:
    """Starts the requests of pages that the crawl's rules allow, and tells the user about the others."""

    def __init__(self, crawl: "SiteCrawl", notices: RenderNotices) -> None:
        self._crawl = crawl
        self._notices = notices
        self.cache = DownloadCache()  # by URL

    def load(self, wanted: Subrequest) -> Download | None:
        """Start a download or join one. None means that the request may not be sent."""
        if not self._allows(wanted):
            return None
        start = partial(ScrapyDownload, self._crawl.crawler, wanted, self._report_failure)
        return self.cache.share(wanted.url, start) if wanted.is_shared else start()

    def _allows(self, wanted: Subrequest) -> bool:
        """Whether the request may be sent. If not, a notice says why."""
        url = urls.resolve(wanted.url).url
        site = urls.site(url)
        # Under `stay_under` a page's scripts are seldom in its folder, so its whole host is open to it.
        is_own_site = site == urls.site(wanted.page) or url in self._crawl.scope
        if not is_own_site and not self._crawl.options.check_external:
            self._notices.add("scope", site, f"what pages ask of {site} is not loaded; check_external=true loads it")
            return False
        if wanted.method not in _READING_METHODS:
            message = f"a script's {wanted.method} to {url} is not sent, since a crawl only reads"
            self._notices.add("method", site, message)
            return False
        if self._crawl.actions.forbids(url):
            pattern = pattern_of(url)
            message = f"{pattern} is not loaded, as it may change something; see allow_actions"
            self._notices.add("action", pattern, message)
            return False
        return True

    def _report_failure(self, url: str, error: Exception) -> None:
        site = urls.site(url)
        cause = error.file.failure if isinstance(error, ForbiddenError) else error
        if isinstance(cause, FetchError) and cause.kind == Fault.PRIVATE:
            message = f"{site} has a private address; private_hosts=true lets pages load from it"
            self._notices.add("private", site, message)
        elif isinstance(error, ForbiddenError):
            self._notices.add("robots", site, f"{url} is not loaded, so pages may lack links: {error}")
        elif isinstance(error, FetchError):
            self._notices.add("failure", site, f"{url} could not be loaded, so pages may lack links: {error}")
