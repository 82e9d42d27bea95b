"""The watch over one host. No I/O: the clock is passed in, and `Watch` sends the probes.

An outage, a firewall, a rate limit, a maintenance page and a lost session all come down to one question: does a page
that was good still answer as it did?

    UP ──a run of like answers, or a doubt that no later answer settles──► IN_DOUBT ──yes──► UP: the answers stand
    IN_DOUBT ──no──► DOWN: they are discarded ──yes, in time──► UP
    DOWN ──still no──► GIVEN_UP
"""

from collections import deque
from collections.abc import Callable
from enum import Enum, auto
from math import inf
from typing import NamedTuple

from crawlkit.frontier.pace import Clock, Pace
from crawlkit.frontier.watch.attempt import Attempt, Shown
from crawlkit.frontier.watch.doubts import RUN, Doubts, Ruling
from crawlkit.frontier.watch.good_pages import GoodPage, GoodPages
from crawlkit.parsing.session_signs import Sign
from crawlkit.urls.outcomes import THROTTLING, Meaning

PATIENCE_WITH_OTHER_SITES = 45.0
_MOST_SIGN_INS = 3  # in one outage. More could lock the account
_LONGEST_PROBE_GAP = 5.0
_SLOWED_DOWN = 0.5  # a gap that has been doubled several times


class HostState(Enum):
    """What is known of a host."""

    UP = auto()
    IN_DOUBT = auto()  # the question is being asked
    DOWN = auto()
    GIVEN_UP = auto()


class Purpose(Enum):
    """Why a probe is sent."""

    HOST = auto()  # is the host there? Any of the probe's good pages can say so
    SESSION = auto()  # are we signed in? No other page can stand in, since it may be public
    RUN = auto()  # does one of a run of like answers show the same again?
    PACE = auto()  # does a host that refuses certain URLs take a request with no rest before it?
    ROBOTS = auto()  # does robots.txt answer again?


class Probe(NamedTuple):
    """A request that the host wants made. It is for the first good page, and the others stand in if that fails."""

    purpose: Purpose
    good_pages: list[GoodPage]
    wait: float = 0.0
    alone: bool = False  # after a rest, or throttling would look like an outage
    renews_session: bool = False  # sign in first


