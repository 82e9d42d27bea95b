"""The findings, gravest kind first, each with the places that link to it."""

from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from crawlkit.exporters.html import limits
from crawlkit.exporters.html.rows import LEFT_OUT, Rows
from crawlkit.store.overview import Overview, Place

_REFERRER_STEPS = (10_000, 3000, 1000, 300, 100, 30, 10)  # for each finding: the most that all can have


def batches(overview: Overview, rows: Rows, kinds: Iterable[str]) -> Iterator[dict[str, Any]]:
    """One for each kind. A finding is its URL, message, suggestion, referrer count, newness and referrers."""
    present = overview.count_by_kind()
    room, bytes_left = limits.FINDINGS, limits.FINDING_BYTES
    most_referrers = next(
        (step for step in _REFERRER_STEPS if overview.referrer_count(step) <= limits.REFERRERS),
        limits.FEWEST_REFERRERS,
    )
    for kind in filter(present.__contains__, kinds):
        kept: list[orjson.Fragment] = []
        for finding_id, *fields in overview.findings(kind, max(room, limits.FINDINGS_OF_EVERY_KIND)):
            if bytes_left <= 0 and len(kept) >= limits.FINDINGS_OF_EVERY_KIND:
                break
            found_on = list(_places(overview.referrers(finding_id, most_referrers), rows, bytes_left))
            json = orjson.dumps([*fields, found_on])
            kept.append(orjson.Fragment(json))
            bytes_left -= len(json)
        room -= len(kept)
        yield {"kind": kind, "findings": kept}


def _places(referrers: Iterable[Place], rows: Rows, bytes_left: int) -> Iterator[tuple[Any, ...]]:
    """A page that has a row is given by its number, which is shorter than its URL."""
    for count, (source_id, url, text, tag, line) in enumerate(referrers):
        if bytes_left <= 0 and count >= limits.FEWEST_REFERRERS:
            return
        number = rows.number[source_id] if source_id > 0 else LEFT_OUT
        bytes_left -= len(text) + (len(url) if number == LEFT_OUT else 0)
        yield url if number == LEFT_OUT else number, text, tag, line
