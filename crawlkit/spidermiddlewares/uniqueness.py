"""Requesting each resource once."""

from hashlib import sha1

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlkit.crawling.visit import Candidates
from crawlkit.links import urls
from crawlkit.spidermiddlewares.base import VerdictMiddleware


def request_key(request: Request) -> bytes:
    url = urls.identity(request.url) or request.url
    return sha1(f"{request.method} {url} ".encode() + request.body, usedforsecurity=False).digest()


def has_own_fingerprints(crawler: Crawler) -> bool:
    """Whether the project has its own idea of "the same request", which then stands."""
    return bool(crawler.settings.getpriority("REQUEST_FINGERPRINTER_CLASS"))


class UniquenessMiddleware(VerdictMiddleware):
    """Drops repeats. Two requests are the same if their method, body and URL in normal form are."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._seen: set[bytes] = set()
        self._key = crawler.request_fingerprinter.fingerprint if has_own_fingerprints(crawler) else request_key

    def process_spider_input(self, response: Response) -> None:
        if response.request and "redirect_urls" in response.meta:
            self._is_new(response.request)

    async def _judge(self, candidates: Candidates) -> None:
        assert self._session
        undecided = candidates.undecided
        candidates.undecided = {url: undecided[url] for url in self._session.ledger.unaccepted(undecided)}
        candidates.once = True

    def _admit_start(self, request: Request) -> bool:
        return self._is_new(request) or request.dont_filter

    async def _reason_against(self, request: Request, response: Response) -> str | None:
        return None if self._is_new(request) else "duplicate"

    def _is_new(self, request: Request) -> bool:
        key = self._key(request)
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new
