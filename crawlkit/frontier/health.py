"""A host's health, apart from that of its pages: a failure stands only once the host is known to have been there."""

import asyncio
from collections import Counter, deque
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import cycle
from math import inf
from time import monotonic
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy.http.request import NO_CALLBACK

from crawlkit.frontier.frontier import Frontier
from crawlkit.frontier.pacing import Pacing
from crawlkit.frontier.throttle import THROTTLING
from crawlkit.links import urls
from crawlkit.outcomes import REDIRECT_STATUSES, Fault, FetchError
from crawlkit.parsing.challenges import bot_challenge
from crawlkit.reader import plain_headers
from crawlkit.services import meta
from crawlkit.services.notices import Notices
from crawlkit.services.record import Record
from crawlkit.services.registry import shared
from crawlkit.services.stopping import StoppedError, Stopper
from crawlkit.store.queued_url import QueuedUrl, Role
from crawlkit.store.reader import CrawlReader
from crawlkit.text import status_text

FAILURES_IN_A_ROW = 5
PATIENCE_WITH_OTHER_SITES = 45.0
_MOST_OUTAGES_OF_A_URL = 5
_MORE_ROUNDS = 2
_SLOWED_DOWN = 0.5  # a gap that has been doubled several times
_LONGEST_PROBE_GAP, _POLL = 5.0, 0.02
_OF_THE_PAGE = (Fault.TOO_LARGE, Fault.PRIVATE, Fault.DECODING, Fault.BAD_HEAD, Fault.PROTOCOL, Fault.GIVEN_UP)
_OF_THE_CONNECTION = (Fault.DNS, Fault.DNS_TEMPORARY, Fault.CONNECT, Fault.UNREACHABLE, Fault.LOCAL, Fault.PROXY)
_OF_A_GATEWAY = (502, 503, 504)

Answer = Response | Exception


@dataclass
class _Origin:
    url: str
    good: deque[str] = field(default_factory=lambda: deque(maxlen=3))  # the latest URLs that gave a 2xx
    good_are_pages: bool = False
    is_internal: bool = False  # some of its URLs are in scope
    robots_answered: bool = False
    relented: int = 0  # how many URLs it has served after throttling them
    failed: dict[str, float] = field(default_factory=dict)  # URL -> when, since the host was last known to be there
    last_failure: Answer | None = None
    back_at: float = -inf  # when the last outage ended
    checking: asyncio.Task[None] | None = None
    doubtful: dict[int, tuple[float, asyncio.Future[None]]] = field(default_factory=dict)  # failures with no try left
    patience: asyncio.TimerHandle | None = None
    given_up: FetchError | None = None


