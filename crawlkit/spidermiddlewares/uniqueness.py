"""Requesting each resource once."""

from collections.abc import AsyncIterator
from functools import cached_property
from typing import Any

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlkit.core.verdicts import reject_repeats
from crawlkit.engine import meta
from crawlkit.engine.fingerprints import fingerprinter_of
from crawlkit.items import LinkBatch
from crawlkit.spidermiddlewares.base import VerdictMiddleware


class UniquenessMiddleware(VerdictMiddleware):
    """Drops repeats. Two requests are the same if their method, body and URL in normal form are."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._key = fingerprinter_of(crawler)

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in start:
            is_plain = isinstance(output, Request) and not meta.offered_in(output)
            if not is_plain or self._is_new(output) or output.dont_filter:
                yield output

    def process_spider_input(self, response: Response, spider: Spider | None = None) -> None:
        if response.request and "redirect_urls" in response.meta:
            self._is_new(response.request)

    async def judge(self, batch: LinkBatch) -> None:
        """Take out the repeats. crawl.db knows the links, and a plain request, which may have a body, is known here."""
        if batch.plain_request is None:
            reject_repeats(batch, self._crawl.writer)
        elif not self._is_new(batch.plain_request):
            batch.reject(batch.links[0].url, "duplicate")

    @cached_property
    def _seen(self) -> set[bytes]:
        from crawlkit.frontier.stored_requests import StoredRequests

        return StoredRequests(self._crawl.writer.batch).fingerprints() if self._crawl.plan.resuming else set()

    def _is_new(self, request: Request) -> bool:
        key = self._key(request)
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new
