"""Which held links are requested next: all of a series that may end, and a sample of one that is cut."""

from crawlkit.store.queued_url import QueuedUrl
from crawlkit.store.writer import CrawlWriter
from crawlkit.traps.held import WANTED, HeldLinks
from crawlkit.traps.trail import as_lookahead

SAMPLE = 50  # links of a cut series' own kind, and as many others
TREE_LINKS = 2000  # that filters in a path may still offer once they are cut: a tree with few names looks the same
_MAX_AT_ONCE = 2000


class Releaser:
    """Knows which series are cut, and gives each series its turns."""

    def __init__(self, writer: CrawlWriter, held: HeldLinks) -> None:
        self._writer = writer
        self._held = held
        # For each cut series, how many more links it may try: of other kinds, and of its own.
        self._samples: dict[str, list[int]] = writer.database.get("cut_series", {})
        # For each cut series that may be a tree, how many more links it may offer. Till then its sample is renewed.
        self._trees: dict[str, int] = writer.database.get("possible_trees", {})

    def is_cut(self, series: str) -> bool:
        return series in self._samples

    def cut_series(self) -> list[str]:
        return list(self._samples)

    def cut(self, series: str, may_be_a_tree: bool) -> None:
        """Give up on the series' end. From now on only a sample of its links is requested."""
        if self.is_cut(series):
            return
        self._set_sample(series, SAMPLE, SAMPLE)
        if may_be_a_tree:
            self._trees[series] = TREE_LINKS

    def renew_sample(self, series: str) -> None:
        """Let a cut series try as many links again, since it has led to something new."""
        if self.is_cut(series):
            self._set_sample(series, SAMPLE, SAMPLE)

    def count_offers(self, series: str, offers: int) -> None:
        """Count the links that a page of a possible tree offers.

        A tree offers each of its pages once, and so it ends in time. Filters multiply.
        """
        if series in self._trees:
            self._trees[series] -= offers
            if self._trees[series] < 0:
                del self._trees[series]
            self._writer.remember("possible_trees", self._trees)

    def release(self) -> list[QueuedUrl]:
        """Return the held entries whose turn has come. The queue must be empty, and everything committed."""
        released: dict[str, QueuedUrl] = {}
        with self._writer.database.transaction():
            self._held.forget_taken()
            for series, turns in self._held.series():
                entries = self._sample(series) if self.is_cut(series) else self._next_turn(series, turns)
                for entry in entries:
                    released.setdefault(entry.url, entry)
                if len(released) >= _MAX_AT_ONCE:
                    break
        for url in released:
            self._writer.reopen(url)
        return list(released.values())

    def _next_turn(self, series: str, turns: int) -> list[QueuedUrl]:
        """Take a lookahead at the far end of the series, and with each turn that it outlasts, twice as many links."""
        count = _MAX_AT_ONCE if series == WANTED else min(2**turns, _MAX_AT_ONCE)
        entries = self._held.take(series, count, same_kind=True, farthest_first=True)
        if not entries:
            entries = self._held.take(series, count, same_kind=False, farthest_first=True)
        self._held.end_turn(series, took_any=bool(entries))
        if entries and series != WANTED:
            as_lookahead(entries[0])
        return entries

    def _sample(self, series: str) -> list[QueuedUrl]:
        """Take the links that are nearest to the entrance of a cut series, as many as its sample has left."""
        if series in self._trees:
            self.renew_sample(series)
        others_left, same_kind_left = self._samples[series]
        same_kind = self._held.take(series, same_kind_left, same_kind=True, farthest_first=False)
        others = self._held.take(series, others_left, same_kind=False, farthest_first=False)
        self._set_sample(series, others_left - len(others), same_kind_left - len(same_kind))
        return same_kind + others

    def _set_sample(self, series: str, others: int, same_kind: int) -> None:
        self._samples[series] = [others, same_kind]
        self._writer.remember("cut_series", self._samples)
