"""Answering everything that one page asks for while it is open."""

import asyncio
import re
from collections import Counter
from contextlib import suppress
from typing import Any

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Route
from scrapy.http import Response

from crawlkit import urls
from crawlkit.downloadhandlers.browser.downloads import Download, Load, PageRequest
from crawlkit.parsing.directives import header_text
from crawlkit.urls.outcomes import REDIRECT_STATUSES

_SHARED_TYPES = ("script", "stylesheet")
_FETCHED_TYPES = (*_SHARED_TYPES, "fetch", "xhr")
# Images get this in place of an error, or an `onerror` handler would swap out the links that we came for.
_PIXEL = (
    b"GIF89a\x01\x00\x01\x00\x80\x00\x00\x00\x00\x00\xff\xff\xff,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;"
)
_NOT_SENT = ("accept-encoding", "connection", "content-length", "cookie", "host", "user-agent", "sec-ch-")
_NOT_SHOWN = {"connection", "content-disposition", "content-length", "link", "refresh", "transfer-encoding"}
# A page is taken to be polling once it has asked this often for one path, or this often in all.
_POLLING_A_PATH, _POLLING_IN_ALL = 5, 500
_AT_ONCE = 6
_NOT_FOUND_PAGE = re.compile(r"_?404\.\w+")  # a site need not have one, and it is asked for only after a real fault


class Traffic:
    """The requests of one page."""

    def __init__(self, page: Response, content_type: str, load: Load, max_redirects: int) -> None:
        self._page, self._content_type = page, content_type
        self._load, self._max_redirects = load, max_redirects
        self._served = self._closed = False
        self._asked: Counter[str] = Counter()
        self._places = {False: asyncio.Semaphore(_AT_ONCE), True: asyncio.Semaphore(1)}
        self._tasks: dict[asyncio.Task[None], bool] = {}  # -> whether it is a poll
        self._awaited: list[Download] = []  # polls aside
        self.failed_loads: dict[str, int] = {}  # URL -> status, of data that is missing or that the server failed on
        self.answers = 0  # how many requests have ended, polls aside

    @property
    def is_held(self) -> bool:
        """Whether all that the page waits for is crawlkit's own pacing."""
        return bool(self._awaited) and all(download.is_held for download in self._awaited)

    @property
    def is_loading(self) -> bool:
        """Whether a request that is no poll is under way."""
        return not all(self._tasks.values())

    @property
    def is_polling(self) -> bool:
        return any(self._tasks.values())

    async def route(self, route: Route) -> None:
        request = route.request
        with suppress(PlaywrightError):  # the page has gone
            if request.is_navigation_request() and not self._served:
                self._served = True
                headers = _for_the_browser(self._page) | {"content-type": self._content_type}
                await route.fulfill(headers=headers, body=self._page.body)
            elif request.resource_type == "image":
                await route.fulfill(content_type="image/gif", body=_PIXEL)
            elif request.resource_type in _FETCHED_TYPES and not self._closed:
                self._begin(route)
            else:
                await route.abort("aborted")  # the one kind of failure that shows no error page in a frame

    def close(self) -> None:
        self._closed = True
        for task in self._tasks:
            task.cancel()

    def _begin(self, route: Route) -> None:
        path = route.request.url.partition("?")[0]
        self._asked[path] += 1
        is_data = route.request.resource_type not in _SHARED_TYPES
        is_poll = (is_data and self._asked[path] > _POLLING_A_PATH) or self._asked.total() > _POLLING_IN_ALL
        task = asyncio.create_task(self._answer(route, is_poll))
        self._tasks[task] = is_poll
        task.add_done_callback(self._ended)

    def _ended(self, task: asyncio.Task[Any]) -> None:
        is_poll = self._tasks.pop(task)
        if not is_poll:
            self.answers += 1

    async def _answer(self, route: Route, is_poll: bool) -> None:
        async with self._places[is_poll]:
            response = await self._follow(route, is_poll)
        if response is not None and route.request.resource_type not in _SHARED_TYPES:
            self._note(urls.identity(route.request.url) or response.url, response.status)
        with suppress(PlaywrightError):
            if response is None:
                await route.abort()
            else:
                await route.fulfill(status=response.status, headers=_for_the_browser(response), body=response.body)

    async def _follow(self, route: Route, is_poll: bool) -> Response | None:
        """Playwright would not show us the next hop of a redirect, so each is checked and fetched here."""
        request, url = route.request, urls.written(route.request.url)
        headers = {name: value for name, value in request.headers.items() if not name.startswith(_NOT_SENT)}
        is_shared = request.resource_type in _SHARED_TYPES
        first_origin = url and urls.origin(url)
        for _ in range(self._max_redirects + 1):
            if url is None or not (
                download := self._load(PageRequest(url, request.method, headers, self._page.url, is_shared))
            ):
                break
            outcome = await (download.outcome() if is_poll else self._await(download))
            if outcome is None:
                break
            if outcome.status not in REDIRECT_STATUSES:
                # The browser has seen no redirect, so it would let the page read another origin as its own.
                is_open = is_shared or first_origin == urls.origin(url) or self._may_read(outcome)
                return outcome if is_open else None
            location = outcome.headers.get("Location")
            target = urls.written(header_text(location), url) if location else None
            if target and urls.origin(target) != urls.origin(url):
                headers.pop("authorization", None)
            url = target
        return None

    def _note(self, url: str, status: int) -> None:
        """A script that looks for a file in one folder after another has not failed if it finds it."""
        name = url.rpartition("/")[2]
        if status in (404, 410) or status >= 500:
            if not _NOT_FOUND_PAGE.fullmatch(name):
                self.failed_loads[url] = status
        elif status < 300:
            for failed in [failed for failed in self.failed_loads if failed.rpartition("/")[2] == name]:
                del self.failed_loads[failed]

    def _may_read(self, response: Response) -> bool:
        own = urls.origin(self._page.url)
        allowed = header_text(response.headers.get("Access-Control-Allow-Origin") or b"")
        return urls.origin(response.url) == own or allowed in ("*", own)

    async def _await(self, download: Download) -> Response | None:
        self._awaited.append(download)
        try:
            return await download.outcome()
        finally:
            self._awaited.remove(download)


def _for_the_browser(response: Response) -> dict[str, str]:
    # Where this header is missing, Playwright adds one that lets any origin read the answer.
    headers = {"access-control-allow-origin": "none"}
    for raw_name, values in response.headers.items():
        if (name := raw_name.decode("latin-1").lower()) not in _NOT_SHOWN:
            headers[name] = ("\n" if name == "set-cookie" else ", ").join(map(header_text, values))
    return headers
