"""The table of URLs: all of them if they fit, or else those that matter most."""

from array import array
from collections.abc import Iterator
from functools import cached_property
from itertools import repeat
from typing import Any

from crawlkit.exporters.html import limits
from crawlkit.exporters.html.queries import Candidate, Overview, Totals
from crawlkit.store.topology import Topology

LEFT_OUT = -1
_BATCH = 2000


class Rows:
    """Rows are numbered from 0 in the order of their URLs."""

    def __init__(self, overview: Overview, totals: Totals, topology: Topology) -> None:
        self._overview = overview
        self.complete = totals.urls <= limits.ROWS and totals.weight <= limits.ROW_BYTES
        kept = set(overview.requested_ids() if self.complete else self.by_importance)
        self.ids = array("i", filter(kept.__contains__, topology.by_url))
        self.number = array("i", repeat(LEFT_OUT, topology.url_count + 1))  # by URL id
        for number, url_id in enumerate(self.ids):
            self.number[url_id] = number

    @cached_property
    def by_importance(self) -> "array[int]":
        """The URL ids of the rows, those that should be the last to go first."""
        chosen: dict[int, None] = {}
        room = limits.ROW_BYTES
        for candidate in _candidates(self._overview):
            if candidate.id not in chosen:
                room -= candidate.weight
                if room < 0 or len(chosen) == limits.ROWS:
                    break
                chosen[candidate.id] = None
        return array("i", chosen)

    def batches(self) -> Iterator[dict[str, Any]]:
        """Columns, with what repeats taken out: the start that a batch's URLs share, and content types."""
        for start in range(0, len(self.ids), _BATCH):
            columns: dict[str, Any] = self._overview.columns(self.ids[start : start + _BATCH])
            prefix = _shared_start(columns["url"][0], columns["url"][-1])
            types = {name: index for index, name in enumerate(dict.fromkeys(columns["type"]))}
            columns["url"] = [url[len(prefix) :] for url in columns["url"]]
            columns["type"] = [types[name] for name in columns["type"]]
            columns["parent"] = [self.number[url_id] for url_id in columns["parent"]]
            filled = {name: values for name, values in columns.items() if values.count(None) < len(values)}
            yield {"prefix": prefix, "types": list(types), "columns": filled}


def _shared_start(first: str, last: str) -> str:
    """Up to a slash. What the first and last of sorted texts share, all of them do."""
    length = next((at for at, (a, b) in enumerate(zip(first, last, strict=False)) if a != b), len(first))
    return first[: first.rfind("/", 0, length) + 1]


def _candidates(overview: Overview) -> Iterator[Candidate]:
    """Faults, the pages that link to them, the click paths to both, and the rest from the top down."""
    seen, parents = set(), []
    for query in (overview.faulty, overview.holding_faults):
        for candidate in query(limits.ROWS):
            seen.add(candidate.id)
            parents.append(candidate.parent_id)
            yield candidate
    for url_id in parents:  # which grows as each path is climbed
        if url_id and url_id not in seen and (parent := overview.candidate(url_id)):
            seen.add(url_id)
            parents.append(parent.parent_id)
            yield parent
    yield from overview.shallowest(limits.ROWS)