class Host:
    """Decides which of an origin's answers stand. `pace` gives that of its server, which other hosts may share."""

    def __init__(self, clock: Clock, pace: Callable[[], Pace], outage_wait: float, first_gap: float) -> None:
        self._clock = clock
        self._pace = pace
        self._outage_wait = outage_wait
        self._first_gap = first_gap
        self.state = HostState.UP
        self.good_pages = GoodPages()
        self.doubts = Doubts(clock, self.good_pages, lambda: bool(self.outages) or pace().relented >= RUN)
        self.probes: deque[Probe] = deque()  # the driver sends the first, and gives its answer to `probed`
        self.is_internal = False  # some of its URLs are in scope
        self.is_signed_out = False  # as far as the latest probe shows
        self.outages = 0  # that have ended
        self.last_failure: Attempt | None = None
        self._questioned_at = self._down_at = self._latency = 0.0
        self._back_at = -inf  # what was sent before this met the last outage
        self._unwilling_since = inf
        self._runs: set[Shown] = set()  # what the runs of this question or outage show
        self._renewed_after: set[object] = set()  # the answers of this outage's probes

    @property
    def longest_wait(self) -> float:
        return self._outage_wait if self.is_internal else min(self._outage_wait, PATIENCE_WITH_OTHER_SITES)

    @property
    def needs_ticks(self) -> bool:
        return bool(self.doubts.held) or (self._unwilling_since < inf and self.state is not HostState.GIVEN_UP)

    def tried(self, failure: Attempt) -> None:
        """Take in a try that failed, whether or not another follows."""
        self.last_failure = failure
        if failure.is_unwilling and not self.is_internal:
            self._unwilling_since = min(self._unwilling_since, failure.arrived)
        if self.good_pages and self.state in (HostState.UP, HostState.IN_DOUBT) and failure.sent >= self._back_at:
            self.doubts.failed[failure.url] = failure
            self._review()

    def take_in(self, attempt: Attempt) -> None:
        """Take in a URL's last answer. Its verdict comes in `doubts.verdicts`, now or later."""
        if attempt.is_success or attempt.meaning is Meaning.DEAD:
            self._unwilling_since = inf
            self._latency = attempt.arrived - attempt.sent
        since = attempt.first_sent if attempt.is_failure else attempt.sent
        if self.state is HostState.GIVEN_UP:
            is_unchecked = self.is_internal or (attempt.is_failure and self.good_pages)
            self.doubts.rulings.append((attempt, Ruling.DISCARDED if is_unchecked else Ruling.STANDS))
        elif self.state is HostState.DOWN or since < self._back_at:
            self.doubts.turn_down(attempt)
        else:
            self.doubts.add(attempt, may_vouch=self.state is HostState.UP)
        self._review()

    def tick(self, is_idle: bool, has_work: bool) -> None:
        """Let time pass. `is_idle`: no later answer is on its way. `has_work`: some URL still waits for the host."""
        now = self._clock()
        if now - self._unwilling_since >= PATIENCE_WITH_OTHER_SITES:
            self._unwilling_since = inf
            if has_work and not self.is_internal:
                self._give_up()
        if self.state is not HostState.UP:
            return
        patience = 1 + 3 * (self._pace().gap + self._latency)  # time enough for two more answers
        due = [each for each, since in self.doubts.held.items() if is_idle or now - since > patience]
        if due and self.doubts.need_a_probe(due):
            self.question()
        else:
            for attempt in due:
                self.doubts.let_through(attempt)

    def question(self, url: str | None = None) -> None:
        """Raise the question. `url` chooses the good pages, if no answer in doubt does."""
        if self.state is not HostState.UP:
            return
        self._runs = self.doubts.runs()
        self._questioned_at = inf
        questions = self._questions(self.doubts.first_url() or url)
        if not questions:  # every good page has been forgotten
            self.doubts.vouch_until(self._clock())
            return
        self.state = HostState.IN_DOUBT
        is_throttled = bool(self.doubts.failed and self.last_failure and self.last_failure.status in THROTTLING)
        self.probes.extend(probe._replace(alone=is_throttled) for probe in questions)
        if is_throttled and self._pace().throttle.gap > _SLOWED_DOWN:
            self.probes.append(Probe(Purpose.PACE, questions[-1].good_pages))
        self.probes.extend(Probe(Purpose.RUN, [sample]) for sample in self.doubts.samples())

    def wait_for_robots(self, failure: Attempt) -> None:
        """Take the host to be down until its robots.txt answers, since a failing one would forbid everything."""
        if self.state is HostState.UP:
            self._go_down(Probe(Purpose.ROBOTS, [GoodPage(failure.url)]), failure)

    def signed_in(self) -> None:
        """Note a fresh session. If that does not bring a good page back, it is the page that has changed."""
        if self.probes and self.good_pages.main and self.good_pages.main not in self.probes[0].good_pages:
            self.probes[0].good_pages.append(self.good_pages.main)

    def probed(self, attempt: Attempt) -> None:
        """Take in the answer to the first of `probes`."""
        if not self.probes:  # the host was given up meanwhile
            return
        probe = self.probes.popleft()
        is_too_soon = attempt.status in THROTTLING and not probe.alone and probe.purpose is not Purpose.PACE
        if self.state is HostState.IN_DOUBT and is_too_soon:
            self.probes.appendleft(probe._replace(alone=True))
        elif probe.purpose is Purpose.RUN:
            self._judge_run(probe.good_pages[0].shows, attempt)
        elif probe.purpose is Purpose.PACE:
            if not attempt.is_failure:
                self._pace().throttle.pace_is_not_the_cause()
        elif not self._is_yes(probe, attempt):
            self._go_down(probe, attempt)
        elif self.state is HostState.DOWN:
            self._come_back(probe, attempt)
        else:
            self._questioned_at = min(self._questioned_at, attempt.sent)
        if self.state is HostState.IN_DOUBT and not self.probes:
            self.state = HostState.UP
            self.doubts.vouch_until(self._questioned_at)
        self._review()

    def _review(self) -> None:
        """Act on what the doubts have come to."""
        if self.doubts.culprit:
            self._give_up()
        elif self.state is HostState.UP and self.doubts.has_a_long_run():
            self.question()

    def _questions(self, url: str | None) -> list[Probe]:
        """Return the probes that must all say yes: for the session, if there is one, and for the host near the URL."""
        near = self.good_pages.near(url, self._runs) if url else []
        doubted = self.doubts.signed_out_urls() or filter(None, [url])
        of_session = {good_page.url: good_page for each in doubted for good_page in self.good_pages.of_session(each)}
        probes = [Probe(Purpose.SESSION, [good_page]) for good_page in of_session.values()]
        if near and near[0].url not in of_session:
            probes.append(Probe(Purpose.HOST, near))
        return probes

    def _is_yes(self, probe: Probe, attempt: Attempt) -> bool:
        if probe.purpose is Purpose.ROBOTS:
            return 0 < attempt.status < 500 and attempt.status not in THROTTLING
        return probe.good_pages[0].is_confirmed_by(attempt, self.doubts.texts() | self._runs)

    def _judge_run(self, shows: Shown | None, sample: Attempt) -> None:
        """Decide what a run of like answers was, from a second request for one of them.

        The host is up now. If the run does not go on, it came from a short outage that has just ended.
        """
        if shows is None:
            has_ended = not sample.is_failure
        else:  # a URL that is dead or refused now may have been good for one request
            has_ended = sample.shows != shows and sample.meaning in (Meaning.GOOD, Meaning.TROUBLE)
        if sample.status in THROTTLING:
            return  # it says nothing of the run, so the host's yes decides
        if has_ended:
            self._back_at = self._questioned_at
            self.doubts.discard_run(shows)
        else:
            self.doubts.confirm_run(shows)

    def _go_down(self, probe: Probe, attempt: Attempt) -> None:
        """Take in a no: discard what came meanwhile, and plan the next probe or give up."""
        good_page = probe.good_pages[0]
        self.last_failure = attempt
        self.is_signed_out = good_page.sign is not None and (attempt.sign is not None or not attempt.is_failure)
        if self.state is not HostState.DOWN:
            self.state, self._down_at = HostState.DOWN, self._clock()
            self._runs = self.doubts.runs()
            shown = self._runs if attempt.shows is None else self._runs | {attempt.shows}
            self.doubts.discard_outage(shown, self.is_signed_out and self.good_pages.may_hide_a_loss(good_page))
        self.probes.clear()
        if following := self._renewal(probe, attempt) or self._next_try(probe, attempt):
            self.probes.append(following)
        else:
            self._give_up()

    def _renewal(self, probe: Probe, attempt: Attempt) -> Probe | None:
        """Return the same probe after signing in again, unless that has been tried for such an answer."""
        kind = attempt.status, attempt.shows
        if not self.is_signed_out or kind in self._renewed_after or len(self._renewed_after) >= _MOST_SIGN_INS:
            return None
        self._renewed_after.add(kind)
        return Probe(probe.purpose, probe.good_pages, renews_session=True)

    def _next_try(self, probe: Probe, attempt: Attempt) -> Probe | None:
        """Plan a probe of the next good page, after a wait that doubles. None: waiting cannot help, or time is up."""
        good_page, *others = probe.good_pages
        left = self._down_at + self.longest_wait - self._clock()
        # A 403 may be a firewall's, and a page with no sign may be a maintenance page. Those can pass.
        is_final = (
            self.is_signed_out and attempt.sign is not None and attempt.sign < Sign.NONE and attempt.status != 403
        )
        # A page may have been good for one request only, or its signature for some minutes.
        may_be_spent = attempt.meaning is Meaning.DEAD or (attempt.meaning is Meaning.REFUSED and "?" in good_page.url)
        first = self.good_pages.first
        if probe.purpose is Purpose.HOST and may_be_spent and first and first not in probe.good_pages:
            others.append(first)
        if not is_final:
            others.append(good_page)
        if not others or left <= 0 or self._pace().paused_until > self._clock() + left:
            return None
        return Probe(probe.purpose, others, min(max(2 * probe.wait, self._first_gap), _LONGEST_PROBE_GAP, left))

    def _come_back(self, probe: Probe, attempt: Attempt) -> None:
        for other in probe.good_pages[1:]:  # each has either failed, or was not needed
            self.good_pages.forget(other)
        self.state = HostState.UP
        self.is_signed_out = False
        self._back_at = attempt.sent
        self.outages += 1
        self._renewed_after.clear()
        self.doubts.vouch_until(attempt.sent)
        self._pace().throttle.start_over()

    def _give_up(self) -> None:
        self.state = HostState.GIVEN_UP
        self.probes.clear()
        self.doubts.give_up()
