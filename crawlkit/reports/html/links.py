"""The links between the rows. Only outbound ones are stored: the page's script turns them round."""

import sys
from array import array
from base64 import b64encode
from collections.abc import Sequence
from typing import Any

from crawlkit.core.links import NO_TARGET
from crawlkit.reports.html import limits
from crawlkit.reports.html.rows import LEFT_OUT, Rows
from crawlkit.reports.source import Source
from crawlkit.store.overview import Totals
from crawlkit.store.topology import Topology


def packed(source: Source, rows: Rows, totals: Totals) -> dict[str, Any]:
    """How many targets each row has (null: left out), and all of them as little-endian integers."""
    lists: Sequence[Sequence[int] | None]
    if rows.complete and totals.links <= limits.LINKS:
        lists = list(map(source.adjacency.refers_to, range(len(rows.ids))))
    else:
        lists = _while_there_is_room(source.results.topology, rows)
    targets = array("i")
    for row_targets in filter(None, lists):
        targets.extend(row_targets)
    if sys.byteorder == "big":
        targets.byteswap()
    narrow = len(rows.ids) <= 1 << 16
    data = memoryview(targets).cast("B").cast("H")[::2].tobytes() if narrow else targets.tobytes()
    return {
        "counts": [None if row_targets is None else len(row_targets) for row_targets in lists],
        "bytesEach": 2 if narrow else 4,
        "targets": b64encode(data).decode(),
    }


def _while_there_is_room(topology: Topology, rows: Rows) -> list[Sequence[int] | None]:
    """The links of the most important rows, a page at a time: the whole graph may not fit in memory."""
    lists: list[Sequence[int] | None] = [None] * len(rows.ids)
    form_target, form_flags, room = topology.form_target, topology.form_flags, limits.LINKS
    for url_id in rows.by_importance:
        target_ids = {
            form_target[form] for form in topology.forms_on(url_id) if not form_flags[form] & NO_TARGET
        }
        room -= len(target_ids)
        if room < 0:
            break
        numbers = {rows.number[target_id] for target_id in target_ids} - {LEFT_OUT}
        lists[rows.number[url_id]] = array("i", sorted(numbers))
    return lists
