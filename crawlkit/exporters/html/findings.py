"""The tasks in order, each with its findings and the places to edit."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import orjson

from crawlkit.checks.impact import finding_row
from crawlkit.checks.tasks import Task, tasks_of
from crawlkit.exporters.escaping import clipped
from crawlkit.exporters.html import limits
from crawlkit.exporters.html.limits import LONGEST_TEXT
from crawlkit.exporters.html.rows import LEFT_OUT, UrlTable
from crawlkit.exporters.source import StoredCrawl
from crawlkit.store.database import dumps

_LONGEST_MESSAGE = 5000  # room for a URL of the greatest length that is crawled
_REFERRER_STEPS = (10_000, 3000, 1000, 300, 100, 30, 10)  # for each finding: the most that all can have


class TaskBlocks:
    """Yields a block for each task, with as many findings and places as the limits leave room for."""

    def __init__(self, source: StoredCrawl, table: UrlTable) -> None:
        self._table = table
        self._database = source.database
        self._results = source.results
        self._marks_new = bool(source.options.baseline)
        self._tasks = tasks_of(source)
        self._bytes_left = limits.FINDING_BYTES
        self._most_places = self._places_for_each()

    def __iter__(self) -> Iterator[dict[str, Any]]:
        room = limits.FINDINGS
        for task in self._tasks:
            kept: list[orjson.Fragment] = []
            for finding_id in task.finding_ids:
                if len(kept) >= limits.FINDINGS_OF_EVERY_TASK and (len(kept) >= room or self._bytes_left <= 0):
                    break
                json = orjson.dumps(self._finding(task, finding_id))
                kept.append(orjson.Fragment(json))
                self._bytes_left -= len(json)
            room -= len(kept)
            yield {
                "key": task.key,
                "kind": task.check.kind,
                "extent": task.extent,
                "count": len(task.finding_ids),
                "fresh": task.new_count if self._marks_new else 0,
                "findings": kept,
            }

    def _places_for_each(self) -> int:
        """Return the most places that every finding can have in the report."""
        kinds = dumps(sorted({task.check.kind for task in self._tasks if task.has_places}))
        query = "SELECT total(min(found_on_count, ?)) FROM finding WHERE kind IN (SELECT value FROM json_each(?))"
        for step in _REFERRER_STEPS:
            if self._database.value(query, step, kinds) <= limits.REFERRERS:
                return step
        return limits.FEWEST_REFERRERS

    def _finding(self, task: Task, finding_id: int) -> tuple[Any, ...]:
        """List its URL, message, suggestion and newness, how many places it has and how many are new, and those."""
        finding = finding_row(self._database, finding_id)
        url = clipped(finding.url, _LONGEST_MESSAGE)
        message = clipped(finding.message, _LONGEST_MESSAGE)
        is_new = int(self._marks_new and finding.is_new)
        count = finding.found_on_count if task.has_places else 0
        new_count = 0
        if is_new and count:
            new_count = int(self._database.value("SELECT total(is_new) FROM referrer WHERE finding_id = ?", finding_id))
        places = list(self._while_there_is_room(self._places(finding_id))) if count else []
        return url, message, finding.suggestion, is_new, count, new_count, places

    def _places(self, finding_id: int) -> Iterator[tuple[Any, ...]]:
        """Yield a finding's places, the new ones first."""
        for is_new in (True, False):
            for link in self._results.referrers(finding_id, is_new):
                number = self._table.number[self._results.topology.id_of(link.url)]
                page = link.url if number == LEFT_OUT else number  # the number of a row is shorter
                text = clipped(link.text, LONGEST_TEXT)
                written = clipped(link.written or "", _LONGEST_MESSAGE)
                origin = str(link.source) if link.source else None
                yield page, text, link.tag, link.line, written, origin, int(is_new and self._marks_new)

    def _while_there_is_room(self, places: Iterable[tuple[Any, ...]]) -> Iterator[orjson.Fragment]:
        room = self._bytes_left
        for count, place in enumerate(islice(places, self._most_places)):
            if room <= 0 and count >= limits.FEWEST_REFERRERS:
                return
            json = orjson.dumps(place)
            room -= len(json)
            yield orjson.Fragment(json)


def fixed(source: StoredCrawl) -> list[tuple[str, ...]]:
    rows = islice(source.fixed(), limits.FIXED)
    return [(kind, clipped(url, _LONGEST_MESSAGE), clipped(message, LONGEST_TEXT)) for kind, url, message in rows]
