"""Which pages link to which, in the form that PageRank needs."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, islice, repeat
from math import log
from operator import sub

from crawlkit.store.arrays import Array, Lists, array_of, counters
from crawlkit.store.topology import Topology
from crawlkit.urls.link import CLICKABLE, NO_TARGET, NOFOLLOW, REDIRECT, REFRESH

_DAMPING = 0.85
_TOLERANCE = 0.003  # the share of all rank that may still move in the last round


class LinkGraph:
    """The clickable links between different pages, each pair once, with redirects followed.

    Pages are numbered by their place in `page_ids`. A page's targets are kept as what they gain and lose against
    those of the page before it, so a menu that all pages share costs neither memory nor time.
    """

    def __init__(self, topology: Topology, page_ids: Iterable[int], with_nofollow: bool) -> None:
        self.page_ids = array_of(page_ids)
        self._size = outside = len(self.page_ids)
        number = array_of(repeat(outside, topology.url_count + 1))
        for page, url_id in enumerate(self.page_ids):
            number[url_id] = page
        for url_id in topology.forwards:
            number[url_id] = number[topology.route(url_id)[0][-1]]
        judged = CLICKABLE | NO_TARGET | REDIRECT | REFRESH | (0 if with_nofollow else NOFOLLOW)
        links = zip(topology.link_target, topology.link_flags, strict=True)
        target_of = array_of(number[to] if flags & judged == CLICKABLE else outside for to, flags in links)
        for (link_id,) in topology.database.execute("SELECT id FROM link WHERE tag IN ('link', 'header')"):
            target_of[link_id] = outside  # such as a canonical: it is crawled, but nobody can click it
        self._gained, self._lost = Lists(), Lists()
        before: set[int] = set()
        for page, url_id in enumerate(chain(self.page_ids, [0])):  # the page after the last loses every target
            targets = set(map(target_of.__getitem__, topology.link_ids_on(url_id)))
            targets -= {page, outside}
            self._gained.append(targets - before)
            self._lost.append(before - targets)
            before = targets
        self._degrees = array_of(accumulate(map(sub, self._gained.lengths(), self._lost.lengths())))

    def sums(self, weights: Iterable[float]) -> "list[float] | Array":
        """For each page, the total weight of the pages that link to it."""
        sums, passed = counters(self._size, "d"), 0.0
        gained, lost = iter(self._gained.items), iter(self._lost.items)
        for weight, gains, losses in zip(
            chain(weights, [0]), self._gained.lengths(), self._lost.lengths(), strict=True
        ):
            for target in islice(gained, gains):
                sums[target] -= passed
            for target in islice(lost, losses):
                sums[target] += passed
            passed += weight
        return sums

    def page_rank(self) -> Array:
        """Scaled to a mean of 1. A page without links shares its rank among all."""
        ranks, moved = array_of(repeat(1.0, self._size), "d"), float(self._size)
        while moved > _TOLERANCE * self._size:
            shares = (degree and _DAMPING * rank / degree for rank, degree in zip(ranks, self._degrees, strict=False))
            received = self.sums(shares)
            rest = 1 - sum(received) / self._size
            moved = sum(abs(new + rest - old) for new, old in zip(received, ranks, strict=True))
            ranks = array_of((new + rest for new in received), "d")
            del received  # before the next is made
        return ranks

    def scores(self) -> Iterator[int]:
        """PageRank on a logarithmic scale: 0 is the least that a page can have, and 100 the site's highest."""
        logs = array_of((log(rank / (1 - _DAMPING)) for rank in self.page_rank()), "d")
        highest = max(logs, default=1)
        return (round(100 * each / highest) for each in logs)
