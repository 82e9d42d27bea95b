"""Finding every place that holds a link to a finding, in one pass over the links."""

from collections.abc import Iterator
from heapq import merge
from operator import attrgetter

import orjson

from crawlkit.checks.check import Problem
from crawlkit.store.arrays import Lists, array_of, counters, zeros
from crawlkit.store.queued_url import FOLDER_LISTING
from crawlkit.store.topology import LinkList, Topology
from crawlkit.urls.link import EXEMPT, NO_TARGET, REDIRECT

Row = tuple[int, int, int, int | None, int | None, bool]
_BY_TARGET, _BY_ID = 1, 2  # why a link is wanted


class ReferrerSearch:
    """Problems are numbered in the order in which they are added."""

    def __init__(self, topology: Topology) -> None:
        self._topology = topology
        self._facts = Lists()  # finding id, whether it gets rows, only_on_https, index_id
        self._targets, self._links = Lists(), Lists()
        self._pages, self._links_on_page = Lists(), Lists()  # for the problems that are narrowed to one page

    def add(self, finding_id: int, problem: Problem, gets_rows: bool) -> None:
        self._facts.append((finding_id, gets_rows, problem.only_on_https, problem.index_id or 0))
        self._targets.append(problem.targets)
        self._links.append(() if problem.page_id else problem.link_ids)
        self._pages.append([problem.page_id] if problem.page_id else ())
        self._links_on_page.append(problem.link_ids if problem.page_id else ())

    def rows(self) -> Iterator[Row]:
        """Rows of the `referrer` table."""
        self._counts, self._exempted = counters(len(self._facts)), zeros(len(self._facts), "B")
        counts, link_flags = self._counts, self._topology.link_flags
        for number in range(len(self._facts)):
            finding_id, gets_rows, _, index_id = self._facts[number]
            if index_id:
                counts[number] += 1
                if gets_rows:
                    yield finding_id, 0, -index_id, None, None, True
        for page, link_id, line, number in self._places() if self._facts else ():
            finding_id, gets_rows, only_on_https, _ = self._facts[number]
            if only_on_https and page.source.startswith("http:"):
                continue
            if link_flags[link_id] & EXEMPT:
                self._exempted[number] = 1
                continue
            if gets_rows:
                yield finding_id, counts[number], page.source_id, link_id, line, True
            counts[number] += 1

    def outcomes(self) -> Iterator[tuple[int, int]]:
        """After `rows`: how many referrers each problem has, and whether a page exempts a link to it."""
        return zip(self._counts, self._exempted, strict=True)

    def _places(self) -> Iterator[tuple[LinkList, int, int, int]]:
        """Page, link id, line and problem, in the order of the pages' URLs."""
        topology = self._topology
        by_target, by_page = (lists.inverse(topology.url_count + 1) for lists in (self._targets, self._pages))
        by_link = self._links.inverse(len(topology.link_target))
        is_target, is_wanted = array_of(map(bool, by_target.lengths()), "B"), zeros(len(by_link), "B")
        for link_id, (target, flags) in enumerate(zip(topology.link_target, topology.link_flags, strict=True)):
            if is_target[target] and not flags & (NO_TARGET | REDIRECT):
                is_wanted[link_id] = _BY_TARGET
        for link_id in self._links.items:
            is_wanted[link_id] |= _BY_ID
        sitemaps = (each for each in topology.sitemaps(with_folder=True) if each.source != FOLDER_LISTING)
        for page in merge(topology.pages(), sitemaps, key=attrgetter("source")):
            own = {number: self._links_on_page[number] for number in by_page[max(page.source_id, 0)]}
            if not own and not any(map(is_wanted.__getitem__, page.link_ids)):
                continue
            for link_id, line in dict.fromkeys(zip(page.link_ids, orjson.loads(page.lines), strict=True)):
                if not (wanted := is_wanted[link_id]) and not own:
                    continue
                numbers = [number for number, link_ids in own.items() if link_id in link_ids]
                numbers += by_link[link_id] if wanted & _BY_ID else ()
                numbers += by_target[topology.link_target[link_id]] if wanted & _BY_TARGET else ()
                for number in numbers:
                    yield page, link_id, line, number
