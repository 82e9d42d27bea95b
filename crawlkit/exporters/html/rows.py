"""The table of URLs and the links between its rows: all of them if they fit, or else those that matter most."""

import sys
from array import array
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from os.path import commonprefix
from typing import Any, NamedTuple

from crawlkit.exporters.html import limits
from crawlkit.exporters.html.limits import LONGEST_TEXT
from crawlkit.exporters.html.marks import Marks
from crawlkit.exporters.source import StoredCrawl
from crawlkit.store.database import dumps
from crawlkit.urls.link import NO_TARGET

LEFT_OUT = -1  # in place of a row's number

_ROWS_IN_A_BLOCK = 2000
_LINK_LISTS_IN_A_BLOCK = 1000
_MOST_ROWS_IN_TWO_BYTES = 65_536
_EDITED_PAGES_PER_FINDING = 10

# A URL, its answer and its place in the site. No two of the tables share a column that is used here.
_RESOURCES = "answer a CROSS JOIN url u ON u.id = a.url_id CROSS JOIN reach r ON r.url_id = a.url_id"
# About how many bytes a row takes in the report.
_WEIGHT = f"""length(u.url) + min(coalesce(length(CAST(title AS BLOB)), 0), 4 * {LONGEST_TEXT})
              + min(coalesce(length(error), 0), {LONGEST_TEXT})
              + coalesce((SELECT length(url) FROM url WHERE id = redirect_id), 0)"""


class UrlTotals(NamedTuple):
    """Sums over all the requested URLs."""

    urls: int
    pages: int
    external: int
    links: int  # between requested URLs, repeats included
    weight: int


class _RowCandidate(NamedTuple):
    """A URL that may get a row, and about how many bytes that takes."""

    id: int
    parent_id: int | None
    weight: int


