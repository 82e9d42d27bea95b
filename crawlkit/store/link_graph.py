"""Which pages link to which, in the form that PageRank needs."""

from array import array
from collections.abc import Iterable
from itertools import chain
from math import log

from crawlkit.links.link import CLICKABLE, NO_TARGET, NOFOLLOW, REDIRECT, REFRESH
from crawlkit.store.topology import Topology, zeros

_DAMPING = 0.85
_TOLERANCE = 0.003  # the share of all rank that may still move in the last round


class LinkGraph:
    """The clickable links between different pages, each pair once, with redirects followed.

    Pages are numbered by their place in `page_ids`. A page's targets are kept as what they gain and lose against
    those of the page before it, so a menu that all pages share costs neither memory nor time.
    """

    def __init__(self, topology: Topology, page_ids: Iterable[int], with_nofollow: bool) -> None:
        self.page_ids = array("i", page_ids)
        self._size = outside = len(self.page_ids)
        number = array("i", [outside]) * (topology.url_count + 1)
        for page, url_id in enumerate(self.page_ids):
            number[url_id] = page
        for url_id in topology.forwards:
            number[url_id] = number[topology.route(url_id)[0][-1]]
        judged = CLICKABLE | NO_TARGET | REDIRECT | REFRESH | (0 if with_nofollow else NOFOLLOW)
        links = zip(topology.link_target, topology.link_flags, strict=True)
        target_of = array("i", (number[to] if flags & judged == CLICKABLE else outside for to, flags in links))
        for (link_id,) in topology.database.execute("SELECT id FROM link WHERE tag IN ('link', 'header')"):
            target_of[link_id] = outside  # such as a canonical: it is crawled, but nobody can click it
        self._degrees, self._changes, self._gained, self._lost = zeros(0), zeros(0), zeros(0), zeros(0)
        before: set[int] = set()
        for page, url_id in enumerate(chain(self.page_ids, [0])):  # the page after the last loses every target
            targets = set(map(target_of.__getitem__, topology.link_ids_on(url_id)))
            targets -= {page, outside}
            self._degrees.append(len(targets))
            self._changes.extend(targets - before)
            self._gained.append(len(self._changes))
            self._changes.extend(before - targets)
            self._lost.append(len(self._changes))
            before = targets

    def sums(self, weights: Iterable[float]) -> list[float]:
        """For each page, the total weight of the pages that link to it."""
        sums, changes, passed, start = [0.0] * self._size, self._changes, 0.0, 0
        for weight, gained, lost in zip(chain(weights, [0]), self._gained, self._lost, strict=True):
            for target in changes[start:gained]:
                sums[target] -= passed
            for target in changes[gained:lost]:
                sums[target] += passed
            passed, start = passed + weight, lost
        return sums

    def page_rank(self) -> list[float]:
        """Scaled to a mean of 1. A page without links shares its rank among all."""
        ranks, moved = [1.0] * self._size, float(self._size)
        while moved > _TOLERANCE * self._size:
            shares = [degree and _DAMPING * rank / degree for rank, degree in zip(ranks, self._degrees, strict=False)]
            received = self.sums(shares)
            rest = 1 - sum(received) / self._size
            moved = sum(abs(new + rest - old) for new, old in zip(received, ranks, strict=True))
            ranks = [new + rest for new in received]
        return ranks

    def scores(self) -> list[int]:
        """PageRank on a logarithmic scale: 0 is the least that a page can have, and 100 the site's highest."""
        logs = [log(rank / (1 - _DAMPING)) for rank in self.page_rank()]
        highest = max(logs, default=1)
        return [round(100 * each / highest) for each in logs]
