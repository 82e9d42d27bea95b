"""The lead's download handler, which has the workers fetch and read."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlkit.downloadhandlers.handler import DownloadHandler
from crawlkit.downloadhandlers.workers.dispatcher import Unfinished
from crawlkit.downloadhandlers.workers.lead import Lead
from crawlkit.downloadhandlers.workers.messages import Result, Task
from crawlkit.downloadhandlers.workers.own_cookies import OwnCookies
from crawlkit.http_messages import FetchRequest, FetchResponse
from crawlkit.outcomes import FetchError
from crawlkit.services import meta
from crawlkit.services.plan import plan_of
from crawlkit.services.registry import shared
from crawlkit.store.queued_url import Role

_MOST_LOSSES = 2  # then the lead fetches it itself, or one page could cost the crawl every worker


class LeadHandler(DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._lead = shared(crawler, Lead)
        self._own_cookies = OwnCookies(self.options)
        self._needs_bodies = plan_of(crawler).needs_bodies or crawler.settings.getbool("HTTPCACHE_ENABLED")
        self._needs_bodies |= self.options.has_credentials  # for the signs of the session, and of links that act
        # `private_hosts=auto` is decided by the lead's first fetch, and workers are told the outcome.
        self._undecided = self.options.private_hosts is None

    async def _download(self, request: Request) -> Response:
        losses = 0
        while True:
            ask = self.fetch_request_for(request)
            if losses >= _MOST_LOSSES or self._stays_here(request, ask):
                return self._response(request, Result(await self._fetch_here(ask)))
            outcome = await self._dispatch(request, ask)
            if isinstance(outcome, Result):
                return self._response(request, outcome)
            losses += outcome is Unfinished.LOST
            self._stats.inc_value(f"crawlkit/workers/{outcome.name.lower()}")
            await self._take_new_turn(request)

    def _stays_here(self, request: Request, ask: FetchRequest) -> bool:
        """Whether only the lead can answer, or the request holds what may be a secret."""
        folder = self.fetcher.folder
        has_login = "@" in ask.url.split("/", 3)[2] or any(name == b"Authorization" for name, _ in ask.headers)
        has_session = self.options.keeps_session and (meta.SESSION in request.meta or b"Cookie" in request.headers)
        is_secret = has_session or ask.proxy or has_login or ask.body or request.cookies
        return bool(self._undecided or is_secret or (folder and folder.serves(ask.url)))

    async def _fetch_here(self, ask: FetchRequest) -> FetchResponse:
        fetcher = self.fetcher
        try:
            return await fetcher.fetch(ask)
        finally:
            if not (fetcher.folder and fetcher.folder.serves(ask.url)):
                self._undecided = False

    async def _dispatch(self, request: Request, ask: FetchRequest) -> Result | Unfinished:
        if self._lead.dispatcher is None:
            await self._lead.next_term()
            return Unfinished.RETURNED  # its turn has gone stale meanwhile
        queued = meta.queued_of(request)
        is_read = queued and queued.role == Role.PAGE and queued.internal and not self._needs_bodies
        # robots.txt may bring a Crawl-delay, which counts from the request for it.
        paced = bool(self.options.delay or self.pacing.host(ask.url).gap or meta.ROBOTS_FILE in request.meta)
        if ask.on_sent and not paced:
            ask.on_sent()
        page = queued.url if queued and is_read else None
        return await self._lead.dispatcher.dispatch(Task(ask, page, paced, self.fetcher.client.private_hosts))

    def _response(self, request: Request, result: Result) -> Response:
        answer = result.answer
        if isinstance(answer, FetchError):
            raise answer
        if self._lead.dispatcher and (answer.status in (429, 503) or b"Retry-After" in answer.headers):
            self._lead.dispatcher.spare(request.url)
        if result.document:
            request.meta[meta.DOCUMENT] = result.document
        return self.respond(request, self._own_cookies.withhold(answer))

    async def _take_new_turn(self, request: Request) -> None:
        """The request may have left a moment ago, so sending it again keeps to the pace like any other."""
        if turn := self.pacing.turns.get(request):
            turn.end()
            turn = self.pacing.turns[request] = await self.pacing.host(request.url).turn()
            request.meta[meta.LANE] = turn.lane
