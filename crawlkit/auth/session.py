"""Getting a session, and getting it back."""

import asyncio
from typing import TYPE_CHECKING

from crawlkit.auth.cookies_file import read_cookies_file
from crawlkit.auth.session_requests import SessionAnswer, SessionClient, SessionError
from crawlkit.auth.sign_in import load_cookies, send_form
from crawlkit.frontier.watch.good_pages import GoodPage

if TYPE_CHECKING:
    from crawlkit.engine.site_crawl import SiteCrawl


class Session:
    """The crawl's one session with its site."""

    def __init__(self, crawl: "SiteCrawl") -> None:
        self._crawl = crawl
        self._plan = crawl.plan
        self.client = SessionClient(crawl)
        self._landing: SessionAnswer | None = None
        self._renewing = asyncio.Lock()  # several hosts may share the session

    @property
    def landing(self) -> GoodPage | None:
        """The page that signing in has led to, unless it answered the POST itself or its URL may hold a ticket."""
        page = self._landing
        if not (page and page.was_redirected and "?" not in page.url and self.client.is_on_site(page.url)):
            return None
        sign = self.client.good_sign_of(page)
        return GoodPage(page.url, sign=sign) if sign else None

    async def open(self) -> None:
        """Load `cookies_file`, and send the form at `login_url`. Raises `SessionError`."""
        options, jar = self._plan.options, self.client.jar
        if self._landing:  # with what is left of a session, a site may show no form
            for cookie in jar:
                cookie.expires = 0
        if options.cookies_file:
            try:
                load_cookies(jar, read_cookies_file(options.cookies_file), self._plan.starts)
            except ValueError as error:
                raise SessionError(f"cookies_file: {error}") from None
        if options.login_url:
            self._landing = await send_form(self.client, options.login_url, options.login)

    async def renew(self, url: str) -> bool:
        """Try to get the session back for a page. Returns whether a form was sent. Raises `SessionError`."""
        async with self._renewing:
            if self._plan.options.login:
                await self.open()
                return True
            if self._plan.options.keeps_session:  # single sign-on renews it on the way through its redirects
                await self.client.check(url)
            return False

    def fail(self, reason: str, message: str) -> None:
        """Stop the crawl, which is not signed in."""
        if self._plan.is_crawl:
            self._crawl.writer.remember("session_failure", message)
        else:
            self._crawl.notices.error(message)
        self._crawl.stopper.stop(reason)
