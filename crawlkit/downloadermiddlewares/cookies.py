"""Keep the cookies that sites set, and send them back. It takes the place of Scrapy's `CookiesMiddleware`."""

import logging
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from crawlkit.downloadermiddlewares.cookiejar import Cookie, CookieJar
from crawlkit.text import printable

logger = logging.getLogger(__name__)

_ADDED = "crawlkit_cookie_names"  # in meta: what the jar put in the Cookie header, which a retry or redirect copies


class CookiesMiddleware:
    """`jars[None]` is the crawl's `CookieJar`, and other keys are the values of `meta["cookiejar"]`."""

    def __init__(self, debug: bool = False) -> None:
        self.jars: defaultdict[Hashable, CookieJar] = defaultdict(CookieJar)
        self._debug = debug

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        return cls(crawler.settings.getbool("COOKIES_DEBUG"))

    async def process_request(self, request: Request) -> None:
        if not (self.jars or request.cookies) or request.meta.get("dont_merge_cookies"):
            return
        jar = self.jars[request.meta.get("cookiejar")]
        for set_cookie in _given_cookies(request):
            jar.store(request.url, set_cookie, pinned=True)
        cookies = jar.cookies_for(request.url)
        names = [cookie.name for cookie in cookies]
        replaced = {*names, *request.meta.pop(_ADDED, ())}
        present = b";".join(request.headers.pop(b"Cookie", ())).decode("latin-1").split(";")
        pairs = [pair for pair in map(str.strip, present) if pair and pair.partition("=")[0] not in replaced]
        if pairs := pairs + [f"{cookie.name}={cookie.value}" for cookie in cookies]:
            request.headers[b"Cookie"] = "; ".join(pairs).encode("latin-1")
            request.meta[_ADDED] = names
            self._log("Sending cookies to", request, cookies)

    async def process_response(self, request: Request, response: Response) -> Response:
        if b"Set-Cookie" in response.headers and not request.meta.get("dont_merge_cookies"):
            jar = self.jars[request.meta.get("cookiejar")]
            stored = [jar.store(request.url, line.decode("latin-1")) for line in response.headers.getlist("Set-Cookie")]
            self._log("Received cookies from", response, filter(None, stored))
        return response

    def _log(self, event: str, message: Request | Response, cookies: Iterable[Cookie]) -> None:
        """Names only: any value may be a credential."""
        if self._debug:
            logger.debug("%s %s: %s", event, message, printable(", ".join(cookie.name for cookie in cookies)))


def _given_cookies(request: Request) -> Iterator[str]:
    """`Request.cookies`, in either of its forms, as Set-Cookie headers."""
    given: Any = request.cookies
    if isinstance(given, dict):
        given = [{"name": name, "value": value} for name, value in given.items()]
    for cookie in given:
        if cookie.get("name") is None or cookie.get("value") is None:
            logger.warning("A cookie of %s is not sent: it lacks a name or a value", request)
            continue
        parts = [f"{_text(cookie['name'])}={_text(cookie['value'])}"]
        parts += [f"{key}={_text(cookie[key])}" for key in ("domain", "path") if cookie.get(key)]
        if cookie.get("secure", request.url.startswith("https:")):
            parts.append("secure")
        yield "; ".join(parts)


def _text(value: object) -> str:
    return (value if isinstance(value, bytes) else str(value).encode()).decode("latin-1")
