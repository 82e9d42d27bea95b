"""When two of a spider's own requests are the same."""

from collections.abc import Callable
from hashlib import sha1

from scrapy import Request
from scrapy.crawler import Crawler

from crawlkit import urls


def request_key(request: Request) -> bytes:
    url = urls.identity(request.url) or request.url
    return sha1(f"{request.method} {url} ".encode() + request.body, usedforsecurity=False).digest()


def has_own_fingerprints(crawler: Crawler) -> bool:
    """Tell whether the project has its own idea of "the same request", which then stands."""
    return bool(crawler.settings.getpriority("REQUEST_FINGERPRINTER_CLASS"))


def fingerprinter_of(crawler: Crawler) -> Callable[[Request], bytes]:
    return crawler.request_fingerprinter.fingerprint if has_own_fingerprints(crawler) else request_key