class Health:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._record, self._pacing = crawler, shared(crawler, Record), shared(crawler, Pacing)
        self._stopper, self._notices = shared(crawler, Stopper), shared(crawler, Notices)
        self._origins: dict[str, _Origin] = {}
        self._outages: dict[int, int] = {}  # of each entry that has met one
        self._rounds: Counter[int] = Counter()  # of tries, for each entry that has failed on an unsteady host

    async def admit(self, request: Request) -> None:
        origin = self._origin(request.url)
        if origin.checking and meta.PROBE not in request.meta:
            await self._checked(origin)
        if origin.given_up:
            raise origin.given_up.with_traceback(None)

    def note(self, request: Request, answer: Answer) -> None:
        """Take in the end of one try."""
        origin, queued, now = self._origin(request.url), meta.queued_of(request), monotonic()
        origin.is_internal |= bool(queued and queued.internal and queued.role == Role.PAGE)
        if is_failure(answer) and not request.meta.get(meta.ACCEPTED):
            origin.last_failure = answer
            request.meta.setdefault(meta.FAILED_AT, now)
            if _is_unwilling(answer) and origin.patience is None:
                origin.patience = asyncio.get_running_loop().call_later(PATIENCE_WITH_OTHER_SITES, self._tire, origin)
            if queued and origin.good:
                origin.failed[queued.url] = now
                self._frontier.places.rest(queued)
                if len(origin.failed) >= FAILURES_IN_A_ROW:
                    self._check(origin)
        elif isinstance(answer, Response) and "cached" not in answer.flags:
            if origin.patience and queued and answer.status not in REDIRECT_STATUSES:  # a link has been checked
                origin.patience.cancel()
                origin.patience = None
            # A server may go on serving files while the application behind it is down.
            is_page = isinstance(answer, HtmlResponse) or answer.status == 304
            if is_page or not (origin.good_are_pages and _status(origin.last_failure) in _OF_A_GATEWAY):
                self._is_up(origin, now - request.meta.get("download_latency", 0.0))
            origin.relented += bool(request.meta.get(meta.REFUSED))
            origin.robots_answered |= meta.ROBOTS_FILE in request.meta
            if queued and (200 <= answer.status < 300 or answer.status == 304):
                if is_page and not origin.good_are_pages:
                    origin.good.clear()
                if is_page or not origin.good_are_pages:
                    origin.good.append(request.url)
                origin.good_are_pages |= is_page

    async def stands(self, request: Request, answer: Answer) -> bool:
        """For a request with no try left. If its host was away meanwhile, it is sent anew, or stays in the queue."""
        if meta.FAILED_AT not in request.meta or not is_failure(answer) or not (queued := meta.queued_of(request)):
            return True
        origin = self._origin(request.url)
        try:
            was_away = await self._was_away(origin, queued, request.meta[meta.FAILED_AT])
            if not (was_away or self._may_be_bad_luck(origin, queued, answer)):
                return True
        except StoppedError:
            return False
        self._crawler.engine.crawl(self._frontier.requests.to_send(queued))
        return False

    async def _was_away(self, origin: _Origin, queued: QueuedUrl, first_failed_at: float) -> bool:
        if (failed_at := origin.failed.get(queued.url)) is not None:
            await self._evidence(origin, queued, failed_at)
        if origin.checking:
            await self._checked(origin)
        if origin.given_up:
            return bool(origin.good)  # it is then turned away, and so is unverified like the others
        if first_failed_at > origin.back_at:
            return False
        self._outages[queued.id] = self._outages.get(queued.id, 0) + 1
        if self._outages[queued.id] >= _MOST_OUTAGES_OF_A_URL and queued.internal:
            self._stop(f"{origin.url} went away each time that {queued.url} was requested; filters can leave that out")
            raise StoppedError
        return self._outages[queued.id] < _MOST_OUTAGES_OF_A_URL

    def _may_be_bad_luck(self, origin: _Origin, queued: QueuedUrl, answer: Answer) -> bool:
        """On a host that comes and goes, or has a quota, every try of a sound URL can fall in a bad moment."""
        is_unsteady = origin.back_at > -inf or origin.relented >= FAILURES_IN_A_ROW
        is_of_the_host = _status(answer) in (429, *_OF_A_GATEWAY) or _fault(answer) in (Fault.HUNG_UP, Fault.CONNECT)
        if origin.given_up or not (is_unsteady and is_of_the_host):
            return False
        self._rounds[queued.id] += 1
        return self._rounds[queued.id] <= _MORE_ROUNDS

    async def robots_was_away(self, request: Request, answer: Answer) -> bool:
        """On a host that has answered before, as on a resume, a robots.txt that fails must not forbid everything."""
        origin = self._origin(request.url)
        if not is_failure(answer) or origin.robots_answered or origin.given_up:
            return False
        forbids = not isinstance(answer, Response) or answer.status == 429 or answer.status >= 500
        if not origin.good:  # a new host in scope may be away together with one that is known
            known = next(
                (each for each in self._origins.values() if each.is_internal and each.robots_answered and each.good),
                None,
            )
            if not (forbids and known and self._is_internal(origin)):
                return False
            return await self._comes_back(known, known.url + "/robots.txt")
        if not (forbids and self._record.plan.options.robots):
            return await self._comes_back(origin)
        origin.checking = origin.checking or self._start(origin, self._wait_out(origin, [request.url], answer))
        await self._checked(origin)
        return not origin.given_up

    async def _comes_back(self, origin: _Origin, url: str | None = None) -> bool:
        """Check the host. False if it was there all along."""
        before = origin.back_at
        self._check(origin, url)
        await self._checked(origin)
        return origin.back_at != before

    @cached_property
    def _frontier(self) -> Frontier:
        return shared(self._crawler, Frontier)

    @cached_property
    def _stored(self) -> dict[str, list[str]]:
        plan = self._record.plan
        return CrawlReader(self._record.writer.database).good_urls() if plan.resuming else {}

    def _origin(self, url: str) -> _Origin:
        name = urls.origin(url)
        if name not in self._origins:
            self._origins[name] = _Origin(name)
            self._origins[name].good.extend(self._stored.pop(name, ()))
        return self._origins[name]

    def _is_up(self, origin: _Origin, moment: float) -> None:
        """A request that left at this moment was answered, so what had failed before it stands."""
        if origin.failed and not origin.checking:
            origin.failed = {url: failed_at for url, failed_at in origin.failed.items() if failed_at > moment}
            for failed_at, settled in origin.doubtful.values():
                if failed_at <= moment and not settled.done():
                    settled.set_result(None)

    async def _evidence(self, origin: _Origin, queued: QueuedUrl, failed_at: float) -> None:
        """Wait for a later answer of the host's, or for a check. With nothing else to ask of it, make one."""
        settled: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        origin.doubtful[queued.id] = failed_at, settled
        try:
            with self._stopper.interruptible():
                while not (settled.done() or origin.checking or origin.given_up):
                    await asyncio.wait([settled], timeout=_POLL)
                    if not settled.done() and all(each.id in origin.doubtful for each in self._under_way(origin)):
                        if queued.internal:
                            self._check_in_passing(origin)
                        return
        finally:
            del origin.doubtful[queued.id]

    def _under_way(self, origin: _Origin) -> list[QueuedUrl]:
        return [queued for queued in self._frontier.places.taken.values() if urls.origin(queued.url) == origin.url]

    def _is_internal(self, origin: _Origin) -> bool:
        """With `stay_under`, all that is under way may be out of scope, and pages in scope wait behind it."""
        return origin.is_internal or any(queued.internal for queued in self._under_way(origin))

    def _check_in_passing(self, origin: _Origin) -> None:
        """Too few URLs are left to make a row of failures. A single one is no reason to request a page twice."""
        fault = _fault(origin.last_failure)
        if fault in _OF_THE_CONNECTION or (len(origin.failed) > 1 and _status(origin.last_failure) in _OF_A_GATEWAY):
            self._check(origin)
        elif origin.robots_answered and fault != Fault.CUT_OFF:
            self._check(origin, origin.url + "/robots.txt")

    def _check(self, origin: _Origin, url: str | None = None) -> None:
        async def check() -> None:
            target, throttle = url or origin.good[-1], self._pacing.host(origin.url).throttle
            # After refusals the host gets a rest first, or throttling would look like an outage.
            refused = _status(origin.last_failure) in THROTTLING
            answer = await self._probe(target, alone=refused)
            if not _shows_life(target, answer):
                await self._wait_out(origin, list(origin.good), answer)
            elif refused and not url and throttle.gap > _SLOWED_DOWN and not is_failure(await self._probe(target)):
                throttle.pace_is_not_the_cause()

        if not (origin.checking or origin.given_up):
            origin.checking = self._start(origin, check(), clears=url is None)

    def _start(self, origin: _Origin, check: Coroutine[Any, Any, None], clears: bool = True) -> asyncio.Task[None]:
        def end(_: object) -> None:
            origin.checking = None
            if clears or origin.back_at > began:
                origin.failed.clear()
            for _, settled in origin.doubtful.values():
                if not settled.done():
                    settled.set_result(None)
            host.hold(-1)

        host, task, began = self._pacing.host(origin.url), asyncio.create_task(check), monotonic()
        host.hold(1)
        task.add_done_callback(end)
        return task

    async def _checked(self, origin: _Origin) -> None:
        with self._stopper.interruptible():
            while origin.checking:
                await asyncio.wait([origin.checking])
        if self._stopper.reason:
            raise StoppedError

    async def _wait_out(self, origin: _Origin, good: list[str], answer: Answer) -> None:
        options, is_internal = self._record.plan.options, self._is_internal(origin)
        longest = options.outage_wait if is_internal else min(options.outage_wait, PATIENCE_WITH_OTHER_SITES)
        began, gap = monotonic(), min(max(options.retry_delay, _POLL), 1.0)
        self._notices.add(f"{origin.url} has stopped answering; waiting up to {longest:g} s for it", save=False)
        for url in cycle(good):
            if (left := began + longest - monotonic()) <= 0 or origin.given_up or self._stopper.reason:
                break
            if self._pacing.host(origin.url).paused_until > began + longest:  # it has said that it will not be back
                break
            with suppress(StoppedError), self._stopper.interruptible():
                await asyncio.sleep(min(gap, left))
            gap = min(2 * gap, _LONGEST_PROBE_GAP)
            if _shows_life(url, answer := await self._probe(url)) and not self._stopper.reason:
                origin.back_at = monotonic()
                self._pacing.host(origin.url).throttle.start_over()
                self._notices.add(f"{origin.url} was away for a while; what failed meanwhile was requested again")
                return
        if not is_internal:
            self._give_up(origin, answer)
        elif not self._stopper.reason:
            self._stop(f"{origin.url} stopped answering ({_describe(answer)}) and was not back within {longest:g} s")

    async def _probe(self, url: str, alone: bool = False) -> Answer:
        flags = ("dont_obey_robotstxt", "dont_redirect", "dont_retry", "dont_cache", "verbatim_url", meta.PROBE)
        self._crawler.stats.inc_value("crawlkit/health/probes")
        try:
            request = Request(url, NO_CALLBACK, meta=dict.fromkeys(flags, True) | {meta.ALONE: alone}, dont_filter=True)
            return await self._crawler.engine.download_async(request)
        except Exception as error:
            return error.with_traceback(None)

    def _tire(self, origin: _Origin) -> None:
        origin.patience = None
        if self._under_way(origin) and origin.last_failure is not None and not self._is_internal(origin):
            self._give_up(origin, origin.last_failure)

    def _give_up(self, origin: _Origin, answer: Answer) -> None:
        if not origin.given_up:
            why = f"the host was given up, as it kept failing ({_describe(answer)})"
            origin.given_up = FetchError(Fault.GIVEN_UP, f"not checked: {why}", transient=False)
            self._notices.add(f"links to {origin.url} are not all checked: {why}")
            self._pacing.host(origin.url).turn_away(origin.given_up)

    def _stop(self, why: str) -> None:
        """As with a start URL that does not answer, the Python API returns a result."""
        self._notices.add(f"the crawl has stopped, because {why}")
        if self._record.plan.options.quiet:
            self._notices.error(f"{why}; resume=true carries on")
        self._stopper.stop("outage")


