"""The watch over one host. No I/O: the clock is passed in, and `Watch` sends the probes.

An outage, a firewall, a rate limit, a maintenance page and a lost session all come down to one question: does a page
that was good still answer as it did?

    UP ──a run of like answers, or a doubt that no later answer settles──► IN_DOUBT ──yes──► UP: the answers stand
    IN_DOUBT ──no──► DOWN: they are discarded ──yes, in time──► UP
    DOWN ──still no──► GIVEN_UP
"""

from collections import Counter, deque
from collections.abc import Callable, Iterable
from enum import Enum, auto
from math import inf
from typing import NamedTuple

from crawlkit.frontier.answer import NOT_FOUND, Answer, Shown
from crawlkit.frontier.pace import Clock, Pace
from crawlkit.frontier.witnesses import Witness, Witnesses
from crawlkit.outcomes import NO_ANSWER, THROTTLING, Meaning
from crawlkit.parsing.session_signs import Sign

RUN = 5  # so many URLs that fail, or show the same, raise the question
PATIENCE_WITH_OTHER_SITES = 45.0
_MOST_OUTAGES_OF_A_URL = 5
_MOST_SIGN_INS = 3  # in one outage. More could lock the account
_MORE_ROUNDS = 2
_LONGEST_RUN = 40
_MOST_RECENT, _MOST_UNPROVEN, _MOST_TRUSTED = 32, 200, 10_000
_LONGEST_PROBE_GAP = 5.0
_SLOWED_DOWN = 0.5  # a gap that has been doubled several times
_OF_A_BAD_MOMENT = (NO_ANSWER, 429, 502, 503, 504)


class State(Enum):
    UP = auto()
    IN_DOUBT = auto()  # the question is being asked
    DOWN = auto()
    GIVEN_UP = auto()


class Verdict(Enum):
    STANDS = auto()
    DISCARDED = auto()  # it is to be requested again
    WITHDRAWN = auto()  # it was let through, and is to be requested again after all


