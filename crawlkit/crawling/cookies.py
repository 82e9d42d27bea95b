"""Scrapy's cookie handling, without its download of the public suffix list, and free until a cookie is set."""

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from crawlkit.hooks import logged
from crawlkit.links import urls

if TYPE_CHECKING:
    from http.cookiejar import Cookie


class CookiesMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        self._crawler = crawler
        self._stock: Any = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if self._stock or request.cookies:
            self._jars().process_request(request)

    async def process_response(self, request: Request, response: Response) -> Response:
        if dict.__contains__(response.headers, b"Set-Cookie"):
            with logged("storing a cookie", request.url):
                self._jars().process_response(request, response)
        return response

    def _jars(self) -> Any:
        if self._stock is None:
            from scrapy.downloadermiddlewares.cookies import CookiesMiddleware as Stock

            self._stock = Stock.from_crawler(self._crawler)
            self._stock._process_cookies = _store
        return self._stock


def _store(cookies: "Iterable[Cookie]", *, jar: Any, request: Request) -> None:
    """RFC 6265, 5.3: a cookie for a whole public suffix is ignored, unless that is the host itself."""
    host = urls.hostname(urls.identity(request.url) or request.url)
    for cookie in cookies:
        domain = cookie.domain.removeprefix(".")
        if not cookie.domain_specified or domain == host or not _is_public_suffix(domain):
            jar.set_cookie_if_ok(cookie, request)


@cache
def _bundled_suffixes() -> Any:
    from tldextract import TLDExtract

    return TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)


def _is_public_suffix(domain: str) -> bool:
    return not _bundled_suffixes()(domain).domain