def is_failure(answer: Answer) -> bool:
    """Whether it may be the host, rather than the page, that fails or refuses."""
    if isinstance(answer, Response):
        status = answer.status
        if status >= 400 and status not in (404, 410):
            return True
        return bool(bot_challenge(status, plain_headers(answer), answer.body))
    return answer.kind not in _OF_THE_PAGE if isinstance(answer, FetchError) else not isinstance(answer, IgnoreRequest)


def _shows_life(url: str, answer: Answer) -> bool:
    """Of a probe. A page that was good and is not found now is more likely in the middle of a deployment."""
    return not is_failure(answer) and (_status(answer) < 400 or url.endswith("/robots.txt"))


def _status(answer: Answer | None) -> int:
    return answer.status if isinstance(answer, Response) else 0


def _fault(answer: Answer | None) -> Fault | None:
    return answer.kind if isinstance(answer, FetchError) else None


def _is_unwilling(answer: Answer) -> bool:
    """These cost a wait each, so that a host with many links can take for ever."""
    return _status(answer) in THROTTLING or _fault(answer) == Fault.TIMEOUT


def _describe(answer: Answer) -> str:
    if isinstance(answer, Response):
        name = bot_challenge(answer.status, plain_headers(answer), answer.body)
        return f"a bot challenge of {name}" if name else status_text(answer.status)
    return str(answer) or type(answer).__name__
