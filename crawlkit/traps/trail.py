"""What a queued URL remembers of the pages that led to it."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from crawlkit.store.queued_url import QueuedUrl
from crawlkit.traps.kinship import Choice


class Trail(NamedTuple):
    """The way to a URL from the last page that showed something new. A link on such a page has none.

    `QueuedUrl.trail` holds it as a list, which is stored: a field can be added only at the end, with a default.
    """

    series: str = ""  # of the page that links here
    is_kin: bool = False  # the link is of that page's own kind
    entrance: int = 0  # the id of the first page on the way
    links: int = 0
    empty: int = 0  # how many of the pages on the way showed nothing that was not behind the entrance already
    choices: Sequence[Choice] = ()
    figures: int = 0  # of the page that links here
    is_scout: bool = False

    @classmethod
    def of(cls, queued: QueuedUrl) -> Self:
        return cls(*queued.trail or ())