class UrlTable:
    """Chooses the rows, numbers them from 0 in the order of their URLs, and gives them and their links in batches."""

    def __init__(self, source: StoredCrawl) -> None:
        self._source = source
        self._topology = source.results.topology
        self._execute = source.database.execute
        query = f"""SELECT count(*), total(is_html), total(NOT internal), total(times_linked), total({_WEIGHT})
                    FROM {_RESOURCES}"""
        self.totals = UrlTotals._make(map(int, self._execute(query).fetchone()))
        self.marks = Marks(source)
        self._is_complete = self.totals.urls <= limits.ROWS and self.totals.weight <= limits.ROW_BYTES
        if self._is_complete:
            kept = {url_id for (url_id,) in self._execute("SELECT url_id FROM answer")}
        else:
            kept = set(self._by_importance)
        self._ids = array("i", (url_id for url_id in self._topology.by_url if url_id in kept))
        self.number = array("i", [LEFT_OUT]) * (self._topology.url_count + 1)  # by URL id
        for number, url_id in enumerate(self._ids):
            self.number[url_id] = number

    def row_batches(self) -> Iterator[dict[str, Any]]:
        """Yield the rows as columns, less what repeats: the start that a batch's URLs share, and content types."""
        for start in range(0, len(self._ids), _ROWS_IN_A_BLOCK):
            columns = self._columns(self._ids[start : start + _ROWS_IN_A_BLOCK])
            prefix = _shared_folder(columns["url"][0], columns["url"][-1])
            types = {name: index for index, name in enumerate(dict.fromkeys(columns["type"]))}
            columns["url"] = [url[len(prefix) :] for url in columns["url"]]
            columns["type"] = [types[name] for name in columns["type"]]
            columns["parent"] = [self.number[url_id] for url_id in columns["parent"]]
            filled = {name: values for name, values in columns.items() if values.count(None) < len(values)}
            yield {"prefix": prefix, "types": list(types), "columns": filled}

    def link_batches(self) -> Iterator[dict[str, Any]]:
        """Yield how many targets each row has (null: left out), and the targets' numbers, packed.

        Only outbound links are stored: the page's script turns them round.
        """
        lists: Iterator[Sequence[int] | None]
        if self._is_complete and self.totals.links <= limits.LINKS:
            lists = self._source.adjacency.targets()
        else:
            lists = iter(self._links_that_fit())
        bytes_each = 2 if len(self._ids) <= _MOST_ROWS_IN_TWO_BYTES else 4
        while batch := list(islice(lists, _LINK_LISTS_IN_A_BLOCK)):
            counts = [None if targets is None else len(targets) for targets in batch]
            yield {"counts": counts, "bytesEach": bytes_each, "targets": _packed(batch, bytes_each)}

    def _columns(self, ids: Sequence[int]) -> dict[str, Any]:
        """Read the rows of these requested URLs, in the order given, as one sequence for each field."""
        query = f"""SELECT u.url, status, depth, {_clipped("content_type")} AS type, internal,
                           CAST(seconds * 1000 + 0.5 AS INTEGER) AS ms, size, times_linked AS linked,
                           coalesce(parent_id, 0) AS parent, {_clipped("title")} AS title,
                           (SELECT url FROM url WHERE id = redirect_id) AS redirect,
                           {_clipped("error")} AS error, nullif(is_html, 0) AS page, words,
                           {_clipped("why_not_indexable")} AS unindexable,
                           linking_pages AS inbound, link_score AS score
                    FROM json_each(?) wanted CROSS JOIN {_RESOURCES} LEFT JOIN page_fact f ON f.url_id = a.url_id
                    WHERE a.url_id = wanted.value"""
        cursor = self._execute(query, (dumps(list(ids)),))
        names = [column[0] for column in cursor.description]
        return dict(zip(names, zip(*cursor, strict=True), strict=True)) | self.marks.columns(ids)

    def _links_that_fit(self) -> list[Sequence[int] | None]:
        """Read the links of the most important rows, a page at a time: the whole graph may not fit in memory."""
        topology = self._topology
        lists: list[Sequence[int] | None] = [None] * len(self._ids)
        room = limits.LINKS
        for url_id in self._by_importance:
            link_ids = (
                link_id for link_id in topology.link_ids_on(url_id) if not topology.link_flags[link_id] & NO_TARGET
            )
            target_ids = {topology.link_target[link_id] for link_id in link_ids}
            room -= len(target_ids)
            if room < 0:
                break
            numbers = {self.number[target_id] for target_id in target_ids} - {LEFT_OUT}
            lists[self.number[url_id]] = array("i", sorted(numbers))
        return lists

    @cached_property
    def _by_importance(self) -> "array[int]":
        """The URL ids of the rows, those that should be the last to go first."""
        chosen: dict[int, None] = {}
        room = limits.ROW_BYTES
        for candidate in self._candidates():
            if candidate.id not in chosen:
                room -= candidate.weight
                if room < 0 or len(chosen) == limits.ROWS:
                    break
                chosen[candidate.id] = None
        return array("i", chosen)

    def _candidates(self) -> Iterator[_RowCandidate]:
        """Yield faults, a few pages that link to each, the click paths to both, the other such pages, and the rest."""
        failed = "(status = -1 OR status >= 400)"
        has_finding = "u.url IN (SELECT url FROM finding WHERE kind != 'redirect')"
        referrers = "SELECT source_id FROM finding CROSS JOIN referrer ON finding_id = id"
        holds_fault = f"a.url_id IN ({referrers} WHERE position < {_EDITED_PAGES_PER_FINDING})"
        holds_any_fault = f"a.url_id IN ({referrers} WHERE kind != 'redirect')"
        seen = set()
        parents = []
        for condition, first in ((f"{failed} OR {has_finding}", f"{failed} DESC,"), (holds_fault, "")):
            for candidate in self._select(condition, first=first):
                seen.add(candidate.id)
                parents.append(candidate.parent_id)
                yield candidate
        for url_id in parents:  # which grows as each path is climbed
            if url_id and url_id not in seen:
                seen.add(url_id)
                for parent in self._select("a.url_id = ?", url_id):
                    parents.append(parent.parent_id)
                    yield parent
        yield from self._select(holds_any_fault)
        yield from self._select("TRUE")

    def _select(self, condition: str, *parameters: int, first: str = "") -> Iterator[_RowCandidate]:
        """Select requested URLs, sorted by `first` and then from the top of the site down."""
        query = f"""SELECT u.id, parent_id, {_WEIGHT} FROM {_RESOURCES} WHERE {condition}
                    ORDER BY {first} depth ISNULL, depth, u.url LIMIT ?"""
        return map(_RowCandidate._make, self._execute(query, (*parameters, limits.ROWS)))


def _clipped(column: str) -> str:
    """Write the SQL that cuts a column's text."""
    return f"iif(length({column}) > {LONGEST_TEXT}, substr({column}, 1, {LONGEST_TEXT}) || '…', {column})"


def _shared_folder(first: str, last: str) -> str:
    """Return the start of two URLs, up to a slash. What the first and last of sorted texts share, all of them do."""
    shared = commonprefix([first, last])  # noqa: RUF071 (these are no paths)
    return shared[: shared.rfind("/") + 1]


def _packed(lists: Iterable[Sequence[int] | None], bytes_each: int) -> str:
    """Pack the numbers as little-endian integers, in base64."""
    numbers = array("i")
    for targets in filter(None, lists):
        numbers.extend(targets)
    if sys.byteorder == "big":
        numbers.byteswap()
    if bytes_each == 2:
        numbers = array("H", numbers.tobytes())[::2]  # the low half of each
    return b64encode(numbers).decode()
