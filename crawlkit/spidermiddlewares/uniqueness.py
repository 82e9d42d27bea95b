"""Requesting each resource once."""

from collections.abc import AsyncIterator
from functools import cached_property
from hashlib import sha1
from typing import Any

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlkit.items import LinkBatch
from crawlkit.links import urls
from crawlkit.services import meta
from crawlkit.services.record import Record
from crawlkit.services.registry import shared
from crawlkit.spidermiddlewares.base import VerdictMiddleware
from crawlkit.store.writer import CrawlWriter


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

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in start:
            is_plain = isinstance(output, Request) and not meta.offered_in(output)
            if not is_plain or self._is_new(output) or output.dont_filter:
                yield output

    def process_spider_input(self, response: Response, spider: Spider | None = None) -> None:
        if response.request and "redirect_urls" in response.meta:
            self._is_new(response.request)

    async def _judge(self, batch: LinkBatch) -> None:
        """A link is a repeat if crawl.db has its URL. A plain request may have a body, and is remembered here."""
        batch.once, undecided = True, batch.undecided
        if batch.plain_request is None:
            batch.undecided = {url: undecided[url] for url in self._writer.unaccepted(undecided)}
        elif not self._is_new(batch.plain_request):
            batch.reject(batch.links[0].url, "duplicate")

    @cached_property
    def _writer(self) -> CrawlWriter:
        return shared(self._crawler, Record).writer

    def _is_new(self, request: Request) -> bool:
        key = self._key(request)
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new
