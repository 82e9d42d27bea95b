"""Each origin's robots.txt, fetched once however many requests wait for it."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from crawlkit import urls
from crawlkit.core.crawl import Crawl
from crawlkit.downloadhandlers.messages import FetchResponse
from crawlkit.parsing.headers import header_text
from crawlkit.text import status_text
from crawlkit.urls.outcomes import REDIRECT_STATUSES

if TYPE_CHECKING:
    from crawlkit.parsing.robots import RobotsRules

MAX_BYTES = 2 * 1024 * 1024  # RFC 9309, 2.5, asks for 500 KiB at least
MAX_REDIRECTS = 10  # 2.3.1.2 asks for five at least

Download = Callable[[str], Awaitable[FetchResponse]]


@dataclass(frozen=True)
class RobotsFile:
    """What an origin's robots.txt allows."""

    url: str  # where its redirects ended
    rules: "RobotsRules | None" = None  # None: there is no such file, or it could not be read
    failure: int | Exception | None = None  # a status or an error. The server would not say, which forbids everything

    def allows(self, url: str) -> bool:
        return self.rules.allows(url) if self.rules else self.failure is None

    @property
    def refusal(self) -> str:
        """Why a URL that it does not allow is not requested."""
        if self.failure is None:
            return "forbidden by robots.txt"
        if isinstance(self.failure, int):
            return f"robots.txt could not be read ({status_text(self.failure)})"
        return f"robots.txt could not be read ({str(self.failure) or type(self.failure).__name__})"


class RobotsFiles:
    """Loads and keeps the `RobotsFile` of each origin."""

    def __init__(self, crawl: Crawl, download: Download) -> None:
        self._agent = crawl.options.robots_agent
        self._stopper = crawl.stopper
        self._scope = crawl.scope
        self._download = download
        self._files: dict[str, RobotsFile] = {}
        self._rules: dict[str, RobotsRules] = {}  # by the URL that answered
        self._downloads: dict[str, asyncio.Task[FetchResponse | Exception]] = {}
        self._retried: set[str] = set()

    def known(self, origin: str) -> RobotsFile | None:
        return self._files.get(origin)

    async def of(self, origin: str) -> RobotsFile:
        if origin not in self._files:
            with self._stopper.interruptible():
                file = await self._load(origin + "/robots.txt")
            self._files.setdefault(origin, file)
        return self._files[origin]

    async def allow(self, url: str) -> bool:
        return (await self.of(urls.origin(url))).allows(url)

    async def response_for(self, url: str) -> FetchResponse | Exception:
        """Download a URL once, since one origin's file often redirects to another's."""
        if url not in self._downloads:
            self._downloads[url] = asyncio.create_task(self._fetch(url))
        return await asyncio.shield(self._downloads[url])

    async def _load(self, url: str) -> RobotsFile:
        chain = []
        has_cookie = False
        for _ in range(MAX_REDIRECTS + 1):
            response = await self.response_for(url)
            if isinstance(response, Exception):
                return RobotsFile(url, failure=response)
            if response.status == 429 or response.status >= 500:
                return RobotsFile(url, failure=response.status)
            if 200 <= response.status < 300:
                return RobotsFile(url, self._rules[url])
            location = location_in(response.status, response.headers)
            target = urls.written(location, url) if location else None
            if not target:
                break
            chain.append(url)
            has_cookie = has_cookie or b"Set-Cookie" in response.headers
            if has_cookie and target in chain and target not in self._retried:  # one more try, as for a page
                self._retried.add(target)
                del self._downloads[target]
            url = target
        return RobotsFile(url)

    async def _fetch(self, url: str) -> FetchResponse | Exception:
        try:
            response = await self._download(url)
        except Exception as error:
            return error.with_traceback(None)
        if 200 <= response.status < 300:
            from crawlkit.parsing.robots import RobotsRules

            body = response.body
            whole_lines = body[:MAX_BYTES].rpartition(b"\n")[0] if len(body) >= MAX_BYTES else body
            self._rules[url] = RobotsRules.parse(whole_lines, self._agent)
        # The response is kept in case a page links to the file, and only a body in scope would be read.
        return response if url in self._scope else replace(response, body=b"")


def location_in(status: int, headers: Mapping[bytes, Sequence[bytes]]) -> str | None:
    """Return the `Location` of a redirect, as it is written."""
    values = headers.get(b"Location") if status in REDIRECT_STATUSES else None
    return header_text(values[-1]) if values and values[-1] else None
