"""The last stop of a `Visit`: once its links have their verdicts, it goes into crawl.db."""

from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlkit.crawling.shared import session_of
from crawlkit.crawling.visit import Visit


class RecorderMiddleware:
    """Part of `SiteSpider`, which places it behind the middlewares that give verdicts."""

    def __init__(self, crawler: Crawler) -> None:
        session = session_of(crawler)
        assert session
        self._session = session

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in result:
            if type(output) is not Visit:
                yield output
            elif row := await self._session.record(output):
                yield row
