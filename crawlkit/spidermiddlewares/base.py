"""One decision, applied both to a page's links and to plain requests."""

from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlkit.crawling.shared import logger, options_of, session_of
from crawlkit.crawling.visit import Candidates, Visit
from crawlkit.links import urls
from crawlkit.links.link import Link


class VerdictMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._options = options_of(crawler)
        self._session = session_of(crawler)
        if self._session:
            self._session.judges.insert(0, self._judge)  # output meets the last one built first

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in start:
            if not isinstance(output, Request) or self._admit_start(output):
                yield output

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in result:
            if type(output) is Visit:
                await self._judge(output.candidates)
            elif isinstance(output, Request) and not output.dont_filter:
                reason = await self._reason_against(output, response)
                if reason:
                    self._crawler.stats.inc_value(f"crawlkit/rejected/{reason}")
                    logger.debug("Rejected %s: %s", output, reason)
                    continue
            yield output

    async def _judge(self, candidates: Candidates) -> None:
        """Take out of `candidates.undecided` what must not be requested."""
        raise NotImplementedError

    def _admit_start(self, request: Request) -> bool:
        return True

    async def _reason_against(self, request: Request, response: Response) -> str | None:
        url = urls.identity(request.url)
        if url is None:
            return None  # another scheme, which the project has its own handler for
        link = Link(url, request.meta.get("link_text", ""), written=request.url)
        candidates = Candidates(urls.identity(response.url) or response.url, [link])
        await self._judge(candidates)
        return candidates.verdicts.get(url)
