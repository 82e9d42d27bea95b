"""`private_hosts` for a download handler that cannot check the address which it connects to."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from crawlkit import urls
from crawlkit.engine.site_crawl import SiteComponent
from crawlkit.urls.addresses import is_private_host
from crawlkit.urls.outcomes import Fault, FetchError


class PrivateHostsMiddleware(SiteComponent):
    """Refuses a URL whose host is written as a private address."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        plan = self._crawl.plan
        if plan.options.private_hosts or any(map(_is_private, plan.starts)):
            raise NotConfigured
        self._crawl.notices.add(
            "private_hosts: with another download handler only a URL's host is checked, not the address behind it"
        )

    async def process_request(self, request: Request) -> None:
        if (url := urls.identity(request.url)) and _is_private(url):
            raise FetchError(Fault.PRIVATE, f"{urls.hostname(url)} is a private address")


def _is_private(url: str) -> bool:
    return is_private_host(urls.hostname(url).strip("[]"))
