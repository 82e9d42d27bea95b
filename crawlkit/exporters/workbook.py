"""Tables in an Excel workbook, written a row at a time. Text is never taken for a formula, a number or a link."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from io import BytesIO
from itertools import chain, count, islice
from typing import Any, BinaryIO, NamedTuple, Self

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from crawlkit.exporters.digest import clipped
from crawlkit.text import printable

MOST_ROWS = 1_048_576  # Excel's limit for a sheet
_LONGEST_NAME = 31
_LONGEST_CELL = 16_000  # Excel holds 32,767 units of UTF-16, and a character may take two


class Column(NamedTuple):
    heading: str
    width: int
    wraps: bool = False


class SheetLink(NamedTuple):
    name: str


Cell = str | float | SheetLink | None


class Workbook:
    def __init__(self, file: BinaryIO, created: datetime | None, left_out: Collection[Column] = ()) -> None:
        """Columns in `left_out` are dropped from every table."""
        # The zip file is finished in memory: one that fails half way complains again when it is collected.
        self._file, self._zipped = file, BytesIO()
        self._book = xlsxwriter.Workbook(self._zipped, {"constant_memory": True, "use_zip64": True})
        self._book.set_properties({"created": created} if created else {})
        self._left_out = left_out
        self._names = {"history"}  # which Excel keeps for itself
        add = self._book.add_format
        self._title = add({"bold": True, "font_size": 14})
        self._heading = add({"bold": True, "bg_color": "#E8EAF8", "bottom": 1})
        self._number = add({"valign": "top", "align": "left"})
        self._link = add({"valign": "top", "font_color": "#414AD0", "underline": 1})
        # With the prefix, text also stays text when someone edits the cell.
        self._text = {
            wraps: add({"valign": "top", "text_wrap": wraps, "quote_prefix": True}) for wraps in (False, True)
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *details: object) -> None:
        try:
            self._book.close()  # which also removes its temporary files
        except FileCreateError as wrapper:
            raise wrapper.args[0] from None  # the OSError
        if not error:
            self._file.write(self._zipped.getbuffer())

    def reserve(self, wanted: str) -> str:
        """A name for a sheet that is short enough, and that no other has in any letter case."""
        endings = chain([""], (f" {number}" for number in count(2)))
        names = (wanted[: _LONGEST_NAME - len(ending)] + ending for ending in endings)
        name = next(name for name in names if name.lower() not in self._names)
        self._names.add(name.lower())
        return name

    def add_table(
        self, name: str, columns: Sequence[Column], rows: Iterable[Sequence[Cell]], above: Sequence[str] = ()
    ) -> None:
        """A title and other lines may stand `above` it. Rows that a sheet has no room for go on in the next."""
        rest: Iterator[Sequence[Cell]] = iter(rows)
        self._add_sheet(name, columns, rest, above)
        while first := next(rest, None):
            self._add_sheet(self.reserve(name), columns, chain([first], rest), above)

    def _add_sheet(
        self, name: str, columns: Sequence[Column], rows: Iterator[Sequence[Cell]], above: Sequence[str]
    ) -> None:
        sheet = self._book.add_worksheet(name)
        kept = [(index, column) for index, column in enumerate(columns) if column not in self._left_out]
        for number, line in enumerate(above):
            self._write(sheet, number, 0, line, self._text[False] if number else self._title)
        top = last = len(above) + bool(above)
        for place, (_, column) in enumerate(kept):
            sheet.set_column(place, place, column.width)
            sheet.write_string(top, place, column.heading, self._heading)
        for last, row in enumerate(islice(rows, MOST_ROWS - top - 1), top + 1):
            for place, (index, column) in enumerate(kept):
                self._write(sheet, last, place, row[index], self._text[column.wraps])
        sheet.freeze_panes(top + 1, 0)
        sheet.autofilter(top, 0, last, len(kept) - 1)
        sheet.repeat_rows(top)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)

    def _write(self, sheet: Any, row: int, column: int, value: Cell, text_format: Any) -> None:
        if isinstance(value, SheetLink):
            sheet.write_url(row, column, f"internal:'{value.name}'!A1", self._link, value.name)
        elif isinstance(value, str):
            sheet.write_string(row, column, clipped(printable(value), _LONGEST_CELL), text_format)
        elif value is not None:
            sheet.write_number(row, column, value, self._number)
