"""Carrying out what one `Host` decides."""

import asyncio
from dataclasses import replace
from time import monotonic
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.http import Response

from crawlkit import urls
from crawlkit.auth.session import Session
from crawlkit.auth.session_requests import SessionError
from crawlkit.core.finish_reasons import SESSION_LOST
from crawlkit.engine.stopping import StoppedError
from crawlkit.frontier.watch import prober
from crawlkit.frontier.watch.attempt import Attempt
from crawlkit.frontier.watch.doubts import Ruling
from crawlkit.frontier.watch.good_pages import GoodPage
from crawlkit.frontier.watch.host import Host, HostState
from crawlkit.frontier.watch.leftovers import HAS_WITHDRAWN
from crawlkit.parsing.session_signs import Sign
from crawlkit.store.queued_url import QueuedUrl
from crawlkit.urls.outcomes import Fault, FetchError

if TYPE_CHECKING:
    from crawlkit.engine.site_crawl import SiteCrawl

_TICK = 0.02


class HostIsDownError(Exception):
    """Raised in a request that was waiting for its turn when its host went down."""


class HostDriver:
    """The I/O of one origin's `Host`. `session` is given if the crawl is signed in there."""

    def __init__(self, crawl: "SiteCrawl", origin: str, session: Session | None) -> None:
        self._crawler = crawl.crawler
        self._origin = origin
        self._session = session
        self._site = urls.site(origin + "/")
        self._crawl = crawl
        self._frontier = crawl.frontier
        self._pacing = crawl.pacing
        self._notices = crawl.notices
        self._stopper = crawl.stopper
        options = self._crawl.options
        first_gap = min(max(options.retry_delay, _TICK), 1.0)
        self.host = Host(monotonic, lambda: self._pacing.pace(origin), options.outage_wait, first_gap)
        self.host.good_pages.has_cookies = options.has_cookies
        self.under_way: set[Request] = set()  # the frontier's requests that are past the middleware
        self._rulings: dict[Attempt, asyncio.Future[bool]] = {}
        # The host's state and the session's good page, as they were last acted on.
        self._state = HostState.UP
        self._saved = self.host.good_pages.main
        self._probing: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._given_up: FetchError | None = None
        self._sign_in_error: SessionError | None = None
        self._has_signed_in = False  # in this outage

    def sign_of(self, url: str, response: Response | None) -> Sign | None:
        """Return what an answer shows of the session, if there is one. A 304 shows the least that a good page does."""
        if not (self._session and response):
            return None
        return Sign.PASSWORD_FIELD if response.status == 304 else self._session.client.sign_of(url, response)

    def has_work_in_scope(self) -> bool:
        return any(queued.internal for queued in self._work())

    async def until_settled(self) -> None:
        """Wait while the host is in doubt or down. Raises `StoppedError` if the crawl stops."""
        self.act()
        with self._stopper.interruptible():
            while self._probing and self.host.state is not HostState.GIVEN_UP:
                await asyncio.wait([self._probing])
        if self._stopper.reason:
            raise StoppedError

    async def until_up(self) -> None:
        if self.host.state is not HostState.UP:
            await self.until_settled()
        if self._given_up:
            raise self._given_up.with_traceback(None)

    async def take_in(self, attempt: Attempt, queued: QueuedUrl) -> bool:
        """Tell the host of a last answer, and wait for whether it stands. Raises `StoppedError`."""
        changed = self._crawl.requests.changed.get(queued.id)
        slots = self._frontier.slots
        attempt.entry = queued
        attempt.request = changed
        ruling = self._rulings[attempt] = asyncio.Future[bool]()
        slots.rest(queued)  # so that later requests go out, whose answers can vouch for this one
        try:
            self.host.take_in(attempt)
            self.act()
            if not ruling.done():
                with self._stopper.interruptible():
                    await ruling
            return ruling.result()
        finally:
            del self._rulings[attempt]
            slots.wake(queued)

    def act(self) -> None:
        """Do what the host has decided since the last time."""
        host = self.host
        if host.needs_ticks:
            host.tick(self._frontier.slots.are_all_resting(self._site), self._frontier.slots.has_any(self._site))
        if host.state is not self._state:
            self._enter(host.state)
        while host.doubts.rulings:
            attempt, ruling = host.doubts.rulings.popleft()
            if ruling is Ruling.WITHDRAWN:
                self._frontier.queue.push(replace(attempt.entry, again=True))
                self._crawl.writer.remember(HAS_WITHDRAWN, True)
            elif (waiter := self._rulings.get(attempt)) and not waiter.done():
                waiter.set_result(ruling is Ruling.STANDS)
        self._save(host.good_pages.main)
        if self._stopper.reason or self._crawl.is_closed:
            return
        if host.probes and not self._probing:
            self._probing = asyncio.create_task(self._send_probes())
            self._stopper.cleanups.callback(self._probing.cancel)
        if host.needs_ticks and not self._timer:
            self._timer = asyncio.get_running_loop().call_later(_TICK, self._tick)

    def _tick(self) -> None:
        self._timer = None
        if not self._crawl.is_closed:
            self.act()

    async def _send_probes(self) -> None:
        try:
            with self._stopper.interruptible():
                while self.host.probes:
                    probe = self.host.probes[0]
                    await asyncio.sleep(probe.wait)
                    if probe.renews_session:
                        await self._renew_session(probe.good_pages[0].url)
                    attempt, response = await prober.send(self._crawl, probe, self._session is None)
                    if self._stopper.reason:
                        return
                    attempt.sign = self.sign_of(attempt.url, response)
                    self.host.probed(attempt)
                    self.act()
        except StoppedError:
            pass
        except Exception as error:
            self._stopper.stop("error", error)
        finally:
            self._probing = None

    async def _renew_session(self, url: str) -> None:
        """Sign in again. What is under way ends first, or its cookies could overwrite those of the new session."""
        assert self._session
        while not self._crawler.engine.downloader.active.isdisjoint(self.under_way):
            await asyncio.sleep(_TICK)
        try:
            if await self._session.renew(url):
                self._has_signed_in = True
                self._sign_in_error = None
                self.host.signed_in()
        except SessionError as error:  # the sign-in page may be part of the outage
            self._sign_in_error = error

    def _enter(self, state: HostState) -> None:
        before = self._state
        self._state = state
        if state is HostState.DOWN:
            self._turn_away(HostIsDownError(), frontier_only=True)
            wait = self.host.longest_wait
            self._notices.add(f"{self._origin} no longer answers as it did; waiting up to {wait:g} s", save=False)
        elif state is HostState.GIVEN_UP:
            self._give_up()
        elif before is HostState.DOWN and self._has_signed_in:
            self._has_signed_in = False
            self._notices.add("the session was lost, so the crawl signed in again and asked again for what it missed")
        elif before is HostState.DOWN:
            self._notices.add(f"{self._origin} was away for a while; what failed meanwhile was requested again")

    def _give_up(self) -> None:
        """Act on a host that is given up.

        Another site's remaining links are unverified. The site itself stops the crawl, which can be resumed.
        """
        host, failure = self.host, self.host.last_failure
        how = failure.description if failure and failure.description else "another page came in its place"
        if not (host.is_internal or self.has_work_in_scope()):
            why = f"the host was given up, as it kept failing ({how})"
            self._given_up = FetchError(Fault.GIVEN_UP, f"not checked: {why}", transient=False)
            self._notices.add(f"links to {self._origin} are not all checked: {why}")
            self._turn_away(self._given_up, frontier_only=False)
        elif self._session and host.is_signed_out:
            self._session.fail(SESSION_LOST, self._why_signed_out(how))
        elif culprit := host.doubts.culprit:
            self._stop(f"{self._origin} went away each time that {culprit} was requested; filters can skip it")
        else:
            self._stop(f"{self._origin} stopped answering ({how}) and was not back within {host.longest_wait:g} s")

    def _why_signed_out(self, how: str) -> str:
        host = self.host
        if culprit := host.doubts.culprit:
            return f"the session was lost each time that {culprit} was requested; keep such links out of visit"
        if self._sign_in_error:
            return f"the session was lost, and {self._sign_in_error}"
        assert host.last_failure
        return (
            f"the session was lost: {host.last_failure.url} no longer answers as it did when signed in ({how}); "
            "resume with fresh credentials"
        )

    def _stop(self, why: str) -> None:
        """Stop the crawl for an outage. As with a start URL that does not answer, the Python API returns a result."""
        self._notices.add(f"the crawl has stopped, because {why}")
        if self._crawl.options.quiet:
            self._notices.error(f"{why}; resume=true carries on")
        self._stopper.stop("outage")

    def _turn_away(self, error: Exception, frontier_only: bool) -> None:
        def is_meant(request: Request) -> bool:
            return request in self.under_way if frontier_only else origin_of(request.url) == self._origin

        self._pacing.line(self._origin).turn_away(is_meant, error)

    def _save(self, good_page: GoodPage | None) -> None:
        """Keep the session's good page for `resume`, which may come with credentials that are no good."""
        if good_page is not self._saved and good_page and good_page.sign is not None:
            self._saved = good_page
            self._crawl.writer.remember("session", {"witness": [good_page.url, int(good_page.sign)]})

    def _work(self) -> list[QueuedUrl]:
        return [queued for queued in self._frontier.slots.taken.values() if urls.origin(queued.url) == self._origin]


def origin_of(url: str) -> str:
    """Return the origin of any request's URL, which need not be in normal form."""
    scheme, _, rest = url.partition("://")
    return f"{scheme}://{rest.partition('/')[0].partition('?')[0]}"
