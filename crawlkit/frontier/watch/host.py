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
from crawlkit.frontier.watch.answer import Answer, Shown
from crawlkit.frontier.watch.doubts import RUN, Doubts, Verdict
from crawlkit.frontier.watch.witnesses import Witness, Witnesses
from crawlkit.parsing.session_signs import Sign
from crawlkit.urls.outcomes import THROTTLING, Meaning

PATIENCE_WITH_OTHER_SITES = 45.0
_MOST_SIGN_INS = 3  # in one outage. More could lock the account
_LONGEST_PROBE_GAP = 5.0
_SLOWED_DOWN = 0.5  # a gap that has been doubled several times


class State(Enum):
    """What is known of a host."""

    UP = auto()
    IN_DOUBT = auto()  # the question is being asked
    DOWN = auto()
    GIVEN_UP = auto()


class Purpose(Enum):
    """Why a probe is sent."""

    HOST = auto()  # is the host there? Any of the probe's witnesses can say so
    SESSION = auto()  # are we signed in? No other page can stand in, since it may be public
    RUN = auto()  # does one of a run of like answers show the same again?
    PACE = auto()  # does a host that refuses certain URLs take a request with no rest before it?
    ROBOTS = auto()  # does robots.txt answer again?


class Probe(NamedTuple):
    """A request that the host wants made. It is for the first witness, and the others stand in if that fails."""

    purpose: Purpose
    witnesses: list[Witness]
    wait: float = 0.0
    alone: bool = False  # after a rest, or throttling would look like an outage
    renews_session: bool = False  # sign in first


