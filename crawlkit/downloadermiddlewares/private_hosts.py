"""`private_hosts` for a download handler that cannot check the address which it connects to."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from crawlkit import urls
from crawlkit.core.notices import Notices
from crawlkit.core.plan import plan_of
from crawlkit.engine.registry import Component, shared
from crawlkit.urls.addresses import is_private_host
from crawlkit.urls.outcomes import Fault, FetchError


class PrivateHostsMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        plan = plan_of(crawler)
        if plan.options.private_hosts or any(map(_is_private, plan.starts)):
            raise NotConfigured
        shared(crawler, Notices).add(
            "private_hosts: with another download handler only a URL's host is checked, not the address behind it"
        )

    async def process_request(self, request: Request) -> None:
        if (url := urls.identity(request.url)) and _is_private(url):
            raise FetchError(Fault.PRIVATE, f"{urls.hostname(url)} is a private address")


def _is_private(url: str) -> bool:
    return is_private_host(urls.hostname(url).strip("[]"))
