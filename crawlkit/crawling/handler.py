"""The download handler: between Scrapy's requests and responses and `crawlkit.net`."""

from functools import lru_cache
from ipaddress import ip_address
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Headers, HtmlResponse, Response, TextResponse

from crawlkit.crawling import meta, robots_files
from crawlkit.crawling.pacing import Pacing
from crawlkit.crawling.shared import session_of, shared
from crawlkit.downloadhandlers.messages import FetchRequest, FetchResponse, Read
from crawlkit.parsing import media
from crawlkit.parsing.scanner import type_of
from crawlkit.parsing.sitemaps import MAX_BYTES as SITEMAP_BYTES
from crawlkit.store.queued_url import Role

PARTIAL = "partial"  # a response's flag

_address = lru_cache(maxsize=256)(ip_address)


class DownloadHandler:
    lazy = False

    def __init__(self, crawler: Crawler) -> None:
        session = session_of(crawler)
        assert session
        self.session, self.options = session, session.options
        self.pacing = shared(crawler, Pacing)
        self.pacing.handler_reports_sends = True
        defaults = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}
        if crawler.settings.getpriority("DEFAULT_REQUEST_HEADERS"):
            defaults = crawler.settings.getdict("DEFAULT_REQUEST_HEADERS")
        self._defaults = Headers({"User-Agent": self.options.user_agent} | defaults)
        self._default_pairs = _pairs(self._defaults)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def download_request(self, request: Request) -> Response:
        return response_to(request, await self.session.fetcher.fetch(self.ask_for(request)))

    async def close(self) -> None:
        """The session closes the connections."""

    def ask_for(self, request: Request) -> FetchRequest:
        options, notes, turn = self.options, request.meta, self.pacing.turns.get(request)
        ticket = meta.ticket_of(request)
        ask = FetchRequest(
            request.url,
            request.method,
            _pairs(dict.__or__(self._defaults, request.headers)) if request.headers else self._default_pairs,
            request.body,
            notes[meta.READ] if ticket else Read.EVERYTHING,
            notes.get("download_timeout", options.timeout),
            notes.get("download_maxsize", options.max_bytes),
            proxy=notes.get("proxy"),
            fresh="retry_times" in notes,
            # A server may close an idle connection just as it is reused. That costs a try, if there are any.
            resend=not options.retries and request.method == "GET",
            on_sent=turn.sent if turn else None,
        )
        if meta.ROBOTS_FILE in notes:
            ask.read, ask.max_bytes, ask.truncate = Read.SUCCESS, robots_files.MAX_BYTES, True
        elif ticket and ticket.role == Role.SITEMAP:
            ask.max_bytes, ask.truncate = SITEMAP_BYTES + 1, True
            ask.keep_partial = notes.get("retry_times", 0) >= options.retries
        return ask


def response_to(request: Request, answer: FetchResponse) -> Response:
    response = _class_for(answer, request)(request.url, answer.status, body=answer.body, request=request)
    dict.update(response.headers, answer.headers)  # they are in Scrapy's form already
    response.protocol = "HTTP/1.1"
    if answer.ip:
        response.ip_address = _address(answer.ip)
    if answer.partial:
        response.flags.append(PARTIAL)
    request.meta["download_latency"] = answer.seconds
    request.meta[meta.SIZE] = answer.wire_bytes
    return response


def _class_for(answer: FetchResponse, request: Request) -> type[Response]:
    content_type = type_of(answer.headers, answer.body) or ""
    if content_type in media.HTML_TYPES:
        return HtmlResponse
    if content_type == media.CSS or not answer.body:
        return TextResponse
    from scrapy.responsetypes import responsetypes

    return responsetypes.from_args(headers=Headers(answer.headers), url=request.url, body=answer.body)


def _pairs(headers: dict[bytes, list[bytes]]) -> list[tuple[bytes, bytes]]:
    return [(name, value) for name, values in dict.items(headers) for value in values]
