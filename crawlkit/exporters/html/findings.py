"""The tasks in order, each with its findings and the places to edit."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import orjson

from crawlkit.checks.impact import finding_row
from crawlkit.checks.tasks import Task, tasks_of
from crawlkit.exporters.digest import clipped
from crawlkit.exporters.html import limits
from crawlkit.exporters.html.queries import LONGEST_TEXT, Overview
from crawlkit.exporters.html.rows import LEFT_OUT, Rows
from crawlkit.exporters.source import StoredCrawl
from crawlkit.store.listings import Listings
from crawlkit.store.results import referrers_of

_LONGEST_MESSAGE = 5000  # room for a URL of the greatest length that is crawled
_REFERRER_STEPS = (10_000, 3000, 1000, 300, 100, 30, 10)  # for each finding: the most that all can have


class TaskBlocks:
    def __init__(self, source: StoredCrawl, overview: Overview, rows: Rows) -> None:
        self._overview, self._rows = overview, rows
        self._database = source.database
        self._marks_new = bool(source.options.baseline)
        self._tasks = tasks_of(source)
        self._bytes_left = limits.FINDING_BYTES
        kinds = {task.check.kind for task in self._tasks if task.has_places}
        self._most_places = next(
            (step for step in _REFERRER_STEPS if overview.referrer_count(kinds, step) <= limits.REFERRERS),
            limits.FEWEST_REFERRERS,
        )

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

    def _finding(self, task: Task, finding_id: int) -> tuple[Any, ...]:
        """Its URL, message, suggestion and newness, how many places it has and how many are new, and the places."""
        finding = finding_row(self._database, finding_id)
        is_new = int(self._marks_new and finding.is_new)
        count = finding.found_on_count if task.has_places else 0
        return (
            *(clipped(finding.url, _LONGEST_MESSAGE), clipped(finding.message, _LONGEST_MESSAGE), finding.suggestion),
            *(is_new, count, is_new and count and self._overview.new_referrer_count(finding_id)),
            list(self._while_there_is_room(self._places(finding_id))) if count else (),
        )

    def _places(self, finding_id: int) -> Iterator[tuple[Any, ...]]:
        """The new ones first. A page that has a row is given by its number, which is shorter than its URL."""
        for is_new in (True, False):
            for link in referrers_of(self._database, finding_id, is_new):
                number = self._rows.number[self._overview.url_id(link.url)]
                yield (
                    *(link.url if number == LEFT_OUT else number, clipped(link.text, LONGEST_TEXT), link.tag),
                    *(link.line, clipped(link.written or "", _LONGEST_MESSAGE), link.source and str(link.source)),
                    int(is_new and self._marks_new),
                )

    def _while_there_is_room(self, places: Iterable[tuple[Any, ...]]) -> Iterator[orjson.Fragment]:
        room = self._bytes_left
        for count, place in enumerate(islice(places, self._most_places)):
            if room <= 0 and count >= limits.FEWEST_REFERRERS:
                return
            json = orjson.dumps(place)
            room -= len(json)
            yield orjson.Fragment(json)


def fixed(source: StoredCrawl) -> list[tuple[str, ...]]:
    rows = islice(Listings(source.database).fixed(), limits.FIXED)
    return [(kind, clipped(url, _LONGEST_MESSAGE), clipped(message, LONGEST_TEXT)) for kind, url, message in rows]
