"""Most of a page's links are on other pages too. A worker sends each once, and after that only its number."""

from dataclasses import fields, replace
from operator import attrgetter
from typing import Any

from crawlkit.parsing.document import Document
from crawlkit.parsing.packing import pack, unpack
from crawlkit.urls.link import Link

MOST_LINKS = 20_000

_NAMES = [field.name for field in fields(Link)]
_LINE, _COLUMN = _NAMES.index("line"), _NAMES.index("column")
_without_place = attrgetter(*(name for name in _NAMES if name not in ("line", "column")))


class KnownLinks:
    """Each end of a channel has one. They agree as long as the lead unpacks all that the worker packs, in order."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[Any, ...], int] = {}  # the worker's
        self._rows: list[tuple[Any, ...]] = []  # the lead's

    def pack(self, document: Document) -> tuple[Any, ...]:
        numbers, links = self._numbers, document.links
        rows = list(map(_without_place, links))
        new = {row: link for row, link in zip(rows, links, strict=True) if row not in numbers}
        packed = pack(replace(document, links=list(new.values())))
        numbers.update({row: number for number, row in enumerate(new, len(numbers))})
        chosen = [numbers[row] for row in rows]
        if len(numbers) > MOST_LINKS:
            numbers.clear()
        return packed, chosen, [link.line for link in links], [link.column for link in links]

    def unpack(self, packed: bytes, chosen: list[int], lines: list[int], columns: list[int]) -> Document:
        document, rows = unpack(packed), self._rows
        rows += map(_without_place, document.links)
        if chosen:
            values: list[Any] = list(zip(*map(rows.__getitem__, chosen), strict=True))
            values.insert(_LINE, lines)
            values.insert(_COLUMN, columns)
            document.links = list(map(Link, *values))
        if len(rows) > MOST_LINKS:
            rows.clear()
        return document
