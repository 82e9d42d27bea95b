"""Holding requests until the crawl is signed in, and doubtful answers until the session is known to live."""

import asyncio
from collections import deque
from collections.abc import Coroutine
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from crawlkit.downloadermiddlewares.session.session import Session
from crawlkit.downloadermiddlewares.session.start import is_turned_away, look_ahead
from crawlkit.downloadermiddlewares.session.visits import SessionError, Visits
from crawlkit.downloadermiddlewares.session.witnesses import SessionState
from crawlkit.exporters.outputs import SESSION_LOST, SIGN_IN_FAILED
from crawlkit.frontier.frontier import Frontier
from crawlkit.links import urls
from crawlkit.parsing.session_signs import Sign
from crawlkit.services import meta
from crawlkit.services.actions import Actions
from crawlkit.services.notices import Notices
from crawlkit.services.plan import plan_of
from crawlkit.services.record import Record
from crawlkit.services.registry import Component, shared
from crawlkit.services.stopping import StoppedError, Stopper
from crawlkit.store.queued_url import QueuedUrl, Role

_OTHER_SITES = "crawlkit-other-sites"  # a cookie jar
_RENEWALS = "_crawlkit_renewals"  # in meta: how often it was asked again because the session had come back
_MOST_RENEWALS = 3
_MOST_UNPROVEN = 200
_TICK = 0.02


@dataclass
class _Doubt:
    url: str
    is_refusal: bool
    sent: int  # these two are readings of one counter
    answered: int
    state: asyncio.Future[SessionState] = field(default_factory=asyncio.Future)


class SessionMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        plan = self._plan = plan_of(crawler)
        if not plan.options.has_site_credentials:
            raise NotConfigured
        self._stopper, self._notices = shared(crawler, Stopper), shared(crawler, Notices)
        self._actions, self._visits = shared(crawler, Actions), Visits(crawler)
        self._session = Session(crawler, self._visits)
        self._witnesses = self._session.witnesses
        # The frontier's requests also wait during a recovery. Others pass, such as those of a page being rendered.
        self._has_begun, self._is_ready = asyncio.Event(), asyncio.Event()
        self._task: asyncio.Task[None] | None = None  # opens the session, and later settles doubts
        self._clock, self._renewed_at = count(1), 0
        self._sent: dict[Request, int] = {}
        self._doubts: list[_Doubt] = []
        self._unproven: deque[QueuedUrl] = deque(maxlen=_MOST_UNPROVEN)  # pages that show no sign of the session
        self._start_page: str | None = None  # the first, where its redirects ended
        self._stopper.cleanups.callback(lambda: self._task and self._task.cancel())
        if plan.options.keeps_session and crawler.settings.getbool("HTTPCACHE_ENABLED"):
            self._notices.add("the HTTP cache is not used, since it would store the session's cookies")

    async def process_request(self, request: Request) -> None:
        if meta.SESSION in request.meta or not (url := urls.identity(request.url)):
            return
        queued, is_on_site = meta.queued_of(request), self._visits.is_on_site(url)
        if self._task is None:
            self._run(self._open(), SESSION_LOST if self._plan.resuming else SIGN_IN_FAILED)
        gate = self._is_ready if queued else self._has_begun
        while not gate.is_set():
            with self._stopper.interruptible():
                await gate.wait()
        if self._plan.options.keeps_session:
            request.meta["dont_cache"] = True
            if not (is_on_site or (queued and queued.start in self._plan.options.url)):
                request.meta.setdefault("cookiejar", _OTHER_SITES)
            elif request.meta.get("cookiejar") == _OTHER_SITES:  # a redirect has copied it
                del request.meta["cookiejar"]
        if queued and (is_on_site or queued.start):
            self._sent[request] = next(self._clock)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if not ((sent := self._sent.pop(request, 0)) and (queued := meta.queued_of(request))):
            return response
        sign = self._visits.sign_of(queued.url, response)
        if not self._witnesses.doubt(response, sign) and not is_turned_away(self._plan, queued, response, sign):
            self._accept(queued, response, sign)
            return response
        if "cached" in response.flags:
            return request.replace(meta=request.meta | {"dont_cache": True}, dont_filter=True)
        with self._stopper.interruptible():
            state = await self._judge(queued, response, sign, sent, request.meta.get(_RENEWALS, 0))
        renewals = request.meta.get(_RENEWALS, 0) + (state is SessionState.RENEWED)
        if state is SessionState.ALIVE or renewals > _MOST_RENEWALS:
            self._accept(queued, response, sign)
            return response
        return request.replace(meta=request.meta | {_RENEWALS: renewals}, dont_filter=True)

    async def process_exception(self, request: Request, exception: Exception) -> None:
        self._sent.pop(request, None)

    async def _judge(
        self, queued: QueuedUrl, response: Response, sign: Sign | None, sent: int, renewals: int
    ) -> SessionState:
        if is_turned_away(self._plan, queued, response, sign):
            if renewals:
                return SessionState.ALIVE
            try:
                await look_ahead(self._visits, queued, response)
            except SessionError as error:
                self._stop(SESSION_LOST if self._plan.resuming else SIGN_IN_FAILED, error)
                raise StoppedError from None
            return SessionState.RENEWED
        if sent < self._renewed_at:
            return SessionState.RENEWED
        doubt = _Doubt(queued.url, sign is not None and sign <= Sign.PASSWORD_FIELD, sent, next(self._clock))
        self._doubts.append(doubt)
        if self._task and self._task.done():
            self._run(self._settle_doubts(), SESSION_LOST)
        return await asyncio.shield(doubt.state)

    def _accept(self, queued: QueuedUrl, response: Response, sign: Sign | None) -> None:
        if self._is_ready.is_set():
            self._session.sign_ins_in_vain = 0
        sign = Sign.PASSWORD_FIELD if response.status == 304 else sign  # the least that a good page shows
        if sign is Sign.REFUSED and response.status < 400 and queued.role == Role.PAGE:
            self._notices.add("some pages redirect to a sign-in page; the credentials may not be good for them")
        if not sign or queued.role != Role.PAGE:
            return
        if queued.url in self._plan.options.url and response.status == 200 and sign is Sign.PASSWORD_FIELD:
            self._notices.add(f"{queued.url} asks for a password, so the crawl may not be signed in")
        self._start_page = self._start_page or (queued.start and queued.url)
        main = self._witnesses.main
        self._witnesses.add(queued.url, sign, is_plain=queued.start is not None or "?" not in queued.url)
        if self._witnesses.main != main:
            self._session.save()
        if sign is Sign.SIGN_OUT_LINK:
            self._unproven.clear()
        elif not queued.again:
            self._unproven.append(queued)

    async def _open(self) -> None:
        await self._session.sign_in()
        self._has_begun.set()
        await self._session.carry_on()
        self._is_ready.set()

    async def _settle_doubts(self) -> None:
        """One check serves every answer that came before it."""
        while self._doubts:
            await asyncio.sleep(_TICK)
            settled = len(self._doubts)
            state = await self._witnesses.ask([doubt.url for doubt in self._doubts if doubt.is_refusal])
            if state is SessionState.LOST:
                await self._recover()
            if state is not SessionState.ALIVE:
                self._renewed_at, settled = next(self._clock), len(self._doubts)
            for doubt in self._doubts[:settled]:
                doubt.state.set_result(state)
            del self._doubts[:settled]

    async def _recover(self) -> None:
        """What is under way ends first, or its cookies could overwrite those of the new session."""
        self._is_ready.clear()
        while not self._crawler.engine.downloader.active.isdisjoint(self._sent):
            await asyncio.sleep(_TICK)
        # Whatever ended the session was sent before the first doubtful answer came.
        suspects = sorted((doubt.sent, doubt.url) for doubt in self._doubts if doubt.sent < self._doubts[0].answered)
        unproven = self._take_unproven()
        try:
            await self._session.recover([url for _, url in suspects], [queued.url for queued in unproven])
        finally:
            for queued in unproven:
                if not self._actions.forbids(queued.url):
                    shared(self._crawler, Frontier).queue.push(replace(queued, again=True))
        self._is_ready.set()

    def _take_unproven(self) -> list[QueuedUrl]:
        """Where a site has a public face and its pages show no sign, a visitor's version may have been stored."""
        main, unproven = self._witnesses.main, list(self._unproven)
        self._unproven.clear()
        is_all_private = main and (main.url == self._start_page or main.url in self._plan.starts)
        return [] if is_all_private or (main and main.sign == Sign.SIGN_OUT_LINK) else unproven

    def _run(self, work: Coroutine[Any, Any, None], reason: str) -> None:
        def ended(task: asyncio.Task[None]) -> None:
            error = None if task.cancelled() else task.exception()
            if isinstance(error, SessionError):
                self._stop(reason, error)
            elif isinstance(error, Exception) and not isinstance(error, StoppedError):
                self._stopper.stop("error", error)

        self._task = asyncio.create_task(work)
        self._task.add_done_callback(ended)

    def _stop(self, reason: str, error: SessionError) -> None:
        if self._plan.is_crawl:
            shared(self._crawler, Record).writer.remember("session_failure", str(error))
        else:
            self._notices.error(str(error))
        self._stopper.stop(reason)
