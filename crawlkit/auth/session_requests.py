"""The session's own requests, which are no part of the crawl's record."""

from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from scrapy import Request
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from crawlkit import urls
from crawlkit.auth.cookiejar import CookieJar
from crawlkit.auth.credentials import trusted_origins
from crawlkit.downloadermiddlewares.cookies import CookiesMiddleware
from crawlkit.engine import meta
from crawlkit.engine.reading import plain_headers, text_of
from crawlkit.engine.stopping import StoppedError
from crawlkit.errors import CrawlkitError
from crawlkit.parsing.challenges import bot_challenge
from crawlkit.parsing.headers import header_text
from crawlkit.parsing.session_signs import Sign, is_for_signing_in, sign_of_page
from crawlkit.urls.outcomes import REDIRECT_STATUSES

if TYPE_CHECKING:
    from crawlkit.engine.site_crawl import SiteCrawl

_MOST_HOPS = 20  # as in browsers
_FLAGS = ("dont_obey_robotstxt", "dont_redirect", "dont_cache", "allow_offsite", "verbatim_url")


class SessionError(CrawlkitError):
    """The crawl is not signed in, and cannot go on."""


class SessionAnswer(NamedTuple):
    """Where a request of the session has ended."""

    url: str  # where the redirects ended
    response: Response
    was_redirected: bool


class SessionClient:
    """Sends the session's own requests, and reads what their responses show of it."""

    def __init__(self, crawl: "SiteCrawl") -> None:
        self._crawler = crawl.crawler
        plan = crawl.plan
        self._login_page = (plan.options.login_url or "").partition("?")[0]
        self._origins = {origin for url in plan.starts for origin in trusted_origins(url)}
        self._is_plain = any(origin.startswith("http:") for origin in self._origins)
        self._scope = crawl.scope
        self._actions = crawl.actions

    @property
    def jar(self) -> CookieJar:
        cookies = self._crawler.get_downloader_middleware(CookiesMiddleware)
        return cookies.jars[None] if cookies else CookieJar()

    def is_on_site(self, url: str) -> bool:
        """Tell whether the session reaches a URL. It never goes down from https to http."""
        return urls.origin(url) in self._origins or (
            url in self._scope and (self._is_plain or url.startswith("https:"))
        )

    def sign_of(self, url: str, response: Response) -> Sign | None:
        """Return what a response shows of the session, or None if it is neither a page nor a refusal."""
        if target := redirect_target(url, response):
            return Sign.REFUSED if self.is_sign_in_page(target) and not self.is_sign_in_page(url) else None
        if response.status in (401, 403):
            return None if _is_challenge(response) else Sign.REFUSED
        if response.request and (sign := response.request.meta.get(meta.SIGN)):
            return Sign(sign)
        try:
            return sign_of_page(text) if response.status == 200 and (text := text_of(response)) else None
        except ValueError:  # it defeats the parser
            return None

    def good_sign_of(self, landing: SessionAnswer) -> Sign | None:
        """Return the sign of the page at which a request has ended, unless that is one for signing in."""
        sign = None if self.is_sign_in_page(landing.url) else self.sign_of(landing.url, landing.response)
        return sign if sign and sign > Sign.PASSWORD_FIELD else None

    def is_sign_in_page(self, url: str) -> bool:
        is_named = url.partition("?")[0] == self._login_page and urls.path(url) != "/"
        return is_named or is_for_signing_in(url)

    async def check(self, url: str, follow: bool = True) -> SessionAnswer | None:
        """Request a URL to see whether the session holds.

        None: the site would not say. A redirect is followed where that may renew the session.
        """
        try:
            landing = await self._follow(Request(url, NO_CALLBACK), meta.CHECKING, _MOST_HOPS if follow else 0)
        except StoppedError:
            raise
        except Exception:
            return None
        status = landing.response.status
        return None if status >= 500 or status in (408, 429) or _is_challenge(landing.response) else landing

    async def step(self, request: Request) -> SessionAnswer:
        """Send a step of signing in, and follow it wherever it leads."""
        try:
            return await self._follow(request, meta.SIGNING_IN, _MOST_HOPS)
        except StoppedError:
            raise
        except Exception as error:
            raise SessionError(f"login: {public(request.url)} gave no answer: {error}") from None

    async def _follow(self, request: Request, purpose: str, hops: int) -> SessionAnswer:
        notes = dict.fromkeys(_FLAGS, True) | {meta.SESSION: purpose}
        for hop in count():
            # A password that is sent twice can count as two tries towards a lockout.
            sent = request.replace(meta=notes | {"dont_retry": bool(request.body)}, dont_filter=True)
            response = await self._crawler.engine.download_async(sent)
            target = redirect_target(request.url, response)
            if not target or hop == hops or not (purpose == meta.SIGNING_IN or self._may_renew(target)):
                break
            is_repeated = response.status in (307, 308) and urls.origin(target) == urls.origin(request.url)
            request = request.replace(url=target) if is_repeated else Request(target, NO_CALLBACK)
        return SessionAnswer(request.url, response, hop > 0)

    def _may_renew(self, url: str) -> bool:
        return not self._actions.forbids(url) and (self.is_on_site(url) or bool(self.jar.cookies_for(url)))


def redirect_target(url: str, response: Response) -> str | None:
    location = response.headers.get("Location") if response.status in REDIRECT_STATUSES else None
    return urls.identity(header_text(location), url) if location else None


def public(url: str) -> str:
    """Return a URL for a message, without the query, which may hold a ticket."""
    return url.partition("?")[0]


def _is_challenge(response: Response) -> bool:
    return bool(bot_challenge(response.status, plain_headers(response), response.body))
