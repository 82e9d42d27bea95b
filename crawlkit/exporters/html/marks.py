"""What is wrong at each URL. It covers every finding, so no limit of the report makes a faulty page look clean."""

from collections import Counter
from collections.abc import Sequence
from typing import get_args

import orjson

from crawlkit.checks.check import Severity
from crawlkit.exporters.source import StoredCrawl
from crawlkit.store.topology import zeros
from crawlkit.urls.rules import AcceptRules

_FAULT_LEVELS = {"info": 0, "warning": 1, "error": 2}  # as in model.js


class Marks:
    """Counts the findings that are mended on each page, and marks the URLs that faulty links lead to."""

    def __init__(self, source: StoredCrawl) -> None:
        self._source = source
        self._execute = source.database.execute
        size = source.results.topology.url_count + 1  # each array is indexed by URL id
        self._counts = {severity: zeros(size) for severity in get_args(Severity)}
        self._new_counts = zeros(size)
        self._fault_levels = zeros(size, "B")
        self._is_accepted = zeros(size, "B")
        self.accepted_counts = Counter[int]()  # by status, of the error responses that `accept` takes as good
        for kind in source.results.count_by_kind():
            if kind in source.kinds_with_places:
                self._count_places(kind)
            self._mark_own_urls(kind)
        if source.options.accept:
            self._mark_accepted()

    def columns(self, ids: Sequence[int]) -> dict[str, list[int | None]]:
        """Give the marks of these URLs as columns of the table, with None for 0."""
        arrays = {
            "bad": self._counts["error"],
            "warn": self._counts["warning"],
            "info": self._counts["info"],
            "fresh": self._new_counts,
            "fault": self._fault_levels,
            "accepted": self._is_accepted,
        }
        return {name: [values[url_id] or None for url_id in ids] for name, values in arrays.items()}

    def _count_places(self, kind: str) -> None:
        """Count each finding once on every page that has a link to it."""
        counts = self._counts[self._source.kinds[kind].severity]
        query = """SELECT json_group_array(source_id) FROM finding CROSS JOIN referrer r ON finding_id = id
                   WHERE kind = ? AND source_id > 0 AND (r.is_new OR NOT ?) GROUP BY id"""
        tallies = [(counts, False)]
        if self._source.options.baseline:
            tallies.append((self._new_counts, True))
        for tally, only_new in tallies:
            for (pages,) in self._execute(query, (kind, only_new)):
                for page_id in set(orjson.loads(pages)):
                    tally[page_id] += 1

    def _mark_own_urls(self, kind: str) -> None:
        """Mark the URLs of the findings themselves. One that has no places is mended at its URL."""
        check = self._source.kinds[kind]
        has_places = kind in self._source.kinds_with_places
        has_baseline = bool(self._source.options.baseline)
        level = _FAULT_LEVELS[check.severity] if check.place in ("link", "sitemap") else 0
        query = """SELECT u.id, u.url = g.url, found_on_count, is_new FROM finding g
                   CROSS JOIN url u ON u.url = substr(g.url, 1, instr(g.url || '#', '#') - 1) WHERE kind = ?"""
        for url_id, has_no_fragment, referrers, is_new in self._execute(query, (kind,)):
            if level and has_no_fragment:
                self._mark_fault(url_id, level)
            if not (has_places and referrers):
                self._counts[check.severity][url_id] += 1
                self._new_counts[url_id] += has_baseline and is_new

    def _mark_fault(self, url_id: int, level: int) -> None:
        """Mark a URL that faulty links lead to. A loop is reported at its first URL, but none of its URLs works."""
        hops, loops = self._source.results.topology.chain(url_id)
        faulty_ids = hops if loops else [url_id]
        for faulty_id in faulty_ids:
            self._fault_levels[faulty_id] = max(self._fault_levels[faulty_id], level)

    def _mark_accepted(self) -> None:
        rules = AcceptRules(self._source.options.accept)
        query = "SELECT id, url, status FROM answer CROSS JOIN url ON id = url_id WHERE status >= 400"
        for url_id, url, status in self._execute(query):
            if rules.accepts(url, status):
                self._is_accepted[url_id] = True
                self.accepted_counts[status] += 1
