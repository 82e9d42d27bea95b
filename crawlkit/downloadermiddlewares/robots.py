"""Obeying robots.txt (RFC 9309)."""

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from crawlkit import urls
from crawlkit.engine.crawl import Component
from crawlkit.engine.meta import queued_of
from crawlkit.frontier.robots_files import RobotsFile
from crawlkit.urls.outcomes import Fault, FetchError

LONGEST_EXTERNAL_DELAY = 60


class ForbiddenError(IgnoreRequest):
    """robots.txt forbids the request, or could not be read."""

    def __init__(self, file: RobotsFile) -> None:
        super().__init__(file.refusal)
        self.file = file


class TooSlowError(IgnoreRequest):
    """A link to another site is not worth the wait that its `Crawl-delay` asks for."""


class RobotsMiddleware(Component):
    """Drops what robots.txt forbids, and hands its `Crawl-delay` to `DelayMiddleware`."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._options = self._crawl.options
        if not self._options.robots:
            raise NotConfigured
        self._files = self._crawl.robots_files
        self._waiting = self._crawl.waiting
        self._pacing = self._crawl.pacing
        self._notices = self._crawl.notices

    async def process_request(self, request: Request, spider: Spider | None = None) -> Response | None:
        queued = queued_of(request)
        url = queued.url if queued else urls.identity(request.url)
        if url is None or request.meta.get("dont_obey_robotstxt"):
            return None
        origin = urls.origin(url)
        if (file := self._files.known(origin)) is None:
            with self._waiting.aside(request):
                file = await self._files.of(origin)
        if url == origin + "/robots.txt":
            return await self._same_response(url, request) if queued else None
        if queued and not queued.internal and _was_cut_short(file, origin):
            request.meta["dont_retry"] = True
            return None
        if not file.allows(url):
            self._crawler.stats.inc_value("crawlkit/robots/forbidden")
            error = ForbiddenError(file)
            if file.failure is not None and not queued:  # for a URL of the frontier, the spider says what it means
                self._notices.add(f"nothing is requested from {origin}: its {error}")
            raise error
        if file.rules and file.rules.crawl_delay:
            if queued and not queued.internal and file.rules.crawl_delay > LONGEST_EXTERNAL_DELAY:
                raise TooSlowError(f"robots.txt asks for {file.rules.crawl_delay:g} s between requests")
            self._keep_to(file.rules.crawl_delay, url)
        return None

    async def process_exception(
        self, request: Request, exception: Exception, spider: Spider | None = None
    ) -> Request | None:
        return self._waiting.put_back(request, exception)

    async def _same_response(self, url: str, request: Request) -> Response:
        """Answer a link to robots.txt, which has been fetched already."""
        fetched = await self._files.response_for(url)
        request.meta["dont_retry"] = True
        if isinstance(fetched, Exception):
            raise fetched
        headers = Headers(fetched.headers)
        kind = responsetypes.from_args(headers=headers, url=url, body=fetched.body)
        return kind(url, fetched.status, headers, fetched.body, request=request)

    def _keep_to(self, delay: float, url: str) -> None:
        pace = self._pacing.pace(url)
        if delay > pace.crawl_delay and self._pacing.is_kept:
            pace.crawl_delay = delay
            if delay > self._options.delay:
                self._notices.add(
                    f"robots.txt of {urls.site(url)} sets a Crawl-delay of {delay:g} s, "
                    f"so the crawl will take {_duration(1000 * delay)} for every 1,000 URLs there"
                )


def _was_cut_short(file: RobotsFile, origin: str) -> bool:
    """Tell whether the server may only have dropped one connection. One request for a link tells it from a dead one."""
    fault = file.failure.kind if isinstance(file.failure, FetchError) else None
    return fault in (Fault.HUNG_UP, Fault.TLS) and urls.origin(file.url) == origin


def _duration(seconds: float) -> str:
    if seconds >= 7200:
        return f"{seconds / 3600:,.0f} hours"
    return f"{seconds / 60:.0f} minutes" if seconds >= 120 else f"{seconds:.0f} seconds"
