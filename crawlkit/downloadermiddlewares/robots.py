"""Obeying robots.txt (RFC 9309)."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from crawlkit.crawling.meta import ticket_of
from crawlkit.crawling.pacing import Pacing
from crawlkit.crawling.robots_files import ForbiddenError, RobotsFiles, TooSlowError
from crawlkit.crawling.shared import notify, options_of, shared
from crawlkit.links import urls

LONGEST_EXTERNAL_DELAY = 60


class RobotsMiddleware:
    """Drops what robots.txt forbids, and hands its `Crawl-delay` to `DelayMiddleware`."""

    def __init__(self, crawler: Crawler) -> None:
        self._options = options_of(crawler)
        if not self._options.robots:
            raise NotConfigured
        self._crawler = crawler
        self._files = shared(crawler, RobotsFiles)
        self._pacing = shared(crawler, Pacing)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> Response | None:
        ticket = ticket_of(request)
        url = ticket.url if ticket else urls.identity(request.url)
        if url is None or request.meta.get("dont_obey_robotstxt"):
            return None
        origin = urls.origin(url)
        file = await self._files.of(origin)
        if url == origin + "/robots.txt":
            return await self._same_answer(url, request) if ticket else None
        if not file.allows(url):
            self._crawler.stats.inc_value("crawlkit/robots/forbidden")
            raise ForbiddenError(file)
        if file.rules and file.rules.crawl_delay:
            if ticket and not ticket.internal and file.rules.crawl_delay > LONGEST_EXTERNAL_DELAY:
                raise TooSlowError(f"robots.txt asks for {file.rules.crawl_delay:g} s between requests")
            self._keep_to(file.rules.crawl_delay, url)
        return None

    async def _same_answer(self, url: str, request: Request) -> Response:
        """A page links to robots.txt, which has been fetched already."""
        answer = await self._files.download(url)
        request.meta["dont_retry"] = True
        if isinstance(answer, Exception):
            raise answer
        return type(answer)(url, answer.status, answer.headers, answer.body, request=request)

    def _keep_to(self, delay: float, url: str) -> None:
        host = self._pacing.host(url)
        if delay > host.crawl_delay and self._pacing.is_kept:
            host.crawl_delay = delay
            if delay > self._options.delay:
                notify(
                    self._crawler,
                    f"robots.txt of {urls.site(url)} sets a Crawl-delay of {delay:g} s, "
                    f"so the crawl will take {_duration(1000 * delay)} for every 1,000 URLs there",
                )


def _duration(seconds: float) -> str:
    if seconds >= 7200:
        return f"{seconds / 3600:,.0f} hours"
    return f"{seconds / 60:.0f} minutes" if seconds >= 120 else f"{seconds:.0f} seconds"
