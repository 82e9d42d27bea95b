"""What the watch over a host is told of an answer."""

from dataclasses import dataclass
from typing import Any, TypeGuard

from crawlkit.parsing.session_signs import Sign
from crawlkit.urls.outcomes import NO_ANSWER, THROTTLING, Meaning

NOT_FOUND = "not found"  # what every 404 and 410 shows

Shown = int | str  # a page's `text_digest`, a redirect's target, or NOT_FOUND


def is_a_text(shows: Shown | None) -> TypeGuard[int]:
    return isinstance(shows, int)


@dataclass(eq=False, slots=True)
class Attempt:
    """The end of one request. Its times are readings of the host's clock."""

    url: str
    meaning: Meaning
    status: int
    sent: float
    arrived: float
    first_sent: float  # earlier than `sent`, if it was retried
    is_page: bool = False  # a 2xx with HTML, or a 304
    is_long: bool = False  # it has too much text to be a likely maintenance page
    is_repeatable: bool = True  # false if it came of a cookie that a redirect loop had set
    timed_out: bool = False
    shows: Shown | None = None  # None: nothing that a host in trouble would give for every URL
    sign: Sign | None = None  # of the session, if the crawl has one here
    description: str = ""  # for a message
    entry: Any = None  # these two are for the driver: its entry in the frontier,
    request: Any = None  # and its request, if a user's code has changed that

    @property
    def is_failure(self) -> bool:
        """Whether it may be the host, and not the URL, that fails or refuses."""
        return self.meaning not in (Meaning.GOOD, Meaning.DEAD)

    @property
    def is_success(self) -> bool:
        """Whether it is a page or a file, and so neither a redirect nor an error."""
        return self.meaning is Meaning.GOOD and (self.status < 300 or self.status == 304)

    @property
    def is_final(self) -> bool:
        """Whether it is a failure that gets no retry, and so no second look."""
        return self.is_failure and 0 < self.status < 500 and self.status not in (408, 429)

    @property
    def may_be_bad_luck(self) -> bool:
        """Whether it is the kind of failure that an unsteady host gives to any URL now and then."""
        is_the_hosts = self.meaning in (Meaning.REFUSED, Meaning.TROUBLE) and not self.timed_out
        return is_the_hosts and self.status in (NO_ANSWER, 429, 502, 503, 504)

    @property
    def is_unwilling(self) -> bool:
        """Whether it is the kind of failure that costs a wait, so that many links to the host take for ever."""
        return self.status in THROTTLING or self.timed_out