class Purpose(Enum):
    """Why a probe is sent."""

    HOST = auto()  # is the host there? Any of the probe's witnesses can say so
    SESSION = auto()  # are we signed in?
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
        self.is_internal = self.has_cookies = False
        self.verdicts: deque[tuple[Answer, Verdict]] = deque()  # for the driver to take
        self.probes: deque[Probe] = deque()  # the driver sends the first, and gives its answer to `probed`
        self.outages = 0  # that have ended
        self.last_failure: Answer | None = None
        self.culprit: str | None = None  # a URL that was under way in too many outages
        self.is_signed_out = False  # as far as the latest probe shows
        self._open: dict[Answer, None] = {}  # what nothing has vouched for yet, in order
        self._held: dict[Answer, float] = {}  # those of them that wait for their verdict, and since when
        self._failed: dict[str, Answer] = {}  # by URL: the tries that have failed since the host was known to be up
        self._unproven: deque[Answer] = deque(maxlen=_MOST_UNPROVEN)  # pages that show no sign of the session
        self._recent: deque[Answer] = deque(maxlen=_MOST_RECENT)  # pages that were let through
        self._trusted: set[Shown] = set()  # the texts that the host has shown while it was known to be up
        self._run = RUN  # for dead links and redirects. It grows on a host that really has long runs of them
        self._up_at = self._signed_in_at = self._back_at = -inf  # what arrived before these is vouched for
        self._asked_at = self._down_at = self._latency = 0.0
        self._unwilling_since = inf
        self._in_doubt: set[Shown] = set()  # what the runs of this question or outage show
        self._renewed_after: set[object] = set()  # the answers of this outage's probes
        self._discards, self._rounds = Counter[str](), Counter[str]()

    @property
    def longest_wait(self) -> float:
        return self._outage_wait if self.is_internal else min(self._outage_wait, PATIENCE_WITH_OTHER_SITES)

    @property
    def needs_ticks(self) -> bool:
        return bool(self._held) or (self._unwilling_since < inf and self.state is not State.GIVEN_UP)

    def tried(self, failure: Answer) -> None:
        """Take in a try that failed, whether or not another follows."""
        self.last_failure = failure
        if failure.is_unwilling and not self.is_internal:
            self._unwilling_since = min(self._unwilling_since, failure.arrived)
        if self.witnesses and self.state in (State.UP, State.IN_DOUBT) and failure.sent >= self._back_at:
            self._failed[failure.url] = failure
            self._look_for_a_run()

    def hear(self, answer: Answer) -> None:
        """Take in a URL's last answer. Its verdict comes in `verdicts`, now or later."""
        if answer.is_success or answer.meaning is Meaning.DEAD:
            self._unwilling_since, self._latency = inf, answer.arrived - answer.sent
        since = answer.first_sent if answer.is_failure else answer.sent
        if self.state is State.DOWN or since < self._back_at:
            self._held[answer] = self._clock()
            self._discard([answer])
        elif self.state is State.GIVEN_UP:
            is_unchecked = self.is_internal or (answer.is_failure and self.witnesses)
            self.verdicts.append((answer, Verdict.DISCARDED if is_unchecked else Verdict.STANDS))
        elif not self.witnesses:  # there is nothing to ask
            if answer.is_page and answer.shows is not None:
                self._trusted.add(answer.shows)
            self._let_through(answer)
        else:
            self._weigh(answer)

    def tick(self, is_idle: bool, has_work: bool) -> None:
        """Let time pass. `is_idle`: no later answer is on its way. `has_work`: some URL still waits for the host."""
        now = self._clock()
        if now - self._unwilling_since >= PATIENCE_WITH_OTHER_SITES:
            self._unwilling_since = inf
            if has_work and not self.is_internal:
                self._give_up()
        if self.state is State.UP and self._held:
            patience = 1 + 3 * (self._pace().gap + self._latency)  # time enough for two more answers
            due = [each for each, since in self._held.items() if is_idle or now - since > patience]
            if not due:
                return
            runs = self._runs(2) - {NOT_FOUND}  # a few dead links together are usual
            if any(each.is_failure or each.shows in runs or self._is_a_visitors(each) for each in due):
                self.ask()
            else:
                for answer in due:
                    self._let_through(answer)

    def ask(self, url: str = "") -> None:
        """Raise the question. `url` chooses the witnesses, if no answer in doubt does."""
        if self.state is not State.UP:
            return
        self._in_doubt, self._asked_at = self._runs(2), inf
        doubts = [each for each in self._open if each.is_failure or each.shows in self._in_doubt]
        visitors = [each.url for each in self._open if self._is_a_visitors(each)]
        first = doubts[0].url if doubts else next(iter(self._failed), url)
        asked = {each.url: each for url in visitors or [first] if url for each in self.witnesses.of_session(url)}
        self.probes.extend(Probe(Purpose.SESSION, [witness]) for witness in asked.values())
        near = self.witnesses.near(first, self._in_doubt) if first else []
        if near and near[0].url not in asked:
            self.probes.append(Probe(Purpose.HOST, near))
        if not self.probes:  # every witness has been forgotten
            self._asked_at = self._clock()
            self._end_question()
            return
        self.state = State.IN_DOUBT
        if self._failed and self.last_failure and self.last_failure.status in THROTTLING:
            last = self.probes[-1]
            self.probes = deque(probe._replace(alone=True) for probe in self.probes)
            if self._pace().throttle.gap > _SLOWED_DOWN:
                self.probes.append(Probe(Purpose.PACE, last.witnesses))
        self.probes.extend(Probe(Purpose.RUN, [_as_witness(each)]) for each in self._samples())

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
        witness = probe.witnesses[0]
        if probe.purpose is Purpose.RUN:
            self._end_run(witness.shows, answer)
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
            self._end_question()

    def _weigh(self, answer: Answer) -> None:
        """Hold an answer until something vouches for it, and let it vouch for earlier ones."""
        is_visitors = self._is_a_visitors(answer)
        is_known = answer.shows is None or answer.shows in self._trusted or answer.status == 304
        is_new = answer.is_repeatable and not is_known
        if self.state is State.UP and not (answer.is_failure or is_visitors):
            self._vouch_with(answer, is_new)
        if not (answer.is_failure or is_visitors or is_new):
            self._let_through(answer)
        else:
            self._open[answer] = None
            self._held[answer] = self._clock()
            # Most pages are long, and holding each would cost time and memory. One that is let through stays open.
            if answer.is_long and not is_visitors and answer.shows not in self._runs(2):
                self._let_through(answer)
        if self.state is State.UP:
            self._settle_the_vouched()
            self._look_for_a_run()

    def _vouch_with(self, later: Answer, is_new: bool) -> None:
        """An answer was the URL's own if a later request brought something else. Such a page shows the host up."""
        if later.is_success and not is_new and later.is_page == self.witnesses.are_pages:
            self._up_at = max(self._up_at, later.sent)
        if later.sign is Sign.SIGN_OUT_LINK:
            self._signed_in_at = max(self._signed_in_at, later.sent)
        if later.shows is None or (is_new and any(each.shows == later.shows for each in self._recent)):
            return  # two maintenance pages, as for two languages, must not vouch for each other
        earlier = (each for each in self._open if each.arrived <= later.sent and each.shows is not None)
        own = [each for each in earlier if each.shows != later.shows and not self._is_a_visitors(each)]
        if not later.is_page:  # a proxy goes on redirecting while the application behind it is down
            runs = self._runs(2)
            own = [each for each in own if not each.is_page and each.shows not in runs]
        self._up_at = max([self._up_at, *(each.sent for each in own if each.is_page)])
        self._settle(own)

    def _settle_the_vouched(self) -> None:
        """Close what arrived before a moment at which the host was up, or the session alive."""
        self._failed = {url: each for url, each in self._failed.items() if each.arrived > self._up_at}
        early = (each for each in self._open if each.arrived <= self._up_at)
        self._settle(each for each in early if each.arrived <= self._signed_in_at or not self._is_a_visitors(each))

    def _is_a_visitors(self, answer: Answer) -> bool:
        """Whether the session may have ended. Without its cookie, a private page can be a 404 or any redirect."""
        if (main := self.witnesses.main) is None or main.sign is None or answer.status == 304:
            return False
        if answer.sign is not None:
            return answer.sign < main.sign
        return self.has_cookies and 300 <= answer.status < 500 and answer.status not in (408, 429)

    def _runs(self, length: int) -> set[Shown]:
        """What at least so many open answers show."""
        counts = Counter(each.shows for each in self._open)
        return {shows for shows, count in counts.items() if count >= length and shows is not None}

    def _long_runs(self) -> set[Shown]:
        return {shows for shows in self._runs(RUN) if _is_a_text(shows)} | self._runs(self._run)

    def _look_for_a_run(self) -> None:
        refused = {each.url for each in self._open if self._is_a_visitors(each)}
        if len(refused | self._failed.keys()) >= RUN or (len(self._open) >= RUN and self._long_runs()):
            self.ask()

    def _settle(self, answers: Iterable[Answer]) -> None:
        """Close answers that are known to be their URLs' own."""
        for answer in list(answers):
            del self._open[answer]
            if answer in self._held:
                self._let_through(answer)

    def _let_through(self, answer: Answer) -> None:
        self._held.pop(answer, None)
        if self._may_be_bad_luck(answer):
            self.verdicts.append((answer, Verdict.DISCARDED))
            return
        self.verdicts.append((answer, Verdict.STANDS))
        if answer.is_page:
            self._recent.append(answer)
        if answer.is_success:
            self.witnesses.add(_as_witness(answer), answer.is_page)
        if answer.sign is Sign.SIGN_OUT_LINK:
            self._unproven.clear()
        elif answer.is_page and answer.sign is not None:
            self._unproven.append(answer)

    def _may_be_bad_luck(self, answer: Answer) -> bool:
        """On a host that comes and goes, or has a quota, every try of a sound URL can fall in a bad moment."""
        if answer.status not in _OF_A_BAD_MOMENT or answer.timed_out or answer.meaning in (Meaning.DEAD, Meaning.OURS):
            return False
        if not (self.outages or self._pace().relented >= RUN):
            return False
        self._rounds[answer.url] += 1
        return self._rounds[answer.url] <= _MORE_ROUNDS

    def _is_yes(self, probe: Probe, answer: Answer) -> bool:
        if probe.purpose is Purpose.ROBOTS:
            return 0 < answer.status < 500 and answer.status not in THROTTLING
        shown = {each.shows for each in self._open if each.shows is not None} - self._trusted
        return probe.witnesses[0].is_confirmed_by(answer, shown | self._in_doubt)

    def _samples(self) -> list[Answer]:
        """One answer of each run. A failure that is retried needs none, and nor do a few dead links."""
        runs = (self._runs(2) - {NOT_FOUND}) | self._long_runs()
        samples = {each.shows: each for each in self._open if each.shows in runs}
        refusals = [each for each in self._failed.values() if each.is_final]
        return [*samples.values(), *refusals[RUN - 1 : RUN]]

    def _end_run(self, shows: Shown | None, sample: Answer) -> None:
        """The host is up now. If the run does not go on, it came from a short outage that has just ended."""
        run = [each for each in self._open if each.shows == shows]
        if shows is None:
            has_ended = not sample.is_failure
        else:  # a URL that is dead or refused now may have been good for one request
            has_ended = sample.shows != shows and sample.meaning in (Meaning.GOOD, Meaning.TROUBLE)
        if has_ended:
            self._back_at = self._asked_at
            self._discard(run)
        elif shows is not None and _is_a_text(shows):
            if len(self._trusted) >= _MOST_TRUSTED:
                self._trusted.pop()
            self._trusted.add(shows)
            self._settle(each for each in run if not self._is_a_visitors(each))
        elif shows is not None and len(run) >= self._run:
            self._run = min(2 * self._run, _LONGEST_RUN)

    def _end_question(self) -> None:
        self.state, self._in_doubt = State.UP, set()
        self._up_at = self._signed_in_at = self._asked_at
        self._unproven.clear()
        self._settle_the_vouched()

    def _go_down(self, probe: Probe, answer: Answer) -> None:
        """The answer is no: discard what came meanwhile, and plan the next probe or give up."""
        now, witness = self._clock(), probe.witnesses[0]
        self.last_failure = answer
        self.probes.clear()
        may_be_session = witness.sign is not None and (answer.sign is not None or not answer.is_failure)
        self.is_signed_out = may_be_session
        if self.state is not State.DOWN:
            self.state, self._down_at = State.DOWN, now
            # Where the start page is public and no page has a sign, a visitor's version of any may have got through.
            is_first = self.witnesses.first is not None and witness.url == self.witnesses.first.url
            has_public_face = not is_first and witness.sign is not Sign.SIGN_OUT_LINK
            self._discard_all(answer, with_unproven=may_be_session and has_public_face)
        if self.state is State.GIVEN_UP:
            return
        is_news = (answer.status, answer.shows) not in self._renewed_after
        if may_be_session and is_news and len(self._renewed_after) < _MOST_SIGN_INS:
            self._renewed_after.add((answer.status, answer.shows))
            self.probes.append(Probe(probe.purpose, probe.witnesses, renews_session=True))
            return
        deadline = self._down_at + self.longest_wait
        # A 403 may be a firewall's, and a page with no sign may be a maintenance page. Those can pass.
        is_final = may_be_session and answer.sign is not None and answer.sign < Sign.NONE and answer.status != 403
        if now >= deadline or self._pace().paused_until > deadline or (is_final and not probe.witnesses[1:]):
            self._give_up()
            return
        wait = min(max(2 * probe.wait, self._first_gap), _LONGEST_PROBE_GAP, deadline - now)
        others = probe.witnesses[1:] if is_final else [*probe.witnesses[1:], witness]
        # A witness may have been good for one request, or its signature for some minutes.
        may_be_spent = answer.meaning is Meaning.DEAD or (answer.meaning is Meaning.REFUSED and "?" in witness.url)
        if probe.purpose is Purpose.HOST and may_be_spent and (first := self.witnesses.first) and first not in others:
            others.insert(-1, first)
        self.probes.append(Probe(probe.purpose, others, wait))

    def _discard_all(self, probe_answer: Answer, with_unproven: bool) -> None:
        """Pages that differ from one another and from the probe's answer came before the outage, and stand."""
        self._in_doubt |= self._runs(2)
        bad = self._in_doubt | {probe_answer.shows}
        own = (each for each in self._open if each.is_page and each.shows not in bad)
        self._settle(each for each in own if not self._is_a_visitors(each))
        alike = (each for each in self._recent if each.shows in bad - self._trusted and each.shows is not None)
        self._discard([*self._open, *alike, *(self._unproven if with_unproven else ())])
        self._recent.clear()
        self._failed.clear()
        self._unproven.clear()

    def _discard(self, answers: list[Answer]) -> None:
        for answer in sorted(dict.fromkeys(answers), key=lambda each: each.sent):
            self._open.pop(answer, None)
            if answer in self._held:
                del self._held[answer]
                self.verdicts.append((answer, Verdict.DISCARDED))
            else:
                self.witnesses.forget(_as_witness(answer))
                self.verdicts.append((answer, Verdict.WITHDRAWN))
            self._discards[answer.url] += 1
            if self._discards[answer.url] >= _MOST_OUTAGES_OF_A_URL:
                self.culprit = self.culprit or answer.url
        if self.culprit:
            self._give_up()

    def _come_back(self, probe: Probe, answer: Answer) -> None:
        for failed in probe.witnesses[1:]:  # each has either failed, or was not needed
            self.witnesses.forget(failed)
        self.state, self.is_signed_out = State.UP, False
        self.outages += 1
        self._back_at = self._up_at = self._signed_in_at = answer.sent
        self._in_doubt, self._renewed_after = set(), set()
        self._pace().throttle.start_over()

    def _give_up(self) -> None:
        self.state = State.GIVEN_UP
        self.probes.clear()
        self.verdicts.extend((each, Verdict.DISCARDED) for each in self._held)
        self._open.clear()
        self._held.clear()


def _is_a_text(shows: Shown | None) -> bool:
    return isinstance(shows, int)


def _as_witness(answer: Answer) -> Witness:
    return Witness(answer.url, answer.shows, answer.sign, answer.request)
