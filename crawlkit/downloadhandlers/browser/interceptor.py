"""Catches every request that one page in the browser makes, and gives it a response."""

import asyncio
import re
from collections import Counter
from contextlib import suppress

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Route
from scrapy.http import Response

from crawlkit import urls
from crawlkit.downloadhandlers.browser.downloads import Download, Load, Subrequest
from crawlkit.parsing.headers import header_text
from crawlkit.urls.outcomes import REDIRECT_STATUSES

_CACHED_TYPES = ("script", "stylesheet")
_DATA_TYPES = ("fetch", "xhr")
# Images get this in place of an error, or an `onerror` handler would swap out the links that we came for.
_PIXEL = (
    b"GIF89a\x01\x00\x01\x00\x80\x00\x00\x00\x00\x00\xff\xff\xff,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;"
)
_HEADERS_NOT_SENT = ("accept-encoding", "connection", "content-length", "cookie", "host", "user-agent", "sec-ch-")
_HEADERS_NOT_SHOWN = {"connection", "content-disposition", "content-length", "link", "refresh", "transfer-encoding"}
# Past either number of requests, a page is taken to be polling. Polls go one at a time, and are not waited for.
_MOST_REQUESTS_FOR_A_PATH = 5
_MOST_REQUESTS = 500
_REQUESTS_AT_ONCE = 6
_NOT_FOUND_PAGE = re.compile(r"_?404\.\w+")  # a site need not have one, and it is requested only after a real fault


class Interceptor:
    """Stands in for the network of one page, and keeps track of what the page is waiting for."""

    def __init__(self, page: Response, content_type: str, load: Load, max_redirects: int) -> None:
        self._page = page
        self._content_type = content_type
        self._load = load
        self._max_redirects = max_redirects
        self._has_served_page = False
        self._is_closed = False
        self._requests_by_path: Counter[str] = Counter()
        self._load_slots = asyncio.Semaphore(_REQUESTS_AT_ONCE)
        self._poll_slots = asyncio.Semaphore(1)
        self._loads: list[asyncio.Task[None]] = []
        self._polls: list[asyncio.Task[None]] = []
        self._awaited: list[Download] = []  # polls aside
        self.failed_loads: dict[str, int] = {}  # URL -> status, of data that is missing or that the server failed on
        self.finished_requests = 0  # polls aside

    @property
    def is_held(self) -> bool:
        """Whether all that the page waits for is crawlkit's own pacing."""
        return bool(self._awaited) and all(download.is_held for download in self._awaited)

    @property
    def is_loading(self) -> bool:
        """Whether a request that is no poll is under way."""
        return bool(self._loads)

    @property
    def is_polling(self) -> bool:
        return bool(self._polls)

    async def handle(self, route: Route) -> None:
        """Serve the page itself and blank images, fetch scripts, styles and data, and refuse all else."""
        request = route.request
        with suppress(PlaywrightError):  # the page has gone
            if request.is_navigation_request() and not self._has_served_page:
                self._has_served_page = True
                headers = _headers_for_browser(self._page) | {"content-type": self._content_type}
                await route.fulfill(headers=headers, body=self._page.body)
            elif request.resource_type == "image":
                await route.fulfill(content_type="image/gif", body=_PIXEL)
            elif request.resource_type in _CACHED_TYPES + _DATA_TYPES and not self._is_closed:
                self._start(route)
            else:
                await route.abort("aborted")  # the one kind of failure that shows no error page in a frame

    def close(self) -> None:
        """Give up the requests that are under way, and refuse further ones."""
        self._is_closed = True
        for task in self._loads + self._polls:
            task.cancel()

    def _start(self, route: Route) -> None:
        path = route.request.url.partition("?")[0]
        self._requests_by_path[path] += 1
        is_data = route.request.resource_type in _DATA_TYPES
        is_repeated = is_data and self._requests_by_path[path] > _MOST_REQUESTS_FOR_A_PATH
        is_poll = is_repeated or self._requests_by_path.total() > _MOST_REQUESTS
        task = asyncio.create_task(self._respond(route, is_poll))
        if is_poll:
            self._polls.append(task)
            task.add_done_callback(self._polls.remove)
        else:
            self._loads.append(task)
            task.add_done_callback(self._on_loaded)

    def _on_loaded(self, task: asyncio.Task[None]) -> None:
        self._loads.remove(task)
        self.finished_requests += 1

    async def _respond(self, route: Route, is_poll: bool) -> None:
        slots = self._poll_slots if is_poll else self._load_slots
        async with slots:
            response = await self._fetch(route, is_poll)
        if response is not None and route.request.resource_type in _DATA_TYPES:
            self._record_status(urls.identity(route.request.url) or response.url, response.status)
        with suppress(PlaywrightError):  # the page has gone
            if response is None:
                await route.abort()
            else:
                await route.fulfill(status=response.status, headers=_headers_for_browser(response), body=response.body)

    async def _fetch(self, route: Route, is_poll: bool) -> Response | None:
        """Fetch a request to the end of its redirects. None means that the page gets a network error.

        Playwright would not show us the next hop of a redirect, so each is checked and fetched here.
        """
        request = route.request
        url = urls.written(request.url)
        if url is None:
            return None
        first_origin = urls.origin(url)
        headers = {name: value for name, value in request.headers.items() if not name.startswith(_HEADERS_NOT_SENT)}
        is_cached = request.resource_type in _CACHED_TYPES
        for _ in range(self._max_redirects + 1):
            response = await self._send(Subrequest(url, request.method, headers, self._page.url, is_cached), is_poll)
            if response is None:
                return None
            if response.status not in REDIRECT_STATUSES:
                # The browser has seen no redirect, so it would let the page read another origin as its own.
                is_readable = is_cached or urls.origin(url) == first_origin or self._passes_cors(response)
                return response if is_readable else None
            location = response.headers.get("Location")
            target = urls.written(header_text(location), url) if location else None
            if target is None:
                return None
            if urls.origin(target) != urls.origin(url):
                headers.pop("authorization", None)
            url = target
        return None

    async def _send(self, wanted: Subrequest, is_poll: bool) -> Response | None:
        download = self._load(wanted)
        if download is None:
            return None
        if is_poll:
            return await download.outcome()
        self._awaited.append(download)
        try:
            return await download.outcome()
        finally:
            self._awaited.remove(download)

    def _passes_cors(self, response: Response) -> bool:
        own_origin = urls.origin(self._page.url)
        allowed = header_text(response.headers.get("Access-Control-Allow-Origin") or b"")
        return urls.origin(response.url) == own_origin or allowed in ("*", own_origin)

    def _record_status(self, url: str, status: int) -> None:
        """Keep `failed_loads` up to date.

        A script that looks for a file in one folder after another has not failed if it finds it.
        """
        name = _file_name(url)
        if status in (404, 410) or status >= 500:
            if not _NOT_FOUND_PAGE.fullmatch(name):
                self.failed_loads[url] = status
        elif status < 300:
            for failed in list(self.failed_loads):
                if _file_name(failed) == name:
                    del self.failed_loads[failed]


def _file_name(url: str) -> str:
    return url.rpartition("/")[2]


def _headers_for_browser(response: Response) -> dict[str, str]:
    # Where this header is missing, Playwright adds one that lets any origin read the response.
    headers = {"access-control-allow-origin": "none"}
    for raw_name, values in response.headers.items():
        name = raw_name.decode("latin-1").lower()
        if name not in _HEADERS_NOT_SHOWN:
            separator = "\n" if name == "set-cookie" else ", "
            headers[name] = separator.join(map(header_text, values))
    return headers
