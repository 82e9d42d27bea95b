"""Which pages link to which, and the link score that PageRank gives each."""

from array import array
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from math import log

import orjson

from crawlkit.store.scratch import ScratchTable
from crawlkit.store.topology import Topology
from crawlkit.urls.link import CLICKABLE, NO_TARGET, NOFOLLOW, REDIRECT, REFRESH

_DAMPING = 0.85
_TOLERANCE = 0.003  # the share of all rank that may still move in the last round
_PAGES_IN_A_ROW = 200  # of the scratch table


class LinkGraph:
    """The clickable links between different pages, each pair once, with redirects followed.

    Pages are numbered by their place in `page_ids`. A page's targets are kept as what they gain and lose against
    those of the page before it, so a menu that all pages share costs neither space nor time.
    """

    def __init__(self, topology: Topology, page_ids: Iterable[int], with_nofollow: bool) -> None:
        self.page_ids = array("i", page_ids)
        self._size = len(self.page_ids)
        self._degrees = array("i")
        self._changes = ScratchTable()
        changes = self._find_changes(topology, with_nofollow)
        while some := list(islice(changes, _PAGES_IN_A_ROW)):
            self._changes.add(None, orjson.dumps(some))

    def sums(self, weights: Iterable[float]) -> "array[float]":
        """Return for each page the total weight of the pages that link to it."""
        sums = array("d", [0]) * self._size
        passed = 0.0  # the weight of all the pages so far
        changes = chain.from_iterable(map(orjson.loads, self._changes.values()))
        # A run of pages that link to a target gives it what is passed between the run's first page and its end.
        for weight, (gained, lost) in zip(chain(weights, [0]), changes, strict=True):
            for target in gained:
                sums[target] -= passed
            for target in lost:
                sums[target] += passed
            passed += weight
        return sums

    def scores(self) -> Iterator[int]:
        """Yield PageRank on a logarithmic scale: 0 is the least that a page can have, and 100 the site's highest."""
        logs = array("d", (log(rank / (1 - _DAMPING)) for rank in self.page_rank()))
        highest = max(logs, default=1)
        return (round(100 * each / highest) for each in logs)

    def page_rank(self) -> "array[float]":
        """Return the ranks, scaled to a mean of 1. A page without links shares its rank among all."""
        ranks = array("d", [1]) * self._size
        moved = float(self._size)
        while moved > _TOLERANCE * self._size:
            pairs = zip(ranks, self._degrees, strict=True)
            received = self.sums(_DAMPING * rank / degree if degree else 0 for rank, degree in pairs)
            rest = 1 - sum(received) / self._size
            moved = 0.0
            for page, rank in enumerate(received):
                moved += abs(rank + rest - ranks[page])
                ranks[page] = rank + rest
            del received  # before the next is made
        return ranks

    def _find_changes(self, topology: Topology, with_nofollow: bool) -> Iterator[tuple[list[int], list[int]]]:
        """Yield the targets that each page gains and loses, and note its degree. One more loses the last page's."""
        outside = self._size
        page_of_link = self._page_of_each_link(topology, with_nofollow)
        before: set[int] = set()
        for page, url_id in enumerate(self.page_ids):
            targets = {page_of_link[link_id] for link_id in topology.link_ids_on(url_id)}
            targets -= {page, outside}
            self._degrees.append(len(targets))
            yield list(targets - before), list(before - targets)
            before = targets
        yield [], list(before)

    def _page_of_each_link(self, topology: Topology, with_nofollow: bool) -> "array[int]":
        """Return by link id the page that it leads to. A link that does not count leads to one past the last."""
        outside = self._size
        page_of_url = array("i", [outside]) * (topology.url_count + 1)
        for page, url_id in enumerate(self.page_ids):
            page_of_url[url_id] = page
        for url_id in topology.forwards:
            route, _ = topology.route(url_id)
            page_of_url[url_id] = page_of_url[route[-1]]

        excluded = NO_TARGET | REDIRECT | REFRESH
        if not with_nofollow:
            excluded |= NOFOLLOW
        pages = array("i")
        for target, flags in zip(topology.link_target, topology.link_flags, strict=True):
            counts = flags & CLICKABLE and not flags & excluded
            pages.append(page_of_url[target] if counts else outside)
        for (link_id,) in topology.database.execute("SELECT id FROM link WHERE tag IN ('link', 'header')"):
            pages[link_id] = outside  # such as a canonical: it is crawled, but nobody can click it
        return pages
