"""The lead's download handler, which has the workers fetch and read."""

from dataclasses import replace
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlkit.downloadhandlers.browser.rendering import needs_browser
from crawlkit.downloadhandlers.handler import DownloadHandler
from crawlkit.downloadhandlers.messages import FetchRequest
from crawlkit.engine import meta
from crawlkit.engine.reading import received
from crawlkit.parsing.document import unpack
from crawlkit.store.queued_url import Role
from crawlkit.urls.outcomes import FetchError
from crawlkit.workers.job import PageJob, PageResult, Step
from crawlkit.workers.shared.lead import lead_of, needs_bodies

if TYPE_CHECKING:
    from crawlkit.engine.site_crawl import SiteCrawl


class LeadHandler(DownloadHandler):
    """Sends a request to a worker if it may leave the lead and it is their turn, and otherwise fetches it."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._lead = lead_of(self._crawl)
        self._has_credentials = self.options.has_credentials
        # `private_hosts=auto` is decided by the lead's first fetch, and each job has the outcome.
        self._knows_private_hosts = self.options.private_hosts is not None

    async def _download(self, request: Request) -> Response:
        accept(request, PageResult())  # a second try has a copy of the first one's meta
        folder = self.fetcher.folder
        if folder and folder.serves(request.url):
            return await self._share_reading(request, await super()._download(request))
        fetch = self.fetch_request_for(request)
        if self._may_share(request, fetch) and self._lead.is_workers_turn(Step.FETCH):
            if response := await self._share_fetch(request, fetch):
                return response
            await self._wait_for_another_turn(request)
        try:
            return await super()._download(request)
        finally:
            self._knows_private_hosts = True

    def _may_share(self, request: Request, fetch: FetchRequest) -> bool:
        if not self._lead.guard.is_public(request) or fetch.proxy:
            self._lead.tell("the lead itself sends the requests that have credentials, cookies or a proxy of their own")
            return False
        if self._has_credentials and not page_to_read(self._crawl, request):  # its body would have to come back
            return False
        # A delay counts from the moment that a request leaves, which only its sender knows. robots.txt may bring one.
        is_paced = self.options.delay or self.pacing.pace(fetch.url).gap or meta.ROBOTS_FILE in request.meta
        has_usual_timeout = 0 < fetch.timeout <= self.options.timeout
        return self._knows_private_hosts and has_usual_timeout and not is_paced

    async def _share_fetch(self, request: Request, fetch: FetchRequest) -> Response | None:
        """Have a worker fetch and read. None: the lead must send the request again."""
        if fetch.on_sent:
            fetch.on_sent()
        job = PageJob(
            request=replace(fetch, on_sent=None),
            read_as=page_to_read(self._crawl, request),
            private_hosts=self.fetcher.client.private_hosts,
        )
        result = await self._lead.send(job)
        if result is None:
            return None
        accept(request, result)
        return self.respond(request, result.response) if result.response else None

    async def _share_reading(self, request: Request, response: Response) -> Response:
        """Have a worker read a page of the folder, which only the lead has."""
        url = page_to_read(self._crawl, request)
        is_page = 200 <= response.status < 300 and response.body
        if not (url and is_page) or self._has_credentials or (self.options.render and needs_browser(response)):
            return response
        if self._lead.is_workers_turn(Step.READ):
            response.request = request
            result = await self._lead.send(PageJob.to_read(received(response, url)))
            accept(request, result or PageResult())
        return response

    async def _wait_for_another_turn(self, request: Request) -> None:
        """Keep a second sending to the pace, since the first may have left a moment ago."""
        if turn := self.pacing.turns.get(request):
            turn.end()
            turn = self.pacing.turns[request] = await self.pacing.line_for(request).turn(request)
            request.meta[meta.LANE] = turn.start.lane


def page_to_read(crawl: "SiteCrawl", request: Request) -> str | None:
    """The URL that a worker reads the response as. None: it is no page of the site, or the lead needs its body."""
    queued = meta.queued_of(request)
    if queued and queued.role == Role.PAGE and queued.internal and not needs_bodies(crawl):
        return queued.url
    return None


def accept(request: Request, result: PageResult) -> None:
    """Pass what a worker has read on to the spider. Raises the `FetchError` that the worker met."""
    if result.error:
        raise FetchError(*result.error)
    request.meta[meta.DOCUMENT] = unpack(result.document) if result.document else None
    request.meta[meta.SIGN] = result.sign
