"""report.xlsx: the tasks on a summary sheet, and a sheet for each kind with a row for each place to edit."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from io import BytesIO
from itertools import chain, count, islice
from typing import Any, BinaryIO, NamedTuple, Self

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from crawlkit.checks.tasks import Task, finding_row
from crawlkit.exporters.escaping import clipped
from crawlkit.exporters.places import EditPlaces
from crawlkit.exporters.source import StoredCrawl
from crawlkit.exporters.unchecked import sentence, unchecked
from crawlkit.gate.gate import why_unfinished
from crawlkit.text import counted, printable

MOST_ROWS = 1_048_576  # Excel's limit for a sheet
_LONGEST_NAME = 31
_LONGEST_CELL = 16_000  # Excel holds 32,767 units of UTF-16, and a character may take two


class SheetColumn(NamedTuple):
    """A column of a table."""

    heading: str
    width: int
    wraps: bool = False


class SheetLink(NamedTuple):
    """A cell that links to another sheet."""

    name: str


Cell = str | float | SheetLink | None

_NEW = SheetColumn("New", 8)
_SUGGESTION = SheetColumn("Suggestion", 44)
_TASK_COLUMNS = [
    SheetColumn("Task", 8),
    SheetColumn("Severity", 11),
    SheetColumn("What", 28, wraps=True),
    SheetColumn("Where", 36, wraps=True),
    SheetColumn("Findings", 11),
    _NEW,
    SheetColumn("Why it matters", 48, wraps=True),
    SheetColumn("What to do", 48, wraps=True),
    SheetColumn("Kinds", 24, wraps=True),
    SheetColumn("Sheet", 24),
]
_FINDING_COLUMNS = [
    SheetColumn("Task", 8),
    SheetColumn("URL", 56),
    SheetColumn("Problem", 44),
    _NEW,
    SheetColumn("Edit at", 56),
]
_PLACE_COLUMNS = [
    SheetColumn("Link as written", 36),
    SheetColumn("Link text", 28),
    SheetColumn("Tag", 8),
    SheetColumn("Found on", 56),
    SheetColumn("Line", 8),
]
_PAGE_COLUMNS = [SheetColumn("Title", 44), SheetColumn("Link score", 13)]
_FIXED_COLUMNS = [SheetColumn("Kind", 24), SheetColumn("URL", 70), SheetColumn("Problem in the baseline", 60)]


class Workbook:
    """Writes tables a row at a time. Text is never taken for a formula, a number or a link.

    Columns in `left_out` are dropped from every table.
    """

    def __init__(self, file: BinaryIO, created: datetime | None, left_out: Collection[SheetColumn] = ()) -> None:
        self._file = file
        # The zip file is finished in memory: one that fails half way complains again when it is collected.
        self._zipped = BytesIO()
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
        """Find a name for a sheet that is short enough, and that no other has in any letter case."""
        endings = chain([""], (f" {number}" for number in count(2)))
        names = (wanted[: _LONGEST_NAME - len(ending)] + ending for ending in endings)
        name = next(name for name in names if name.lower() not in self._names)
        self._names.add(name.lower())
        return name

    def add_table(
        self, name: str, columns: Sequence[SheetColumn], rows: Iterable[Sequence[Cell]], above: Sequence[str] = ()
    ) -> None:
        """Add a table, under a title and other lines `above` it. Rows that do not fit go on in another sheet."""
        rest: Iterator[Sequence[Cell]] = iter(rows)
        self._add_sheet(name, columns, rest, above)
        while first := next(rest, None):
            self._add_sheet(self.reserve(name), columns, chain([first], rest), above)

    def _add_sheet(
        self, name: str, columns: Sequence[SheetColumn], rows: Iterator[Sequence[Cell]], above: Sequence[str]
    ) -> None:
        sheet = self._book.add_worksheet(name)
        kept = [(index, column) for index, column in enumerate(columns) if column not in self._left_out]
        for number, line in enumerate(above):
            self._write(sheet, number, 0, line, self._text[False] if number else self._title)
        top = len(above) + 1 if above else 0  # the row of the headings
        last = top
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


def write(source: StoredCrawl, file: BinaryIO) -> None:
    tasks = source.tasks
    places = EditPlaces(source)
    started = source.database.get("started_at")
    hidden = () if source.options.baseline else (_NEW,)
    with Workbook(file, datetime.fromisoformat(started) if started else None, left_out=hidden) as book:
        summary = book.reserve("Summary")
        fixed = book.reserve("Fixed")
        sheets = {kind: book.reserve(kind) for kind in dict.fromkeys(kind for task in tasks for kind in task.kinds)}
        rows = (_task_row(number, task, sheets[task.check.kind]) for number, task in enumerate(tasks, 1))
        book.add_table(summary, _TASK_COLUMNS, rows, above=list(_summary_lines(source, tasks)))
        for kind, sheet in sheets.items():
            own = {number: task for number, task in enumerate(tasks, 1) if kind in task.kinds}
            has_places = kind in source.kinds_with_places
            columns = _FINDING_COLUMNS + (_PLACE_COLUMNS if has_places else _PAGE_COLUMNS) + [_SUGGESTION]
            book.add_table(sheet, columns, _finding_rows(source, kind, own, places))
        if source.fixed_count():
            book.add_table(fixed, _FIXED_COLUMNS, source.fixed())


def _summary_lines(source: StoredCrawl, tasks: list[Task]) -> Iterator[str]:
    yield f"Site report: {source.base_url}"
    counts = [
        counted(source.results.resource_count(), "URL") + " requested",
        f"{counted(sum(len(task.finding_ids) for task in tasks), 'finding')} in {counted(len(tasks), 'task')}",
    ]
    if source.options.baseline:
        counts.append(f"{sum(task.new_count for task in tasks):,} new")
        if fixed := source.fixed_count():
            counts.append(f"{fixed:,} fixed")
    yield f"Crawled {source.database.get('started_at', '')[:10]}: {', '.join(counts)}."
    if unfinished := why_unfinished(source):
        yield f"The crawl did not finish: {unfinished}."
    yield f"{sentence(unchecked(source))}."
    for difference in source.results.baseline_differences():
        yield f"Note: {difference}."
    if selected := source.selection.describe():
        yield f"This workbook holds only {selected}."


def _task_row(number: int, task: Task, sheet: str) -> tuple[Cell, ...]:
    check = task.check
    return (
        *(number, check.severity, task.title, task.extent, task.count, task.new_count),
        *(check.reason, task.advice, ", ".join(task.kinds), SheetLink(sheet)),
    )


def _finding_rows(
    source: StoredCrawl, kind: str, tasks: dict[int, Task], places: EditPlaces
) -> Iterator[tuple[Cell, ...]]:
    """Yield a row for each of a kind's places to edit, every new one before any known one."""
    has_places = kind in source.kinds_with_places
    for is_new in (True, False):
        for number, task in tasks.items():
            for finding_id in islice(task.finding_ids, task.new_count if is_new else None):
                finding = finding_row(source.database, finding_id)
                if finding.kind != kind:
                    continue
                start = (number, finding.url, finding.message, "yes" if is_new else "no")
                if has_places and finding.found_on_count:
                    for link in source.results.referrers(finding_id, is_new):
                        where = (link.written, link.text, link.tag, link.url, link.line)
                        yield *start, places.of_link(link), *where, finding.suggestion
                elif finding.is_new == is_new:
                    rest = (None,) * 5 if has_places else (finding.title, finding.link_score)
                    yield *start, places.name(finding.url), *rest, finding.suggestion
