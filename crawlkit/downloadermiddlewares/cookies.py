"""Keep the cookies that sites set, and send them back. It takes the place of Scrapy's `CookiesMiddleware`."""

import logging
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from crawlkit import urls
from crawlkit.auth.cookiejar import Cookie, CookieJar
from crawlkit.engine import meta
from crawlkit.parsing.headers import header_text
from crawlkit.text import printable
from crawlkit.urls.outcomes import REDIRECT_STATUSES

logger = logging.getLogger(__name__)

_ADDED = "crawlkit_cookie_names"  # in meta: what the jar put in the Cookie header, which a retry or redirect copies
_ON_THE_WAY = "_crawlkit_cookies_on_the_way"
_MOST_REDIRECTS = 5000


class CookiesMiddleware:
    """`jars[None]` is the crawl's `CookieJar`, and other keys are the values of `meta["cookiejar"]`."""

    def __init__(self, debug: bool = False) -> None:
        self.jars: defaultdict[Hashable, CookieJar] = defaultdict(CookieJar)
        self._debug = debug
        self._set_on_the_way: dict[str, list[tuple[str, str]]] = {}  # a redirect's target -> who set which cookies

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
        if self._set_on_the_way:
            cookies = self._with_those_of_its_redirects(request, cookies)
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
        if response.status in REDIRECT_STATUSES and (self.jars or _ON_THE_WAY in request.meta):
            self._note_redirect(request, response)
        return response

    def _note_redirect(self, request: Request, response: Response) -> None:
        lines = [(request.url, line.decode("latin-1")) for line in response.headers.getlist("Set-Cookie")]
        lines = [*request.meta.get(_ON_THE_WAY, ()), *lines]
        target = urls.identity(header_text(response.headers.get("Location") or b""), request.url)
        if lines and target and meta.queued_of(request):
            self._set_on_the_way[target] = lines
            if len(self._set_on_the_way) > _MOST_REDIRECTS:
                del self._set_on_the_way[next(iter(self._set_on_the_way))]

    def _with_those_of_its_redirects(self, request: Request, cookies: list[Cookie]) -> list[Cookie]:
        """Put back the cookies that the request's own redirects have set.

        A browser follows a redirect at once. Here other requests come between, and may have changed its cookies.
        """
        queued = meta.queued_of(request)
        if queued and (queued.chain or queued.again) and queued.url in self._set_on_the_way:
            request.meta[_ON_THE_WAY] = self._set_on_the_way.pop(queued.url)
        own = CookieJar()
        for url, line in request.meta.get(_ON_THE_WAY, ()):
            own.store(url, line)
        newer = own.cookies_for(request.url)
        return [cookie for cookie in cookies if all(cookie.name != other.name for other in newer)] + newer

    def _log(self, event: str, message: Request | Response, cookies: Iterable[Cookie]) -> None:
        """Log the cookies' names alone, since any value may be a credential."""
        if self._debug:
            logger.debug("%s %s: %s", event, message, printable(", ".join(cookie.name for cookie in cookies)))


def _given_cookies(request: Request) -> Iterator[str]:
    """Yield `Request.cookies`, in either of its forms, as Set-Cookie headers."""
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
