"""Which pages are read before they reach the spider, and passing on what was found."""

from scrapy import Request
from scrapy.crawler import Crawler

from crawlkit.core.plan import plan_of
from crawlkit.downloadhandlers.fetcher import fetcher_of
from crawlkit.engine import meta
from crawlkit.engine.registry import shared
from crawlkit.parsing.reader import Reader
from crawlkit.store.queued_url import Role
from crawlkit.workers.shared.messages import Result
from crawlkit.workers.shared.pages import Pages


class Readings:
    def __init__(self, crawler: Crawler) -> None:
        self._plan, self._is_cached = plan_of(crawler), crawler.settings.getbool("HTTPCACHE_ENABLED")
        # The lead keeps the bodies of its own share, so it needs no signs read in advance.
        self.pages = Pages(fetcher_of(crawler), shared(crawler, Reader), self._plan.options.render, reads_signs=False)

    def page_of(self, request: Request) -> str | None:
        """The URL to read the answer as. None: it is no page of the site, or the spider needs its body."""
        queued = None if self._plan.needs_bodies or self._is_cached else meta.queued_of(request)
        return queued.url if queued and queued.role == Role.PAGE and queued.internal else None

    @staticmethod
    def note(request: Request, result: Result) -> None:
        request.meta[meta.DOCUMENT], request.meta[meta.SIGN] = result.document, result.sign
