"""The lead's download handler, which has the workers fetch and read."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlkit.downloadhandlers.browser.rendering import needs_browser
from crawlkit.downloadhandlers.handler import DownloadHandler
from crawlkit.downloadhandlers.messages import FetchRequest
from crawlkit.engine import meta
from crawlkit.engine.registry import shared
from crawlkit.workers.shared.lead import Lead
from crawlkit.workers.shared.messages import Job, Result
from crawlkit.workers.shared.own_cookies import OwnCookies
from crawlkit.workers.shared.readings import Readings
from crawlkit.workers.shared.secrecy import Secrecy


class LeadHandler(DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._lead, self._readings = shared(crawler, Lead), shared(crawler, Readings)
        self._secrecy, self._own_cookies = Secrecy(crawler), OwnCookies(self.options)
        # `private_hosts=auto` is decided by the lead's first fetch, and workers are told the outcome.
        self._undecided = self.options.private_hosts is None

    async def _download(self, request: Request) -> Response:
        self._readings.note(request, Result())  # a second try has a copy of the first one's meta
        job, folder = self._job_for(request), self.fetcher.folder
        is_in_folder = folder and folder.serves(job.ask.url)
        if is_in_folder or self._undecided or self._secrecy.is_in(request, job.ask):
            try:
                answer = await self.fetcher.fetch(job.ask)
            finally:
                self._undecided &= bool(is_in_folder)
            response = self.respond(request, self._own_cookies.withhold(answer))
            if job.page and 200 <= answer.status < 300:
                await self._have_read(request, response, job.page)
            return response
        result = await self._lead.share(job, self._readings.pages.fetch_and_read, lambda: self._renewed(request))
        if result.error:
            raise result.error
        assert result.answer
        self._readings.note(request, result)
        return self.respond(request, self._own_cookies.withhold(result.answer))

    async def _have_read(self, request: Request, response: Response, page: str) -> None:
        """A page that only the lead could fetch can still be read by any worker."""
        is_to_be_rendered = self.options.render and needs_browser(response)
        if response.body and not is_to_be_rendered and (answer := self._secrecy.shown(response, to_scripts=False)):
            job = Job(FetchRequest(request.url), page, answer=answer)
            self._readings.note(request, await self._lead.share(job, self._readings.pages.fetch_and_read))

    def _job_for(self, request: Request) -> Job:
        ask = self.fetch_request_for(request)
        # robots.txt may bring a Crawl-delay, which counts from the request for it.
        paced = bool(self.options.delay or self.pacing.pace(ask.url).gap or meta.ROBOTS_FILE in request.meta)
        return Job(ask, self._readings.page_of(request), paced, self.fetcher.client.private_hosts)

    async def _renewed(self, request: Request) -> Job:
        """The request may have left a moment ago, so sending it again keeps to the pace like any other."""
        if turn := self.pacing.turns.get(request):
            turn.end()
            turn = self.pacing.turns[request] = await self.pacing.line_for(request).turn(request)
            request.meta[meta.LANE] = turn.start.lane
        return self._job_for(request)
