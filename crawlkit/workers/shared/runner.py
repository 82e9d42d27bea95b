"""How a worker does a job: it fetches or renders the page, and reads it."""

from contextlib import suppress
from dataclasses import replace

from scrapy.http import Response

from crawlkit.downloadhandlers.browser.rendering import needs_browser, with_rendering
from crawlkit.downloadhandlers.fetcher import Fetcher
from crawlkit.downloadhandlers.messages import FetchRequest, FetchResponse
from crawlkit.engine.reading import plain_headers, text_of
from crawlkit.options import Options
from crawlkit.parsing import media
from crawlkit.parsing.challenges import bot_challenge
from crawlkit.parsing.reader import Received, Scripted
from crawlkit.parsing.session_signs import sign_of_page
from crawlkit.urls.outcomes import FetchError
from crawlkit.workers.job import PageJob, PageResult, read_page
from crawlkit.workers.shared.briefing import Briefing
from crawlkit.workers.shared.browsing import WorkerBrowser, scrapy_response


class JobRunner:
    """Does the jobs of one crawl, with this worker's credentials."""

    def __init__(self, briefing: Briefing, options: Options, browser: WorkerBrowser | None) -> None:
        self._options = options
        self._browser = browser
        self._fetcher = Fetcher(options, briefing.origins)
        self._reader = briefing.reader_for(options)
        self._has_credentials = options.has_credentials

    async def run(self, job: PageJob) -> PageResult:
        try:
            if job.request:
                return await self._fetch(job, job.request)
            assert job.page
            if job.render_timeout is None:
                return PageResult(document=read_page(self._reader, job.page))
            return await self._render(job, job.page, job.render_timeout)
        except FetchError as error:
            return PageResult(error=(error.kind, str(error), error.status, error.transient))

    async def close(self) -> None:
        self._fetcher.close()
        if self._browser:
            await self._browser.close()

    async def _fetch(self, job: PageJob, request: FetchRequest) -> PageResult:
        self._fetcher.client.private_hosts = job.private_hosts
        fetched = await self._fetcher.fetch(request)
        result = PageResult(response=fetched)
        response = scrapy_response(request.url, fetched)
        if job.read_as and not (self._options.render and needs_browser(response)):
            result.document = self._read(response, job.read_as)
        if result.document and self._options.has_site_credentials and fetched.status == 200:
            with suppress(ValueError):  # it defeats the parser
                text = text_of(response)
                result.sign = sign_of_page(text) if text else None
        if result.document and media.media_type(response.headers.get("Content-Type")):  # else the lead sniffs it
            fetched.body = b""
        if self._has_credentials and (fetched.body or b"Set-Cookie" in fetched.headers):
            return PageResult(is_withheld=True)
        return result

    async def _render(self, job: PageJob, page: Received, timeout: float) -> PageResult:
        assert self._browser
        headers = {name: list(values) for name, values in page.headers.items()}
        response = scrapy_response(page.requested, FetchResponse(page.status, headers, page.body))
        rendering = await self._browser.render(response, timeout, job.seconds_spent)
        if rendering is None:
            return PageResult(is_withheld=True)
        document = None
        if job.read_as:
            document = self._read(with_rendering(response, rendering), job.read_as, rendering.scripted())
        return PageResult(rendering=replace(rendering, body=b"") if document else rendering, document=document)

    def _read(self, response: Response, url: str, scripted: Scripted | None = None) -> bytes | None:
        """Read a 2xx response. Any other, and a bot challenge, is for the lead to judge."""
        headers = plain_headers(response)
        if not 200 <= response.status < 300 or bot_challenge(response.status, headers, response.body):
            return None
        return read_page(self._reader, Received(url, response.status, headers, response.body, response.url, scripted))
