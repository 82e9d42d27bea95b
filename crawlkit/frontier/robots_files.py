"""Each origin's robots.txt, fetched once however many requests wait for it."""

import asyncio
from dataclasses import dataclass

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.defer import maybe_deferred_to_future

from crawlkit import urls
from crawlkit.core.scope import CrawlScope
from crawlkit.engine import meta
from crawlkit.engine.stopping import EngineStopper
from crawlkit.parsing.directives import header_text
from crawlkit.parsing.robots import RobotsRules
from crawlkit.text import status_text
from crawlkit.urls.outcomes import REDIRECT_STATUSES

MAX_BYTES = 2 * 1024 * 1024  # RFC 9309, 2.5, asks for 500 KiB at least
_MAX_REDIRECTS = 10  # 2.3.1.2 asks for five at least


@dataclass(frozen=True)
class RobotsFile:
    url: str  # where its redirects ended
    rules: RobotsRules | None  # None: the server would not say, which forbids everything
    failure: Response | Exception | None = None

    def allows(self, url: str) -> bool:
        return self.rules is not None and self.rules.allows(url)

    @property
    def problem(self) -> str:
        if isinstance(self.failure, Response):
            return status_text(self.failure.status)
        return str(self.failure) or type(self.failure).__name__


class ForbiddenError(IgnoreRequest):
    def __init__(self, file: RobotsFile) -> None:
        why = f"robots.txt could not be read ({file.problem})" if file.rules is None else "forbidden by robots.txt"
        super().__init__(why)
        self.file = file


class TooSlowError(IgnoreRequest):
    """A link to another site is not worth the wait that its `Crawl-delay` asks for."""


class RobotsFiles:
    def __init__(self, crawler: Crawler, agent: str, stopper: EngineStopper, scope: CrawlScope) -> None:
        self._crawler = crawler
        self._agent = agent
        self._stopper = stopper
        self._scope = scope
        self._files: dict[str, RobotsFile] = {}
        self._rules: dict[str, RobotsRules] = {}  # by the URL that answered
        self._downloads: dict[str, asyncio.Task[Response | Exception]] = {}
        self._retried: set[str] = set()

    def known(self, origin: str) -> RobotsFile | None:
        return self._files.get(origin)

    async def of(self, origin: str) -> RobotsFile:
        if origin not in self._files:
            with self._stopper.interruptible():
                file = await self._load(origin + "/robots.txt")
            self._files.setdefault(origin, file)
        return self._files[origin]

    async def download(self, url: str) -> Response | Exception:
        """Shared by URL, since one origin's file often redirects to another's."""
        if url not in self._downloads:
            self._downloads[url] = asyncio.create_task(self._download(url))
        return await asyncio.shield(self._downloads[url])

    async def _load(self, url: str) -> RobotsFile:
        chain, cookie = [], False
        for _ in range(_MAX_REDIRECTS + 1):
            answer = await self.download(url)
            if isinstance(answer, Exception) or answer.status == 429 or answer.status >= 500:
                return RobotsFile(url, None, answer)
            if 200 <= answer.status < 300:
                return RobotsFile(url, self._rules[url])
            location = answer.headers.get("Location") if answer.status in REDIRECT_STATUSES else None
            if not (target := location and urls.written(header_text(location), url)):
                break
            chain.append(url)
            cookie = cookie or b"Set-Cookie" in answer.headers
            if cookie and target in chain and target not in self._retried:  # one more try, as for a page
                self._retried.add(target)
                del self._downloads[target]
            url = target
        return RobotsFile(url, RobotsRules.allow_all())

    async def _download(self, url: str) -> Response | Exception:
        flags = ("dont_obey_robotstxt", "dont_redirect", "allow_offsite", "verbatim_url", meta.ROBOTS_FILE)
        request = Request(url, NO_CALLBACK, meta=dict.fromkeys(flags, True), dont_filter=True)
        self._crawler.stats.inc_value("crawlkit/robots/requests")
        try:
            if hasattr(engine := self._crawler.engine, "download_async"):
                response = await engine.download_async(request)
            else:  # Scrapy 2.13
                response = await maybe_deferred_to_future(engine.download(request))
        except Exception as error:
            return error.with_traceback(None)
        body = response.body
        if 200 <= response.status < 300:
            whole_lines = body[:MAX_BYTES].rpartition(b"\n")[0] if len(body) >= MAX_BYTES else body
            self._rules[url] = RobotsRules.parse(whole_lines, self._agent)
        # The answer is kept in case a page links to the file, and only a body in scope would be read.
        return response if url in self._scope else Response(url, response.status, response.headers)
