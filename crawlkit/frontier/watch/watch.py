"""The watch over all of a crawl's hosts."""

from functools import cached_property
from time import monotonic
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from crawlkit.engine import meta
from crawlkit.engine.stopping import StoppedError
from crawlkit.frontier.frontier import Frontier
from crawlkit.frontier.watch.attempt import Attempt
from crawlkit.frontier.watch.driver import HostDriver, origin_of
from crawlkit.frontier.watch.good_pages import GoodPage
from crawlkit.frontier.watch.host import HostState
from crawlkit.frontier.watch.responses import attempt_of, outcome_of_a_try
from crawlkit.parsing.document import Document
from crawlkit.parsing.session_signs import Sign
from crawlkit.store.queued_url import Role
from crawlkit.urls.outcomes import THROTTLING, Fault, Outcome

if TYPE_CHECKING:
    from crawlkit.engine.site_crawl import SiteCrawl


class Watch:
    """The middleware tells it of each try, and the spider asks it whether an answer stands."""

    def __init__(self, crawl: "SiteCrawl") -> None:
        self._crawler = crawl.crawler
        self._crawl = crawl
        self._notices = crawl.notices
        self._options = self._crawl.options
        self._session = crawl.session if self._options.has_site_credentials else None
        self._drivers: dict[str, HostDriver] = {}
        self._admitted: dict[Request, HostDriver] = {}
        self._has_begun = False

    async def admit(self, request: Request) -> None:
        """Wait until the request's host is up. Raises `FetchError` if it is given up."""
        queued = meta.queued_of(request)
        driver = self._driver(request.url)
        if queued and queued.internal and not self._crawl.input.is_live:  # files do not go away for a while
            return
        driver.host.is_internal |= bool(queued and queued.internal and queued.role == Role.PAGE)
        await driver.until_up()
        self._admitted[request] = driver
        request.meta[meta.SENT] = monotonic()
        if queued:
            driver.under_way.add(request)
            request.meta.setdefault(meta.FIRST_SENT, request.meta[meta.SENT])

    def note_end(self, request: Request) -> bool:
        """Note that a try has ended. Returns whether it had been admitted."""
        if driver := self._admitted.pop(request, None):
            driver.under_way.discard(request)
        return driver is not None

    def tried(self, failure: Attempt) -> None:
        driver = self._driver(failure.url)
        driver.host.tried(failure)
        driver.act()

    async def was_away(self, attempt: Attempt) -> bool:
        """Tell whether a try of a callback's own request has met an outage that is now over.

        Its text is not compared.
        """
        driver = self._driver(attempt.url)
        outages = driver.host.outages
        if attempt.is_failure:
            driver.host.tried(attempt)
        if attempt.is_final:
            driver.host.question(attempt.url)
        if driver.host.state is not HostState.UP:
            await driver.until_settled()
        return driver.host.outages > outages

    async def failure_stands(self, request: Request, error: Exception) -> bool:
        """Do what `stands` does, for a request that got no response."""
        outcome = outcome_of_a_try(error)
        if isinstance(error, IgnoreRequest) or outcome.fault in (Fault.GIVEN_UP, Fault.PRIVATE):
            return True
        return await self.stands(request, outcome)

    async def stands(
        self, request: Request, outcome: Outcome, response: Response | None = None, document: Document | None = None
    ) -> bool:
        """Wait until it is known whether a URL's last answer is its own. If not, it is sent anew or stays queued."""
        queued = meta.queued_of(request)
        if not queued or meta.SENT not in request.meta or request.meta.get(meta.ACCEPTED):
            return True
        driver = self._driver(request.url)
        attempt = attempt_of(request, outcome, response, document if queued.internal else None)
        attempt.is_repeatable = not queued.retried
        attempt.sign = driver.sign_of(queued.url, response)
        if response and "cached" in response.flags and attempt.sign is not Sign.REFUSED:
            return True  # it says nothing of the host
        if queued.role != Role.PAGE and attempt.is_success:  # a sitemap or a made-up URL is no good page
            return True
        try:
            if not await driver.take_in(attempt, queued):
                again = self._crawl.requests.to_send(queued)
                again.meta["dont_cache"] = True
                self._crawler.engine.crawl(again)
                return False
        except StoppedError:
            return False
        if attempt.sign is Sign.REFUSED and attempt.status < 400 and queued.role == Role.PAGE:
            self._notices.add("some pages redirect to a sign-in page; the credentials may not be good for them")
        return True

    async def robots_was_away(self, failure: Attempt) -> bool:
        """Tell whether a robots.txt has failed in an outage that is now over. It must then not forbid everything."""
        own = self._driver(failure.url)
        forbids = failure.status in THROTTLING or not 0 < failure.status < 500
        own.host.is_internal |= own.has_work_in_scope()
        own.host.tried(failure)
        own.act()
        # A new host in scope may be away together with one that is known.
        known = (each for each in self._drivers.values() if each.host.is_internal and each.host.good_pages)
        questioned = own if own.host.good_pages else next(known, None) if forbids and own.host.is_internal else None
        if questioned is None or own.host.state is HostState.GIVEN_UP:
            return False
        outages = questioned.host.outages
        if questioned is own and forbids and self._options.robots:
            own.host.wait_for_robots(failure)
        else:
            questioned.host.question(failure.url)
        await questioned.until_settled()
        return questioned.host.outages > outages

    @cached_property
    def _frontier(self) -> Frontier:
        return self._crawl.frontier

    def _driver(self, url: str) -> HostDriver:
        if not self._has_begun:
            self._has_begun = True
            self._begin()
        origin = origin_of(url)
        if origin not in self._drivers:
            is_signed_in = self._session and self._session.client.is_on_site(origin + "/")
            self._drivers[origin] = HostDriver(self._crawl, origin, self._session if is_signed_in else None)
        return self._drivers[origin]

    def _begin(self) -> None:
        """Give the hosts the good pages that are known before the first request: from signing in, and from `resume`."""
        if self._session and (landing := self._session.landing):
            self._driver(landing.url).host.good_pages.main = landing
        if not self._crawl.plan.resuming:
            return
        database, permissions = self._crawl.writer.database, self._crawl.permissions
        query = """SELECT url, is_html, text_digest FROM answer JOIN url ON id = url_id
                   WHERE status BETWEEN 200 AND 299 AND fault ISNULL ORDER BY id"""
        for url, is_page, text_digest in database.execute(query):
            if url in self._crawl.plan.starts or permissions.allow_link(url):  # more may have been allowed then
                self._driver(url).host.good_pages.add(GoodPage(url, text_digest), bool(is_page))
        if self._session and (stored := database.get("session", {}).get("witness")):
            url, sign = stored
            driver = self._driver(url)
            driver.host.is_internal = True
            driver.host.good_pages.main = GoodPage(url, sign=Sign(sign))
            driver.host.question(url)  # the new credentials may be no good
            driver.act()
