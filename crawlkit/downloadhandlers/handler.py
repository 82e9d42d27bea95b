"""The download handler: between Scrapy's requests and responses and the `Fetcher`."""

from functools import lru_cache
from ipaddress import ip_address

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Headers, HtmlResponse, Response, TextResponse

from crawlkit.core.responses import limit_body
from crawlkit.downloadhandlers.messages import PARTIAL, FetchRequest, FetchResponse, Read
from crawlkit.engine import meta
from crawlkit.engine.site_crawl import SiteComponent
from crawlkit.frontier import robots_files
from crawlkit.parsing import media
from crawlkit.parsing.media import type_of as type_of
from crawlkit.store.queued_url import Role

_address = lru_cache(maxsize=256)(ip_address)


class DownloadHandler(SiteComponent):
    """Has the `Fetcher` answer Scrapy's requests."""

    lazy = False

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.options = self._crawl.options
        self.fetcher = self._crawl.fetcher
        self.pacing = self._crawl.pacing
        self._stopper = self._crawl.stopper
        self.pacing.handler_reports_sends = True
        self._stats = crawler.stats
        self._usual_proxy = None if self.options.proxy or crawler.settings.getbool("HTTPPROXY_ENABLED") else ""

    async def download_request(self, request: Request) -> Response:
        with self._stopper.interruptible():
            return await self._download(request)

    async def close(self) -> None:
        self.fetcher.close()

    async def _download(self, request: Request) -> Response:
        return self.respond(request, await self.fetcher.fetch(self.fetch_request_for(request)))

    def respond(self, request: Request, fetched: FetchResponse) -> Response:
        self._stats.inc_value("crawlkit/wire_bytes", fetched.wire_bytes)
        return response_to(request, fetched)

    def fetch_request_for(self, request: Request) -> FetchRequest:
        options = self.options
        notes = request.meta
        turn = self.pacing.turns.get(request)
        queued = meta.queued_of(request)
        wanted = FetchRequest(
            request.url,
            request.method,
            [(name, value) for name, values in dict.items(request.headers) for value in values],
            request.body,
            notes[meta.READ] if queued or meta.PROBE in notes else Read.EVERYTHING,
            notes.get("download_timeout", options.timeout),
            notes.get("download_maxsize", options.max_bytes),
            proxy=(notes["proxy"] or "") if "proxy" in notes else self._usual_proxy,
            fresh="retry_times" in notes,
            # A server may close an idle connection just as it is reused. That costs a try, if there are any.
            resend=not options.retries and request.method == "GET",
            on_sent=turn.sent if turn else None,
        )
        if meta.ROBOTS_FILE in notes:
            wanted.read = Read.SUCCESS
            wanted.max_bytes = robots_files.MAX_BYTES
            wanted.truncate = True
        elif queued:
            limit_body(wanted, queued)
            if options.bodies and queued.role == Role.PAGE and queued.internal:
                wanted.types = options.bodies
            if queued.role == Role.SITEMAP:
                wanted.keep_partial = notes.get("retry_times", 0) >= options.retries
        return wanted


def response_to(request: Request, fetched: FetchResponse) -> Response:
    response = _class_for(fetched, request)(request.url, fetched.status, body=fetched.body, request=request)
    dict.update(response.headers, fetched.headers)  # they are in Scrapy's form already
    response.protocol = fetched.protocol
    if fetched.ip:
        response.ip_address = _address(fetched.ip)
    if fetched.partial:
        response.flags.append(PARTIAL)
    request.meta["download_latency"] = fetched.seconds
    request.meta[meta.SIZE] = fetched.size or 0
    if fetched.certificate_expires:
        request.meta["certificate_expires"] = fetched.certificate_expires
    return response


def _class_for(fetched: FetchResponse, request: Request) -> type[Response]:
    content_type = type_of(fetched.headers, fetched.body) or ""
    if content_type in media.HTML_TYPES:
        return HtmlResponse
    if content_type == media.CSS or not fetched.body:
        return TextResponse
    from scrapy.responsetypes import responsetypes

    return responsetypes.from_args(headers=Headers(fetched.headers), url=request.url, body=fetched.body)
