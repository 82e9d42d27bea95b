"""Credentials under scrapy-playwright's handler, whose browser makes requests of its own.

That handler gives a request's headers to every frame, whatever its host. The browser repeats them along redirects,
and drops `Cookie`. So Playwright's HTTP client fetches whatever carries credentials, one hop only.
"""

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from scrapy import Request
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from crawlkit import urls
from crawlkit.urls.addresses import is_private_host
from crawlkit.urls.outcomes import REDIRECT_STATUSES

INIT_CALLBACK = "playwright_page_init_callback"

_Headers = list[tuple[bytes, bytes]]


class PlaywrightRoutes:
    """A page's init callback. `sign` returns the very list that it is given if a URL gets no credentials."""

    def __init__(self, request: Request, sign: Callable[[str, _Headers], _Headers], settings: BaseSettings) -> None:
        self.users_callback = request.meta.get(INIT_CALLBACK)
        self.location: str | None = None  # of the page's redirect, which is kept from the browser and left to Scrapy
        self._request = request
        self._sign = sign
        self._headers = [(name, value) for name, values in request.headers.items() for value in values]
        self._abort = settings.get("PLAYWRIGHT_ABORT_REQUEST")
        self._timeout = 1000 * settings.getfloat("DOWNLOAD_TIMEOUT")
        self._has_begun = False

    async def __call__(self, page: Any, request: Request) -> None:
        from playwright.async_api import Error

        await page.route("**", self._route)  # the latest route is asked first
        if (url := urls.identity(request.url)) and is_private_host(urls.hostname(url).strip("[]")):
            with suppress(Error):  # Chromium takes a page that it did not fetch for a public one; others lack this
                await page.context.grant_permissions(["local-network-access"], origin=urls.origin(url))
        if self.users_callback:
            await load_object(self.users_callback)(page, request)

    async def _route(self, route: Any) -> None:
        from playwright.async_api import Error

        try:
            await self._respond(route)
        except Error:  # its message lists the headers, so it must reach no log
            with suppress(Error):  # the page is closed
                await route.abort()

    async def _respond(self, route: Any) -> None:
        wanted, request = route.request, self._request
        is_the_page = wanted.is_navigation_request() and not self._has_begun
        self._has_begun = True
        url = urls.identity(wanted.url) or ""
        is_at_home = bool(url) and urls.origin(url) == urls.origin(urls.identity(request.url) or url)
        inherited = (b"User-Agent", b"Cookie") if is_at_home else (b"User-Agent",)
        headers = {name.title().encode(): value.encode() for name, value in (await wanted.all_headers()).items()}
        headers |= {name: value for name, value in self._headers if is_the_page or name in inherited}
        plain = list(headers.items())
        signed = self._sign(url, plain) if is_the_page or wanted.method == "GET" else plain
        has_secrets = signed is not plain or (is_the_page and b"Cookie" in headers)
        if await self._is_unwanted(wanted):
            await route.abort()
        elif has_secrets:
            own = {"method": request.method, "post_data": request.body or None} if is_the_page else {}
            response = await route.fetch(headers=_text(signed), max_redirects=0, timeout=self._timeout, **own)
            if is_the_page and response.status in REDIRECT_STATUSES:
                shown = response.headers | {"content-type": "text/html"}
                self.location = shown.pop("location", None)
                shown.pop("content-length", None)
                await route.fulfill(status=response.status, headers=shown, body="Moved")
            else:
                await route.fulfill(response=response)
            await response.dispose()
        elif is_the_page or not wanted.is_navigation_request():
            await route.fallback()
        else:
            await route.continue_(headers=_text([header for header in plain if header[0] != b"Cookie"]))

    async def _is_unwanted(self, wanted: Any) -> bool:
        verdict = self._abort and load_object(self._abort)(wanted)
        return bool(await verdict if inspect.isawaitable(verdict) else verdict)


def _text(headers: _Headers) -> dict[str, str]:
    return {name.decode(): value.decode("latin-1") for name, value in headers}
