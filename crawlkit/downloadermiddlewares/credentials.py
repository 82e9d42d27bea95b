"""Adding `auth`, `headers`, `host_headers` and `cookies` just before a request is sent, and taking them off again."""

from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured
from scrapy.http import Response

from crawlkit import urls
from crawlkit.auth.credentials import Credentials
from crawlkit.auth.playwright_routes import INIT_CALLBACK, PlaywrightRoutes
from crawlkit.engine import meta
from crawlkit.engine.site_crawl import SiteComponent


class ActionError(IgnoreRequest):
    """A request with credentials looks as if it changes something."""

    def __init__(self) -> None:
        super().__init__("it looks as if it changes something; allow_actions lets it through")


class CredentialsMiddleware(SiteComponent):
    """It comes last, so any download handler gets the credentials, and no cache, queue or other middleware does.

    It is also the last to refuse a URL that may change something, whatever made the request.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        plan = self._crawl.plan
        self._settings = crawler.settings
        options = plan.options
        sites = set(map(urls.site, plan.starts))
        self._credentials = Credentials(
            plan.starts, options.headers, options.auth, options.cookies, options.host_headers
        )
        self._notices = self._crawl.notices
        if self._credentials.origins and len(sites) > 1:
            self._notices.add(f"the credentials go to each of the {len(sites):,} hosts of the start URLs")
        self._actions = self._crawl.actions
        self._adds_headers = self._credentials and not options.redis_url  # each process of a shared crawl adds its own
        if not (self._adds_headers or self._actions.are_avoided):
            raise NotConfigured
        self._headers_before: dict[Request, Any] = {}

    async def process_request(self, request: Request) -> None:
        url = urls.identity(request.url) or ""
        if url and self._is_forbidden(url, request):
            raise ActionError
        if request.meta.get("playwright"):
            request.meta[INIT_CALLBACK] = PlaywrightRoutes(request, self._sign_for_a_browser, self._settings)
        if not self._adds_headers:
            return
        plain = [(name, value) for name, values in request.headers.items() for value in values]
        if self._credentials.needs_https(url):
            self._notices.add(f"host_headers: not sent over plain http, unless the rule names {urls.origin(url)}")
        signed = self._credentials.apply(url, plain)
        if signed is not plain:
            self._headers_before[request] = request.headers
            request.headers = signed

    async def process_response(self, request: Request, response: Response) -> Response:
        if isinstance(routes := request.meta.get(INIT_CALLBACK), PlaywrightRoutes) and routes.location:
            response.headers[b"Location"] = routes.location
        await self.process_exception(request, None)
        return response

    async def process_exception(self, request: Request, exception: Exception | None) -> None:
        if request in self._headers_before:
            request.headers = self._headers_before.pop(request)
        if isinstance(routes := request.meta.get(INIT_CALLBACK), PlaywrightRoutes):
            request.meta[INIT_CALLBACK] = routes.users_callback

    def _sign_for_a_browser(self, url: str, headers: list[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
        return self._credentials.apply(url, headers) if url and not self._actions.forbids(url) else headers

    def _is_forbidden(self, url: str, request: Request) -> bool:
        """Tell whether a request looks as if it acts.

        Another method than GET comes from a user's own code, which means it. `SessionClient` judges its own requests.
        """
        if request.method not in ("GET", "HEAD") or meta.SESSION in request.meta:
            return False
        queued = meta.queued_of(request)  # its URL has the route, if there is one
        return self._actions.forbids(url) or bool(queued and self._actions.forbids(queued.url))
