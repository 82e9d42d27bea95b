"""The findings, gravest kind first, each with the places that link to it."""

from collections.abc import Iterator
from typing import Any

import orjson

from crawlkit.core.findings import KINDS
from crawlkit.reports.html import limits
from crawlkit.reports.html.rows import LEFT_OUT, Rows
from crawlkit.store.overview import Overview
from crawlkit.store.results import FOUND_ON_LIMIT

_REFERRER_STEPS = (FOUND_ON_LIMIT, 300, 100, 30, 10)


def batches(overview: Overview, rows: Rows) -> Iterator[dict[str, Any]]:
    """One for each kind. A finding is its URL, message, suggestion, referrer count, newness and referrers."""
    present = overview.count_by_kind()
    room, bytes_left = limits.FINDINGS, limits.FINDING_BYTES
    most_referrers = next(
        (step for step in _REFERRER_STEPS if overview.referrer_count(step) <= limits.REFERRERS),
        limits.FEWEST_REFERRERS,
    )
    for kind in filter(present.__contains__, KINDS):
        kept: list[orjson.Fragment] = []
        for finding_id, *fields in overview.findings(kind, max(room, limits.FINDINGS_OF_EVERY_KIND)):
            if bytes_left <= 0 and len(kept) >= limits.FINDINGS_OF_EVERY_KIND:
                break
            referrers = overview.referrers(finding_id, most_referrers if bytes_left > 0 else limits.FEWEST_REFERRERS)
            found_on = [(_page(rows, source_id, url), *place) for source_id, url, *place in referrers]
            json = orjson.dumps([*fields, found_on])
            kept.append(orjson.Fragment(json))
            bytes_left -= len(json)
        room -= len(kept)
        yield {"kind": kind, "findings": kept}


def _page(rows: Rows, source_id: int, url: str) -> int | str:
    """The number of the page's row, which is shorter than its URL, if it has one."""
    number = rows.number[source_id] if source_id > 0 else LEFT_OUT
    return url if number == LEFT_OUT else number
