"""A host's answers that nothing has vouched for yet, and the verdicts on them."""

from collections import Counter, deque
from collections.abc import Callable, Iterable
from enum import Enum, auto
from math import inf

from crawlkit.frontier.pace import Clock
from crawlkit.frontier.watch.attempt import NOT_FOUND, Attempt, Shown, is_a_text
from crawlkit.frontier.watch.good_pages import GoodPage, GoodPages
from crawlkit.parsing.session_signs import Sign

RUN = 5  # so many URLs that fail, or show the same, are a reason to probe
_LONGEST_RUN = 40
_MOST_DISCARDS = 5  # of one URL
_MORE_ROUNDS = 2
_MOST_RECENT = 32
_MOST_UNPROVEN = 200
_MOST_TRUSTED = 10_000


class Ruling(Enum):
    """What becomes of an answer."""

    STANDS = auto()
    DISCARDED = auto()  # it is to be requested again
    WITHDRAWN = auto()  # it was let through, and is to be requested again after all


class Doubts:
    """An answer is *open* until a later one or a probe vouches for it, and *held* while its verdict is awaited."""

    def __init__(self, clock: Clock, good_pages: GoodPages, is_unsteady: Callable[[], bool]) -> None:
        self._clock = clock
        self._good_pages = good_pages
        self._is_unsteady = is_unsteady
        self.rulings: deque[tuple[Attempt, Ruling]] = deque()
        self.held: dict[Attempt, float] = {}  # and since when
        self.failed: dict[str, Attempt] = {}  # by URL: the tries that have failed since the host was known to be up
        self.culprit: str | None = None  # a URL that has been discarded too often
        self._open: dict[Attempt, None] = {}
        self._recent: deque[Attempt] = deque(maxlen=_MOST_RECENT)  # pages that were let through
        self._unproven: deque[Attempt] = deque(maxlen=_MOST_UNPROVEN)  # those of them that show no sign of the session
        self._trusted: set[Shown] = set()  # the texts that the host has shown while it was known to be up
        self._run = RUN  # for dead links and redirects. It grows on a host that really has long runs of them
        self._up_at = self._signed_in_at = -inf  # what arrived before these is vouched for
        self._discards = Counter[str]()
        self._rounds = Counter[str]()

    def add(self, attempt: Attempt, may_vouch: bool) -> None:
        """Hold an answer until something vouches for it, and let it vouch for earlier ones."""
        if not self._good_pages:  # there is nothing to ask, and the first page is what the site looks like
            self._trust(attempt.shows)
            self.let_through(attempt)
            return
        is_signed_out = self._good_pages.may_be_signed_out(attempt)
        is_known = attempt.shows is None or attempt.shows in self._trusted or attempt.status == 304
        is_new = attempt.is_repeatable and not is_known
        if may_vouch and not (attempt.is_failure or is_signed_out):
            self._vouch_with(attempt, is_new)
        if attempt.is_failure or is_signed_out or is_new:
            self._open[attempt] = None
            self.held[attempt] = self._clock()
            # Most pages are long, and holding each would cost time and memory. One that is let through stays open.
            if attempt.is_long and not is_signed_out and attempt.shows not in self.runs():
                self.let_through(attempt)
        else:
            self.let_through(attempt)
        if may_vouch:
            self._settle_the_vouched()

    def runs(self, length: int = 2) -> set[Shown]:
        """Return what at least so many open answers show."""
        counts = Counter(each.shows for each in self._open)
        return {shows for shows, count in counts.items() if count >= length and shows is not None}

    def texts(self) -> set[Shown]:
        """Return all that the open answers show."""
        return self.runs(1) - self._trusted

    def has_a_long_run(self) -> bool:
        return len({*self.signed_out_urls(), *self.failed}) >= RUN or (
            len(self._open) >= RUN and bool(self._long_runs())
        )

    def need_a_probe(self, attempts: list[Attempt]) -> bool:
        """Tell whether any of them is too doubtful to be let through unvouched. A few dead links together are usual."""
        runs = self.runs() - {NOT_FOUND}
        return any(
            each.is_failure or each.shows in runs or self._good_pages.may_be_signed_out(each) for each in attempts
        )

    def first_url(self) -> str | None:
        """Return the URL of the first failure or run."""
        runs = self.runs()
        doubted = [each.url for each in self._open if each.is_failure or each.shows in runs]
        return next(iter([*doubted, *self.failed]), None)

    def signed_out_urls(self) -> list[str]:
        """Return the URLs that may have answered a visitor who is not signed in."""
        return [each.url for each in self._open if self._good_pages.may_be_signed_out(each)]

    def samples(self) -> list[GoodPage]:
        """Return one URL of each run, to ask for again.

        A failure that is retried needs none, and nor do a few dead links.
        """
        runs = (self.runs() - {NOT_FOUND}) | self._long_runs()
        samples = {each.shows: each for each in self._open if each.shows in runs}
        refusals = [each for each in self.failed.values() if each.is_final]
        return [GoodPage.of(each) for each in (*samples.values(), *refusals[RUN - 1 : RUN])]

    def confirm_run(self, shows: Shown | None) -> None:
        """Take a run as the URLs' own answers. None stands for a run of failures."""
        run = [each for each in self._open if each.shows == shows]
        if is_a_text(shows):
            self._trust(shows)
            self._settle(each for each in run if not self._good_pages.may_be_signed_out(each))
        elif shows is not None and len(run) >= self._run:
            self._run = min(2 * self._run, _LONGEST_RUN)

    def vouch_until(self, moment: float) -> None:
        """Close what arrived before a probe found the host up and the session alive."""
        self._up_at = self._signed_in_at = moment
        self._unproven.clear()
        self._settle_the_vouched()

    def let_through(self, attempt: Attempt) -> None:
        self.held.pop(attempt, None)
        # On a host that comes and goes, or has a quota, every try of a sound URL can fall in a bad moment.
        if attempt.may_be_bad_luck and self._is_unsteady() and self._rounds[attempt.url] < _MORE_ROUNDS:
            self._rounds[attempt.url] += 1
            self.rulings.append((attempt, Ruling.DISCARDED))
            return
        self.rulings.append((attempt, Ruling.STANDS))
        if attempt.is_success:
            self._good_pages.add(GoodPage.of(attempt), attempt.is_page)
        if attempt.is_page:
            self._recent.append(attempt)
        if attempt.sign is Sign.SIGN_OUT_LINK:
            self._unproven.clear()
        elif attempt.is_page and attempt.sign is not None:
            self._unproven.append(attempt)

    def turn_down(self, attempt: Attempt) -> None:
        """Discard an answer as it comes."""
        self.held[attempt] = self._clock()
        self._discard([attempt])

    def discard_run(self, shows: Shown | None) -> None:
        self._discard([each for each in self._open if each.shows == shows])

    def discard_outage(self, shown: set[Shown], with_unproven: bool) -> None:
        """Discard what came in an outage. A page that shows none of what the outage has `shown` came before it."""
        own = (each for each in self._open if each.is_page and each.shows not in shown)
        self._settle(each for each in own if not self._good_pages.may_be_signed_out(each))
        alike = [each for each in self._recent if each.shows in shown and each.shows not in self._trusted]
        self._discard([*self._open, *alike, *(self._unproven if with_unproven else ())])
        self.failed.clear()
        self._recent.clear()
        self._unproven.clear()

    def give_up(self) -> None:
        """Discard what is held, and leave what was let through."""
        self.rulings.extend((each, Ruling.DISCARDED) for each in self.held)
        self.held.clear()
        self._open.clear()

    def _vouch_with(self, later: Attempt, is_new: bool) -> None:
        """Settle the attempts that a later one vouches for.

        An answer was the URL's own if a later request brought something else. Such a page shows the host up.
        """
        if later.is_success and not is_new and later.is_page == self._good_pages.are_pages:
            self._up_at = max(self._up_at, later.sent)
        if later.sign is Sign.SIGN_OUT_LINK:
            self._signed_in_at = max(self._signed_in_at, later.sent)
        if later.shows is None or (is_new and any(each.shows == later.shows for each in self._recent)):
            return  # two maintenance pages, as for two languages, must not vouch for each other
        earlier = (each for each in self._open if each.arrived <= later.sent and each.shows is not None)
        own = [each for each in earlier if each.shows != later.shows and not self._good_pages.may_be_signed_out(each)]
        if not later.is_page:  # a proxy goes on redirecting while the application behind it is down
            runs = self.runs()
            own = [each for each in own if not each.is_page and each.shows not in runs]
        self._up_at = max([self._up_at, *(each.sent for each in own if each.is_page)])
        self._settle(own)

    def _settle_the_vouched(self) -> None:
        self.failed = {url: each for url, each in self.failed.items() if each.arrived > self._up_at}
        for attempt in [each for each in self._open if each.arrived <= self._up_at]:
            if attempt.arrived <= self._signed_in_at or not self._good_pages.may_be_signed_out(attempt):
                self._settle([attempt])

    def _settle(self, attempts: Iterable[Attempt]) -> None:
        """Close answers that are known to be their URLs' own."""
        for attempt in list(attempts):
            del self._open[attempt]
            if attempt in self.held:
                self.let_through(attempt)

    def _discard(self, attempts: list[Attempt]) -> None:
        for attempt in sorted(dict.fromkeys(attempts), key=lambda each: each.sent):
            self._open.pop(attempt, None)
            if attempt in self.held:
                del self.held[attempt]
                self.rulings.append((attempt, Ruling.DISCARDED))
            else:
                self._good_pages.forget(GoodPage.of(attempt))
                self.rulings.append((attempt, Ruling.WITHDRAWN))
            self._discards[attempt.url] += 1
            if self._discards[attempt.url] >= _MOST_DISCARDS:
                self.culprit = self.culprit or attempt.url

    def _long_runs(self) -> set[Shown]:
        return set(filter(is_a_text, self.runs(RUN))) | self.runs(self._run)

    def _trust(self, shows: Shown | None) -> None:
        if is_a_text(shows):
            if len(self._trusted) >= _MOST_TRUSTED:
                self._trusted.pop()
            self._trusted.add(shows)