class Host:
    """Decides which of an origin's answers stand. `pace` gives that of its server, which other hosts may share."""

    def __init__(self, clock: Clock, pace: Callable[[], Pace], outage_wait: float, first_gap: float) -> None:
        self._clock, self._pace, self._outage_wait, self._first_gap = clock, pace, outage_wait, first_gap
        self.state, self.witnesses = State.UP, Witnesses()
        self.doubts = Doubts(clock, self.witnesses, lambda: bool(self.outages) or pace().relented >= RUN)
        self.probes: deque[Probe] = deque()  # the driver sends the first, and gives its answer to `probed`
        self.is_internal = False  # some of its URLs are in scope
        self.is_signed_out = False  # as far as the latest probe shows
        self.outages = 0  # that have ended
        self.last_failure: Answer | None = None
        self._asked_at = self._down_at = self._latency = 0.0
        self._back_at = -inf  # what was sent before this met the last outage
        self._unwilling_since = inf
        self._runs: set[Shown] = set()  # what the runs of this question or outage show
        self._renewed_after: set[object] = set()  # the answers of this outage's probes

    @property
    def longest_wait(self) -> float:
        return self._outage_wait if self.is_internal else min(self._outage_wait, PATIENCE_WITH_OTHER_SITES)

    @property
    def needs_ticks(self) -> bool:
        return bool(self.doubts.held) or (self._unwilling_since < inf and self.state is not State.GIVEN_UP)

    def tried(self, failure: Answer) -> None:
        """Take in a try that failed, whether or not another follows."""
        self.last_failure = failure
        if failure.is_unwilling and not self.is_internal:
            self._unwilling_since = min(self._unwilling_since, failure.arrived)
        if self.witnesses and self.state in (State.UP, State.IN_DOUBT) and failure.sent >= self._back_at:
            self.doubts.failed[failure.url] = failure
            self._review()

    def hear(self, answer: Answer) -> None:
        """Take in a URL's last answer. Its verdict comes in `doubts.verdicts`, now or later."""
        if answer.is_success or answer.meaning is Meaning.DEAD:
            self._unwilling_since, self._latency = inf, answer.arrived - answer.sent
        since = answer.first_sent if answer.is_failure else answer.sent
        if self.state is State.GIVEN_UP:
            is_unchecked = self.is_internal or (answer.is_failure and self.witnesses)
            self.doubts.verdicts.append((answer, Verdict.DISCARDED if is_unchecked else Verdict.STANDS))
        elif self.state is State.DOWN or since < self._back_at:
            self.doubts.turn_down(answer)
        else:
            self.doubts.add(answer, may_vouch=self.state is State.UP)
        self._review()

    def tick(self, is_idle: bool, has_work: bool) -> None:
        """Let time pass. `is_idle`: no later answer is on its way. `has_work`: some URL still waits for the host."""
        now = self._clock()
        if now - self._unwilling_since >= PATIENCE_WITH_OTHER_SITES:
            self._unwilling_since = inf
            if has_work and not self.is_internal:
                self._give_up()
        if self.state is not State.UP:
            return
        patience = 1 + 3 * (self._pace().gap + self._latency)  # time enough for two more answers
        due = [each for each, since in self.doubts.held.items() if is_idle or now - since > patience]
        if due and self.doubts.need_a_probe(due):
            self.ask()
        else:
            for answer in due:
                self.doubts.let_through(answer)

    def ask(self, url: str | None = None) -> None:
        """Raise the question. `url` chooses the witnesses, if no answer in doubt does."""
        if self.state is not State.UP:
            return
        self._runs, self._asked_at = self.doubts.runs(), inf
        questions = self._questions(self.doubts.first_url() or url)
        if not questions:  # every witness has been forgotten
            self.doubts.vouch_until(self._clock())
            return
        self.state = State.IN_DOUBT
        is_throttled = bool(self.doubts.failed and self.last_failure and self.last_failure.status in THROTTLING)
        self.probes.extend(probe._replace(alone=is_throttled) for probe in questions)
        if is_throttled and self._pace().throttle.gap > _SLOWED_DOWN:
            self.probes.append(Probe(Purpose.PACE, questions[-1].witnesses))
        self.probes.extend(Probe(Purpose.RUN, [sample]) for sample in self.doubts.samples())

    def wait_for_robots(self, failure: Answer) -> None:
        """Take the host to be down until its robots.txt answers, since a failing one would forbid everything."""
        if self.state is State.UP:
            self._go_down(Probe(Purpose.ROBOTS, [Witness(failure.url)]), failure)

    def signed_in(self) -> None:
        """Note a fresh session. If that does not bring a witness back, it is the page that has changed."""
        if self.probes and self.witnesses.main and self.witnesses.main not in self.probes[0].witnesses:
            self.probes[0].witnesses.append(self.witnesses.main)

    def probed(self, answer: Answer) -> None:
        """Take in the answer to the first of `probes`."""
        if not self.probes:  # the host was given up meanwhile
            return
        probe = self.probes.popleft()
        is_too_soon = answer.status in THROTTLING and not probe.alone and probe.purpose is not Purpose.PACE
        if self.state is State.IN_DOUBT and is_too_soon:
            self.probes.appendleft(probe._replace(alone=True))
        elif probe.purpose is Purpose.RUN:
            self._judge_run(probe.witnesses[0].shows, answer)
        elif probe.purpose is Purpose.PACE:
            if not answer.is_failure:
                self._pace().throttle.pace_is_not_the_cause()
        elif not self._is_yes(probe, answer):
            self._go_down(probe, answer)
        elif self.state is State.DOWN:
            self._come_back(probe, answer)
        else:
            self._asked_at = min(self._asked_at, answer.sent)
        if self.state is State.IN_DOUBT and not self.probes:
            self.state = State.UP
            self.doubts.vouch_until(self._asked_at)
        self._review()

    def _review(self) -> None:
        """Act on what the doubts have come to."""
        if self.doubts.culprit:
            self._give_up()
        elif self.state is State.UP and self.doubts.has_a_long_run():
            self.ask()

    def _questions(self, url: str | None) -> list[Probe]:
        """The probes that must all say yes: for the session, if there is one, and for the host near the URL."""
        near = self.witnesses.near(url, self._runs) if url else []
        doubted = self.doubts.visitors() or filter(None, [url])
        of_session = {witness.url: witness for each in doubted for witness in self.witnesses.of_session(each)}
        probes = [Probe(Purpose.SESSION, [witness]) for witness in of_session.values()]
        if near and near[0].url not in of_session:
            probes.append(Probe(Purpose.HOST, near))
        return probes

    def _is_yes(self, probe: Probe, answer: Answer) -> bool:
        if probe.purpose is Purpose.ROBOTS:
            return 0 < answer.status < 500 and answer.status not in THROTTLING
        return probe.witnesses[0].is_confirmed_by(answer, self.doubts.texts() | self._runs)

    def _judge_run(self, shows: Shown | None, sample: Answer) -> None:
        """The host is up now. If the run does not go on, it came from a short outage that has just ended."""
        if shows is None:
            has_ended = not sample.is_failure
        else:  # a URL that is dead or refused now may have been good for one request
            has_ended = sample.shows != shows and sample.meaning in (Meaning.GOOD, Meaning.TROUBLE)
        if sample.status in THROTTLING:
            return  # it says nothing of the run, so the host's yes decides
        if has_ended:
            self._back_at = self._asked_at
            self.doubts.discard_run(shows)
        else:
            self.doubts.confirm_run(shows)

    def _go_down(self, probe: Probe, answer: Answer) -> None:
        """The answer is no: discard what came meanwhile, and plan the next probe or give up."""
        witness = probe.witnesses[0]
        self.last_failure = answer
        self.is_signed_out = witness.sign is not None and (answer.sign is not None or not answer.is_failure)
        if self.state is not State.DOWN:
            self.state, self._down_at = State.DOWN, self._clock()
            self._runs = self.doubts.runs()
            shown = self._runs if answer.shows is None else self._runs | {answer.shows}
            self.doubts.discard_outage(shown, self.is_signed_out and self.witnesses.may_hide_a_loss(witness))
        self.probes.clear()
        if following := self._renewal(probe, answer) or self._next_try(probe, answer):
            self.probes.append(following)
        else:
            self._give_up()

    def _renewal(self, probe: Probe, answer: Answer) -> Probe | None:
        """The same probe after signing in again, unless that has been tried for such an answer."""
        kind = answer.status, answer.shows
        if not self.is_signed_out or kind in self._renewed_after or len(self._renewed_after) >= _MOST_SIGN_INS:
            return None
        self._renewed_after.add(kind)
        return Probe(probe.purpose, probe.witnesses, renews_session=True)

    def _next_try(self, probe: Probe, answer: Answer) -> Probe | None:
        """A probe of the next witness, after a wait that doubles. None: waiting cannot help, or time is up."""
        witness, *others = probe.witnesses
        left = self._down_at + self.longest_wait - self._clock()
        # A 403 may be a firewall's, and a page with no sign may be a maintenance page. Those can pass.
        is_final = self.is_signed_out and answer.sign is not None and answer.sign < Sign.NONE and answer.status != 403
        # A witness may have been good for one request, or its signature for some minutes.
        may_be_spent = answer.meaning is Meaning.DEAD or (answer.meaning is Meaning.REFUSED and "?" in witness.url)
        first = self.witnesses.first
        if probe.purpose is Purpose.HOST and may_be_spent and first and first not in probe.witnesses:
            others.append(first)
        if not is_final:
            others.append(witness)
        if not others or left <= 0 or self._pace().paused_until > self._clock() + left:
            return None
        return Probe(probe.purpose, others, min(max(2 * probe.wait, self._first_gap), _LONGEST_PROBE_GAP, left))

    def _come_back(self, probe: Probe, answer: Answer) -> None:
        for other in probe.witnesses[1:]:  # each has either failed, or was not needed
            self.witnesses.forget(other)
        self.state, self.is_signed_out, self._back_at = State.UP, False, answer.sent
        self.outages += 1
        self._renewed_after.clear()
        self.doubts.vouch_until(answer.sent)
        self._pace().throttle.start_over()

    def _give_up(self) -> None:
        self.state = State.GIVEN_UP
        self.probes.clear()
        self.doubts.give_up()
