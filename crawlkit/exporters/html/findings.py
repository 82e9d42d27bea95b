"""The tasks in order, each with its findings and the places to edit.

A link is written once for all the pages that have it. Those pages are a list of their own, with each line counted
from the link's first, so that all the links of a template share one list, wherever it begins on each page.
"""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import orjson

from crawlkit.checks.tasks import Task
from crawlkit.exporters.escaping import clipped
from crawlkit.exporters.html import limits
from crawlkit.exporters.html.limits import LONGEST_TEXT
from crawlkit.exporters.html.rows import LEFT_OUT, UrlTable
from crawlkit.exporters.source import StoredCrawl
from crawlkit.store.database import dumps

_LONGEST_MESSAGE = 5000  # room for a URL of the greatest length that is crawled
_REFERRER_STEPS = (limits.ROWS, 30_000, 10_000, 3000, 1000, 300, 100, 30, 10)  # the most for each finding

_FINDINGS = """SELECT g.id, kind, g.url, coalesce(u.id, 0), message, suggestion, is_new, found_on_count
               FROM json_each(?) wanted CROSS JOIN finding g ON g.id = wanted.value LEFT JOIN url u ON u.url = g.url"""
_PLACES = """SELECT source_id, line, coalesce(text, ''), coalesce(tag, 'sitemap'), coalesce(written, ''),
                    file || ':' || source_line, is_new
             FROM referrer LEFT JOIN referrer_source USING (finding_id, position) LEFT JOIN link ON link.id = link_id
             WHERE finding_id = ? AND is_new = ? ORDER BY position"""

_PagesAndLines = tuple[list[int | str], list[int | None]]


class TaskBlocks:
    """Yields a block for each task, with as many findings and places as the limits leave room for."""

    def __init__(self, source: StoredCrawl, table: UrlTable) -> None:
        self._source = source
        self._database = source.database
        self._row_numbers = table.number
        self._marks_new = bool(source.options.baseline)
        self._bytes_left = limits.FINDING_BYTES
        self._most_places = self._places_for_each()
        self._page_lists: dict[str, int] = {}  # JSON -> number

    def __iter__(self) -> Iterator[dict[str, Any]]:
        room = limits.FINDINGS
        for task in self._source.tasks:
            findings = list(self._findings(task, max(room, limits.FINDINGS_OF_EVERY_TASK)))
            room -= len(findings)
            yield {
                "key": task.key,
                "title": task.title,
                "advice": task.advice,
                "extent": task.extent,
                "kind": task.check.kind,
                "kinds": task.kinds,
                "count": task.count,
                "listed": len(task.finding_ids),  # other tasks list the rest
                "fresh": task.new_count if self._marks_new else 0,
                "pages": task.pages,
                "findings": findings,
            }

    def page_lists(self) -> list[orjson.Fragment]:
        """Return the lists of pages and lines, which the links in the blocks so far name by number."""
        return list(map(orjson.Fragment, self._page_lists))

    def _places_for_each(self) -> int:
        """Return the most places that every finding can have in the report."""
        kinds = dumps(sorted(self._source.kinds_with_places))
        query = "SELECT total(min(found_on_count, ?)) FROM finding WHERE kind IN (SELECT value FROM json_each(?))"
        for step in _REFERRER_STEPS:
            if self._database.value(query, step, kinds) <= limits.REFERRERS:
                return step
        return limits.FEWEST_REFERRERS

    def _findings(self, task: Task, most: int) -> Iterator[orjson.Fragment]:
        """Yield each finding's kind, URL, message, suggestion, newness, counts of all and new places, and links."""
        rows = self._database.execute(_FINDINGS, (dumps(task.finding_ids[:most].tolist()),))
        for number, (finding_id, kind, url, url_id, message, suggestion, is_new, referrers) in enumerate(rows):
            if self._bytes_left <= 0 and number >= limits.FINDINGS_OF_EVERY_TASK:
                return
            count = referrers if kind in self._source.kinds_with_places else 0
            shows_new = int(self._marks_new and is_new)
            new_count = self._count_new_places(finding_id) if shows_new and count else 0
            links = list(self._links(finding_id, count)) if count else []
            row = self._row_numbers[url_id]
            name = clipped(url, _LONGEST_MESSAGE) if row == LEFT_OUT else row
            json = dumps(
                (kind, name, clipped(message, _LONGEST_MESSAGE), suggestion, shows_new, count, new_count, links)
            )
            self._bytes_left -= len(json)
            yield orjson.Fragment(json)

    def _count_new_places(self, finding_id: int) -> int:
        return int(self._database.value("SELECT total(is_new) FROM referrer WHERE finding_id = ?", finding_id))

    def _links(self, finding_id: int, count: int) -> Iterator[tuple[Any, ...]]:
        """Yield the links that make up a finding's `count` places, each with its first line and its list of pages."""
        for (text, tag, written, origin, is_new), (pages, lines) in self._places_by_link(finding_id, count).items():
            words = clipped(text, LONGEST_TEXT), tag, clipped(written, _LONGEST_MESSAGE), origin
            yield *words, int(is_new and self._marks_new), *self._page_list(pages, lines)

    def _places_by_link(self, finding_id: int, count: int) -> dict[tuple[Any, ...], _PagesAndLines]:
        """Read as many of a finding's places as there is room for, the new ones first."""
        places: dict[tuple[Any, ...], _PagesAndLines] = {}
        room = self._bytes_left
        rows = chain.from_iterable(self._database.execute(_PLACES, (finding_id, is_new)) for is_new in (True, False))
        for number, row in enumerate(islice(rows, min(count, self._most_places))):
            if room <= 0 and number >= limits.FEWEST_REFERRERS:
                break
            link = row[2:]
            if link not in places:
                places[link] = [], []
                room -= len(dumps(link))
            pages, lines = places[link]
            pages.append(self._page(row[0]))
            lines.append(row[1])
        return places

    def _page(self, source_id: int) -> int | str:
        """Name the page of a referrer by its row, which is shorter. A sitemap, or a page with no row, goes by URL."""
        if source_id < 0:
            return str(self._database.value("SELECT url FROM side_file WHERE id = ?", -source_id))
        row = self._row_numbers[source_id]
        return self._source.results.topology.url(source_id) if row == LEFT_OUT else row

    def _page_list(self, pages: list[int | str], lines: list[int | None]) -> tuple[int, int]:
        """Keep a link's pages, unless another link has the same. Return its first line, and the list's number."""
        first_line = lines[0] or 0
        json = dumps((pages, [None if line is None else line - first_line for line in lines]))
        if json not in self._page_lists:
            self._page_lists[json] = len(self._page_lists)
            self._bytes_left -= len(json)
        return first_line, self._page_lists[json]


def fixed(source: StoredCrawl) -> list[tuple[str, ...]]:
    rows = islice(source.fixed(), limits.FIXED)
    return [(kind, clipped(url, _LONGEST_MESSAGE), clipped(message, LONGEST_TEXT)) for kind, url, message in rows]


def fixed_places(source: StoredCrawl) -> list[tuple[Any, ...]]:
    """List the links that were fixed, of the findings that remain elsewhere."""
    query = f"""SELECT kind, substr(url, 1, {_LONGEST_MESSAGE}), page, substr(text, 1, {LONGEST_TEXT}), tag, line,
                       substr(written, 1, {_LONGEST_MESSAGE}) FROM fixed_place ORDER BY rowid LIMIT ?"""
    return source.database.execute(query, (limits.FIXED,)).fetchall()
