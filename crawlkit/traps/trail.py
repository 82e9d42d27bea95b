"""What a queued URL remembers of the pages that led to it, and of the choices that were made on the way."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from crawlkit.store.queued_url import QueuedUrl

Choice = str | int  # a parameter's name, the words that a filter adds to a path, or the place of a segment
SET_OF_NAMES = "?"  # begins a choice that is a whole set of parameters

MAX_CHOICES = 2
MAX_CHOICES_WITH_SEGMENTS = 3  # a manual's path may well choose a version, a language and a page


class Trail(NamedTuple):
    """The way to a URL from the last page that showed something new. A link on such a page has none.

    `QueuedUrl.trail` holds it as a list, which is stored: a field can be added only at the end, with a default.
    """

    series: str = ""  # of the page that links here
    is_same_kind: bool = False  # the link is of that page's own kind
    entrance: int = 0  # the id of the first page on the way
    links: int = 0  # how many were followed on the way
    empty: int = 0  # how many of the pages on the way showed nothing that was not behind the entrance already
    choices: Sequence[Choice] = ()
    figures: int = 0  # of the page that links here
    is_lookahead: bool = False  # it goes ahead of the held links, to see whether the series ends

    @classmethod
    def of(cls, queued: QueuedUrl) -> Self:
        return cls(*queued.trail) if queued.trail else cls()

    def choosing(self, choice: Choice | None) -> Self:
        """Return the trail with one more choice, unless it has that one, or too many already."""
        if choice is None or choice in self.choices or self.has_too_many_choices():
            return self
        return self._replace(choices=[*self.choices, choice])

    def is_a_view(self) -> bool:
        """Tell whether the page combines filters. It may then look new by the mere wording of its result."""
        return self._filter_count() > 1

    def has_too_many_choices(self) -> bool:
        """Tell whether more choices were made than a finite series has need of."""
        filters = self._filter_count()
        segments = sum(isinstance(choice, int) for choice in self.choices)
        sets_of_names = len(self.choices) - filters - segments
        return max(filters, sets_of_names) > MAX_CHOICES or filters + segments > MAX_CHOICES_WITH_SEGMENTS

    def _filter_count(self) -> int:
        """Count the choices that are parameters, or filters in a path."""
        return sum(isinstance(choice, str) and not choice.startswith(SET_OF_NAMES) for choice in self.choices)


def as_lookahead(queued: QueuedUrl) -> QueuedUrl:
    """Mark the entry as its series' lookahead, and return it."""
    queued.trail = list(Trail.of(queued)._replace(is_lookahead=True))
    return queued
