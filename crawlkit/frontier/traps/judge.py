"""What a page adds to all that the crawl has seen."""

from collections.abc import Hashable, Sequence

from crawlkit.frontier.traps.memory import RecentCounts, RecentSet
from crawlkit.links import patterns, traps, urls
from crawlkit.parsing.page_signature import Signature
from crawlkit.store.yields import Trail, Yield

HASHES, COUNTS = 200_000, 50_000  # in each of two generations
LABELLED_WITHIN, FIGURES_WITHIN = 10, 5000  # links from a new page
_MOST_COMBINED = 3  # a date has three numbers, and filters have more


class Judge:
    def __init__(self, obeys_noindex: bool) -> None:
        self.obeys_noindex = obeys_noindex
        self._seen, self._copies = RecentSet(HASHES), RecentCounts(COUNTS)

    def verdict(self, url: str, trail: Trail | None, page: Signature, noindex: bool, canonical: str | None) -> Yield:
        """A page that is judged again, as after a lost session, keeps its trust."""
        # A canonical on another site, or to the home page, may well be on every page.
        is_copy = canonical not in (None, url) and _is_inner_page(canonical or "", urls.site(url))
        if is_copy or (noindex and self.obeys_noindex):
            return self._hidden(url, page)
        if self._has_new_block(page.blocks, page.reduced) or hash(url) in self._seen:
            self._seen.remember((hash(url), hash(("text", page.text)), *_names(url, page)))
            return Yield.NEW
        if by_numbers := self._by_numbers(url, trail, page):
            return Yield.VARIANT if "&" in url else by_numbers
        return Yield.COPY if self._is_early_copy(url, page) else Yield.EMPTY

    def _has_new_block(self, blocks: Sequence[int], reduced: Sequence[int]) -> bool:
        """A block that has words of its URL must be unseen both with and without them."""
        unseen, unseen_reduced = self._seen.unseen(blocks), self._seen.unseen(reduced)
        self._seen.remember([*blocks, *reduced])
        if not unseen.issubset(blocks[: len(reduced)]):
            return True
        return any(block in unseen and rest in unseen_reduced for block, rest in zip(blocks, reduced, strict=False))

    def _hidden(self, url: str, page: Signature) -> Yield:
        """Its blocks are kept apart, so that they are still new on the page that it is a copy of."""
        blocks, reduced = (
            [each if each in self._seen else ~each for each in part] for part in (page.blocks, page.reduced)
        )
        has_new_block = self._has_new_block(blocks, reduced)
        has_new_figures = page.figures and "?" not in url and self._is_unseen("hidden", page.figures)
        return Yield.HIDDEN if has_new_block or has_new_figures else Yield.EMPTY

    def _by_numbers(self, url: str, trail: Trail | None, page: Signature) -> Yield | None:
        parts, distance = patterns.numbers_in(url), trail.distance if trail else 1
        if not parts or distance > FIGURES_WITHIN:
            return None
        series, is_dated = patterns.pattern_of(url).partition("*")[0], patterns.is_dated(url)
        is_new = self._seen.add([hash((series, part)) for part in parts]) and not is_dated
        may_combine = len(parts) <= _MOST_COMBINED and (is_dated or "?" not in url)
        if page.figures and (is_new or (may_combine and self._is_unseen(series, *parts, "together"))):
            has_changed = is_new and page.shows_its_number and (not trail or trail.figures != page.figures)
            if self._is_unseen(series, "figures", page.figures) or has_changed:
                return Yield.FIGURES
        if self._is_unseen("text", page.text) and is_new:  # a further page of a listing
            return Yield.FIGURES
        return Yield.LABELLED if is_new and page.shows_its_number and distance <= LABELLED_WITHIN else None

    def _is_early_copy(self, url: str, page: Signature) -> bool:
        originals = [name for name in _names(url, page) if name in self._seen]
        if "&" in url or not originals:
            return False
        self._seen.remember(originals)
        self._copies[originals[0]] += 1
        return self._copies[originals[0]] <= traps.FREE_COPIES

    def _is_unseen(self, *fact: Hashable) -> bool:
        return self._seen.add((hash(fact),))


def _names(url: str, page: Signature) -> tuple[int, int]:
    """A copy has the text of its original, or else its title and the last segment of its path."""
    segment = urls.without_index(url).partition("?")[0].rstrip("/").rpartition("/")[2]
    return hash(("original", page.text)), hash((page.title, segment, url.partition("?")[2]))


def _is_inner_page(url: str, site: str) -> bool:
    return urls.site(url) == site and url != urls.origin(url) + "/"
