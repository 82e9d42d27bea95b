"""What `crawlkit check` prints: a line for each fault, as a compiler would, and a few lines to close."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from crawlkit.exporters.places import EditPlace, EditPlaces, with_paths
from crawlkit.exporters.source import StoredCrawl
from crawlkit.exporters.unchecked import named_hosts
from crawlkit.gate.gate import Gate, Verdict, why_unfinished
from crawlkit.inputs.repository import pages_under
from crawlkit.store.results import Finding
from crawlkit.text import counted, printable

_LABELS = {Verdict.FAILING: "", Verdict.OTHER: "warning: "}


def fault_lines(source: StoredCrawl) -> list[str]:
    """List the faults by file, line and column. What the baseline has is left out."""
    gate = Gate(source)
    places = EditPlaces(source)
    lines = set()
    for verdict, label in _LABELS.items():
        for finding_id, finding in gate.with_verdict(verdict):
            for place in places.of_finding(gate, finding_id, finding):
                if not place.is_known:
                    lines.add((str(place.file), place.line or 0, place.column or 0, _line(place, label, finding)))
    return [printable(line) for *_, line in sorted(lines)]


def closing_lines(source: StoredCrawl, shown: int, offers_fix: bool) -> Iterator[str]:
    """Yield the notices, and the totals. `shown` is the number of faults that were printed."""
    for notice in source.database.notices():
        yield printable(with_paths(f"Note: {notice}"))
    if unfinished := why_unfinished(source):
        yield printable(with_paths(f"The check did not finish: {unfinished}"))
    yield printable("; ".join(_totals(source, shown)))
    if shown and offers_fix:
        mendable = source.database.value("SELECT count(*) FROM edit WHERE new NOTNULL AND reason ISNULL")
        if mendable:
            yield f"--fix would mend {counted(mendable, 'link')}, and --diff shows how"


def _line(place: EditPlace, label: str, finding: Finding) -> str:
    column = f":{place.column}" if place.column else ""
    description = place.describe(finding)
    written = unquote(place.written or "")
    if finding.internal and written not in unquote(description):
        description += f", written as {written}"
    return f"{with_paths(str(place))}{column}: {label}{finding.kind} {description}"


def _totals(source: StoredCrawl, shown: int) -> Iterator[str]:
    files = set(pages_under(map(Path, source.options.files)))
    yield f"{counted(shown, 'finding')} in {counted(len(files), 'file')}"
    if known := Gate(source).total(Verdict.KNOWN):
        yield f"{known:,} known from the baseline"
    if ignored := sum(source.database.get("ignored_counts", {}).values()):
        yield f"{ignored:,} ignored"
    for reason, count in source.results.count_by_reason().items():
        yield f"{counted(count, 'URL')} not checked: {reason}{_hint(source, reason)}"
    if pending := source.results.pending_count():
        yield f"{counted(pending, 'URL')} left unchecked"


def _hint(source: StoredCrawl, reason: str) -> str:
    if reason == "external":
        return " (--check-external checks them)"
    return f" ({named_hosts(source)})" if reason == "robots" else ""
