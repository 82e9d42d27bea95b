"""The scheduler's side of uniqueness, for the add-on: it sees redirects, and remembers across `JOBDIR` runs."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.dupefilters import RFPDupeFilter
from scrapy.utils.job import job_dir

from crawlkit.engine.fingerprints import has_own_fingerprints, request_key


class _Fingerprinter:
    """Takes two requests for the same if `request_key` does."""

    def fingerprint(self, request: Request) -> bytes:
        return request_key(request)


class DupeFilter(RFPDupeFilter):
    """Scrapy's own filter, with crawlkit's notion of the same URL."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        settings = crawler.settings
        if has_own_fingerprints(crawler):
            return super().from_crawler(crawler)
        return cls(job_dir(settings), settings.getbool("DUPEFILTER_DEBUG"), fingerprinter=_Fingerprinter())
