"""Finds every place that holds a link to a finding, in one pass over the links."""

from array import array
from collections.abc import Iterator
from heapq import merge
from operator import attrgetter

import orjson

from crawlkit.checks.check import Problem
from crawlkit.checks.context import Row
from crawlkit.store.queued_url import FOLDER_LISTING
from crawlkit.store.scratch import ScratchTable
from crawlkit.store.topology import LinkList, Topology, zeros
from crawlkit.urls.link import EXEMPT, NO_TARGET, REDIRECT


class ReferrerSearch:
    """Finds the referrers of many findings at once. Its arrays are indexed by finding id."""

    def __init__(self, topology: Topology) -> None:
        self._topology = topology
        self._by_target = _FindingsById(topology.url_count + 1)
        self._by_link = _FindingsById(len(topology.link_target))
        self._by_page = ScratchTable()  # page id -> finding id and link ids, of those that are narrowed to one page
        self._index_ids = array("i")
        self._gets_rows = array("B")
        self._only_on_https = array("B")
        self.counts = array("i")  # of referrers, once `rows` has been read
        self.exempted = array("B")  # whether a page exempts a link to it

    def add(self, problem: Problem, gets_rows: bool) -> int:
        """Take a problem into the search, and give its finding id."""
        finding_id = len(self.counts)
        self._index_ids.append(problem.index_id or 0)
        self._gets_rows.append(gets_rows)
        self._only_on_https.append(problem.only_on_https)
        self.counts.append(0)
        self.exempted.append(False)
        for target in problem.targets:
            self._by_target.add(target, finding_id)
        if problem.page_id:
            self._by_page.add(problem.page_id, orjson.dumps([finding_id, problem.link_ids]))
        else:
            for link_id in set(problem.link_ids):
                self._by_link.add(link_id, finding_id)
        return finding_id

    def rows(self) -> Iterator[Row]:
        """Yield the rows of the `referrer` table, and count them."""
        for finding_id, index_id in enumerate(self._index_ids):
            if index_id:
                yield from self._counted(finding_id, -index_id, None, None)
        for page, link_id, line, finding_id in self._places():
            if self._only_on_https[finding_id] and page.source.startswith("http:"):
                continue
            if self._topology.link_flags[link_id] & EXEMPT:
                self.exempted[finding_id] = True
            else:
                yield from self._counted(finding_id, page.source_id, link_id, line)

    def _counted(self, finding_id: int, source_id: int, link_id: int | None, line: int | None) -> Iterator[Row]:
        if self._gets_rows[finding_id]:
            yield finding_id, self.counts[finding_id], source_id, link_id, line, True
        self.counts[finding_id] += 1

    def _places(self) -> Iterator[tuple[LinkList, int, int, int]]:
        """Yield page, link id, line and finding id, in the order of the pages' URLs."""
        topology = self._topology
        self._add_links_to_targets()
        if not (self._by_link or self._by_page):
            return
        is_wanted = self._by_link.has_any
        sitemaps = (each for each in topology.sitemaps(with_folder=True) if each.source != FOLDER_LISTING)
        for page in merge(topology.pages(), sitemaps, key=attrgetter("source")):
            own = self._narrowed_to(page.source_id)
            if not own and not any(map(is_wanted.__getitem__, page.link_ids)):
                continue
            for link_id, line in dict.fromkeys(zip(page.link_ids, orjson.loads(page.lines), strict=True)):
                if is_wanted[link_id] or link_id in own:
                    for finding_id in own.get(link_id, []) + self._by_link.of(link_id):
                        yield page, link_id, line, finding_id

    def _add_links_to_targets(self) -> None:
        if not self._by_target:
            return
        for link_id, target in enumerate(self._topology.link_target):
            if self._by_target.has_any[target] and not self._topology.link_flags[link_id] & (NO_TARGET | REDIRECT):
                for finding_id in self._by_target.of(target):
                    self._by_link.add(link_id, finding_id)

    def _narrowed_to(self, page_id: int) -> dict[int, list[int]]:
        """Give the findings that are narrowed to a page, by link id."""
        findings: dict[int, list[int]] = {}
        if self._by_page:
            for finding_id, link_ids in map(orjson.loads, self._by_page.all(page_id)):
                for link_id in link_ids:
                    findings.setdefault(link_id, []).append(finding_id)
        return findings


class _FindingsById:
    """The ids of the findings that concern each URL, or each link."""

    def __init__(self, size: int) -> None:
        self.has_any = zeros(size, "B")  # spares a query for most ids
        self._table = ScratchTable()

    def __len__(self) -> int:
        return len(self._table)

    def add(self, key: int, finding_id: int) -> None:
        self.has_any[key] = True
        self._table.add(key, finding_id)

    def of(self, key: int) -> list[int]:
        return self._table.all(key) if self.has_any[key] else []
