"""What the lead keeps out of Redis."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlkit.core.plan import plan_of
from crawlkit.downloadermiddlewares.cookies import CookiesMiddleware
from crawlkit.downloadhandlers.messages import FetchRequest, FetchResponse
from crawlkit.engine import meta
from crawlkit.parsing.reader import plain_headers

_SHORTEST_SECRET = 8  # a cookie such as `lang=en` is in every page by chance


class Secrecy:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._options = crawler, plan_of(crawler).options

    def is_in(self, request: Request, ask: FetchRequest) -> bool:
        """Whether the request holds what may be a secret, so that the lead must send it."""
        has_session = self._options.keeps_session and (meta.SESSION in request.meta or b"Cookie" in request.headers)
        return bool(has_session or ask.proxy or _has_own_secret(request))

    def shown(self, response: Response, to_scripts: bool) -> FetchResponse | None:
        """The answer as a worker may have it: without the session's cookies. None if that cannot be done."""
        assert response.request
        if _has_own_secret(response.request):
            return None
        answer = FetchResponse(response.status, plain_headers(response), response.body)
        if not self._options.keeps_session:
            return answer
        set_cookies = answer.headers.pop(b"Set-Cookie", [])
        if to_scripts and not all(b"httponly" in line.lower() for line in set_cookies):
            return None
        values = [line.partition(b";")[0].partition(b"=")[2].strip() for line in set_cookies]
        if cookies := self._crawler.get_downloader_middleware(CookiesMiddleware):
            values += [cookie.value.encode("latin-1", "replace") for cookie in cookies.jars[None]]
        texts = [answer.body, response.url.encode(), *(value for each in answer.headers.values() for value in each)]
        is_echoed = any(value in text for value in values if len(value) >= _SHORTEST_SECRET for text in texts)
        return None if is_echoed else answer


def _has_own_secret(request: Request) -> bool:
    has_login = "@" in request.url.split("/", 3)[2] or b"Authorization" in request.headers
    return bool(has_login or request.body or request.cookies)
