"""Whether a page shows anything that the crawl has not seen."""

from collections.abc import Collection, Hashable
from enum import Enum, auto

from crawlkit.parsing.page_signature import Signature
from crawlkit.urls import patterns

_HASHES = 200_000  # in each of two generations
_MAX_COMBINED = 3  # a date has three numbers, and filters have more


class Shows(Enum):
    """What a page adds to the pages before it."""

    NOTHING = auto()
    NUMBERS = auto()  # it differs only in its figures, like a page of a catalogue
    NEWS = auto()


class RecentSet:
    """A set of a fixed size. It has two generations, and forgets what was not used in either."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._young: set[int] = set()
        self._old: set[int] = set()

    def __contains__(self, key: int) -> bool:
        return key in self._young or key in self._old

    def add(self, keys: Collection[int]) -> set[int]:
        """Remember the keys, and return those that were unseen."""
        unseen = set(keys) - self._young - self._old
        if len(self._young) >= self._size:
            self._old = self._young
            self._young = set()
        self._young.update(keys)
        return unseen


class Novelty:
    """Compares each page with those that it was given before."""

    def __init__(self) -> None:
        self._seen = RecentSet(_HASHES)

    def judge(self, url: str, page: Signature, figures_before: int = 0) -> Shows:
        """Say what the page shows. `figures_before` are those of the page that led to it."""
        if self._has_new_block(page) or hash(url) in self._seen:  # a page that is requested again stays new
            self._seen.add((hash(url),))
            return Shows.NEWS
        return Shows.NUMBERS if self._has_new_figures(url, page, figures_before) else Shows.NOTHING

    def is_new_behind(self, entrance: int, page: Signature) -> bool:
        """Tell whether the page differs from the others behind one entrance, as those in a copy of a manual do."""
        blocks = [hash((entrance, block)) for block in page.blocks]
        reduced = [hash((entrance, block)) for block in page.reduced]
        return self._has_new_block(page._replace(blocks=blocks, reduced=reduced))

    def _has_new_block(self, page: Signature) -> bool:
        """Tell whether a block is unseen. One that has words of its URL must be so both with and without them."""
        unseen = self._seen.add([*page.blocks, *page.reduced])
        if not unseen.isdisjoint(page.blocks[len(page.reduced) :]):
            return True
        return any(block in unseen and rest in unseen for block, rest in zip(page.blocks, page.reduced, strict=False))

    def _has_new_figures(self, url: str, page: Signature, figures_before: int) -> bool:
        """Tell whether the page has unseen figures under an unseen number in its URL.

        Other figures under known numbers are only another view of known rows.
        """
        if not page.figures:
            return False
        parts = patterns.numbers_in(url)
        stem = patterns.pattern_of(url).partition("*")[0]
        is_dated = patterns.is_dated(url)
        has_new_number = bool(self._seen.add([hash((stem, part)) for part in parts])) and not is_dated
        may_combine = len(parts) <= _MAX_COMBINED and (is_dated or "?" not in url)
        if not has_new_number and not (may_combine and self._is_unseen(stem, *parts, "together")):
            return False
        is_next_record = has_new_number and bool(page.shows_its_number) and page.figures != figures_before
        return self._is_unseen(stem, "figures", page.figures) or is_next_record

    def _is_unseen(self, *fact: Hashable) -> bool:
        """Remember the fact, and tell whether it was unseen."""
        return bool(self._seen.add((hash(fact),)))
