"""The links between the rows. Only outbound ones are stored: the page's script turns them round."""

import sys
from array import array
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from crawlkit.exporters.html import limits
from crawlkit.exporters.html.queries import Totals
from crawlkit.exporters.html.rows import LEFT_OUT, Rows
from crawlkit.exporters.source import StoredCrawl
from crawlkit.store.topology import Topology
from crawlkit.urls.link import NO_TARGET

_BATCH = 1000  # rows


def batches(source: StoredCrawl, rows: Rows, totals: Totals) -> Iterator[dict[str, Any]]:
    """How many targets each row has (null: left out), and the targets' numbers, packed."""
    targets_of: Callable[[int], Sequence[int] | None]
    if rows.complete and totals.links <= limits.LINKS:
        targets_of = source.adjacency.refers_to
    else:
        targets_of = _while_there_is_room(source.results.topology, rows).__getitem__
    numbers = range(len(rows.ids))
    bytes_each = 2 if len(numbers) <= 1 << 16 else 4
    for start in numbers[::_BATCH]:
        lists = list(map(targets_of, numbers[start : start + _BATCH]))
        counts = [None if targets is None else len(targets) for targets in lists]
        yield {"counts": counts, "bytesEach": bytes_each, "targets": _packed(lists, bytes_each)}


def _packed(lists: list[Sequence[int] | None], bytes_each: int) -> str:
    """Little-endian integers, in base64."""
    numbers = array("i")
    for targets in filter(None, lists):
        numbers.extend(targets)
    if sys.byteorder == "big":
        numbers.byteswap()
    data = array("H", numbers.tobytes())[::2] if bytes_each == 2 else numbers
    return b64encode(data).decode()


def _while_there_is_room(topology: Topology, rows: Rows) -> list[Sequence[int] | None]:
    """The links of the most important rows, a page at a time: the whole graph may not fit in memory."""
    lists: list[Sequence[int] | None] = [None] * len(rows.ids)
    link_target, link_flags, room = topology.link_target, topology.link_flags, limits.LINKS
    for url_id in rows.by_importance:
        target_ids = {
            link_target[link_id] for link_id in topology.link_ids_on(url_id) if not link_flags[link_id] & NO_TARGET
        }
        room -= len(target_ids)
        if room < 0:
            break
        numbers = {rows.number[target_id] for target_id in target_ids} - {LEFT_OUT}
        lists[rows.number[url_id]] = array("i", sorted(numbers))
    return lists
