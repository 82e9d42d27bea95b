"""Keeping the record whole, whatever the other spider middlewares have made of a callback's output."""

from collections.abc import AsyncIterator
from functools import cached_property
from typing import Any

from scrapy import Request
from scrapy.http import Response

from crawlkit.engine import meta
from crawlkit.engine.callback_output import CallbackOutput
from crawlkit.engine.own_requests import FROM_START
from crawlkit.engine.site_crawl import SiteComponent
from crawlkit.engine.stopping import StoppedError
from crawlkit.items import PageItem


class CompletionMiddleware(SiteComponent):
    """Tells `CallbackOutput` when a response has come and when its output has ended. It is first in and last out."""

    @cached_property
    def _output(self) -> CallbackOutput:
        return self._crawl.callback_output

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in start:
            yield self._output.adopt(output, FROM_START) if isinstance(output, Request) else output

    def process_spider_input(self, response: Response) -> None:
        if response.request:
            self._output.arrive(response.request, has_failed=response.status >= 500 or response.status == 429)

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        assert response.request
        async for output in self._output.follow(response.request, self._noting_a_drop(response.request, result)):
            yield output

    def process_spider_exception(self, response: Response, exception: Exception) -> tuple[()] | None:
        assert response.request
        if isinstance(exception, StoppedError):
            self._output.interrupt(response.request)
            return ()
        self._output.raised(response.request)
        return None

    async def _noting_a_drop(self, request: Request, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        """Pass the output on, and keep a page out of the sitemap if a middleware has dropped its item."""
        passed = False
        async for output in result:
            passed = passed or isinstance(output, PageItem)
            yield output
        queued = None if passed else meta.queued_of(request)
        if queued and (page := self._crawl.frontier.pages.get(queued.id)) and page.is_item:
            self._crawl.writer.choose(queued.url, wanted=False)
