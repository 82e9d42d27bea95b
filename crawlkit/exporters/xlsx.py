"""report.xlsx: the tasks on a summary sheet, and a sheet for each kind with a row for each place to edit."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import BinaryIO

from crawlkit.checks.impact import finding_row
from crawlkit.checks.tasks import Task, tasks_of
from crawlkit.exporters.places import Places
from crawlkit.exporters.source import StoredCrawl
from crawlkit.exporters.unchecked import sentence, unchecked
from crawlkit.exporters.workbook import Cell, Column, SheetLink, Workbook
from crawlkit.gate.gate import why_unfinished
from crawlkit.store.database import Database
from crawlkit.store.listings import Listings
from crawlkit.store.results import referrers_of
from crawlkit.text import counted

_SUMMARY, _FIXED = "Summary", "Fixed"
_NEW, _SUGGESTION = Column("New", 8), Column("Suggestion", 44)
_TASK_COLUMNS = [
    *(Column("Task", 8), Column("Severity", 11), Column("What", 28, wraps=True), Column("Where", 36, wraps=True)),
    *(Column("Findings", 11), _NEW, Column("Why it matters", 48, wraps=True), Column("What to do", 48, wraps=True)),
    Column("Sheet", 24),
]
_FINDING_COLUMNS = [Column("Task", 8), Column("URL", 56), Column("Problem", 44), _NEW, Column("Edit at", 56)]
_PLACE_COLUMNS = [
    *(Column("Link as written", 36), Column("Link text", 28), Column("Tag", 8)),
    *(Column("Found on", 56), Column("Line", 8)),
]
_PAGE_COLUMNS = [Column("Title", 44), Column("Link score", 13)]
_FIXED_COLUMNS = [Column("Kind", 24), Column("URL", 70), Column("Problem in the baseline", 60)]


def write(source: StoredCrawl, file: BinaryIO) -> None:
    tasks, listings, places = tasks_of(source), Listings(source.database), Places(source)
    started = source.database.get("started_at")
    hidden = () if source.options.baseline else (_NEW,)
    with Workbook(file, datetime.fromisoformat(started) if started else None, left_out=hidden) as book:
        summary, fixed = book.reserve(_SUMMARY), book.reserve(_FIXED)
        sheets = {kind: book.reserve(kind) for kind in dict.fromkeys(task.check.kind for task in tasks)}
        rows = (_task_row(number, task, sheets[task.check.kind]) for number, task in enumerate(tasks, 1))
        book.add_table(summary, _TASK_COLUMNS, rows, above=list(_summary_lines(source, tasks, listings)))
        for kind, sheet in sheets.items():
            own = {number: task for number, task in enumerate(tasks, 1) if task.check.kind == kind}
            has_places = any(task.has_places for task in own.values())
            columns = _FINDING_COLUMNS + (_PLACE_COLUMNS if has_places else _PAGE_COLUMNS) + [_SUGGESTION]
            book.add_table(sheet, columns, _finding_rows(source.database, own, places))
        if listings.fixed_count():
            book.add_table(fixed, _FIXED_COLUMNS, listings.fixed())


def _summary_lines(source: StoredCrawl, tasks: list[Task], listings: Listings) -> Iterator[str]:
    yield f"Site report: {source.base_url}"
    counts = [
        counted(source.results.resource_count(), "URL") + " requested",
        f"{counted(sum(len(task.finding_ids) for task in tasks), 'finding')} in {counted(len(tasks), 'task')}",
    ]
    if source.options.baseline:
        counts += [f"{sum(task.new_count for task in tasks):,} new"]
        counts += [f"{fixed:,} fixed"] if (fixed := listings.fixed_count()) else []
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
        *(number, check.severity, check.title, task.extent, len(task.finding_ids), task.new_count),
        *(check.reason, check.advice, SheetLink(sheet)),
    )


def _finding_rows(database: Database, tasks: dict[int, Task], places: Places) -> Iterator[tuple[Cell, ...]]:
    """Every new row comes before any known one."""
    for is_new in (True, False):
        for number, task in tasks.items():
            for finding_id in islice(task.finding_ids, task.new_count if is_new else None):
                finding = finding_row(database, finding_id)
                start = (number, finding.url, finding.message, "yes" if is_new else "no")
                if task.has_places and finding.found_on_count:
                    for link in referrers_of(database, finding_id, is_new):
                        where = (link.written, link.text, link.tag, link.url, link.line)
                        yield *start, places.of_link(link), *where, finding.suggestion
                elif finding.is_new == is_new:
                    rest = (None,) * 5 if task.has_places else (finding.title, finding.link_score)
                    yield *start, places.name(finding.url), *rest, finding.suggestion
