"""Annotations, as the workflow commands of GitHub Actions. What the baseline has gets none."""

from collections.abc import Iterator
from itertools import islice, takewhile
from typing import BinaryIO

from crawlkit.exporters.places import EditPlace, EditPlaces
from crawlkit.exporters.source import StoredCrawl
from crawlkit.gate.gate import Gate, Verdict, why_unfinished
from crawlkit.store.results import Finding
from crawlkit.text import printable

MOST_ANNOTATIONS = 500  # of each level
_COMMANDS = {Verdict.FAILING: "error", Verdict.OTHER: "warning"}


def write(source: StoredCrawl, file: BinaryIO) -> None:
    file.writelines(f"{line}\n".encode() for line in _lines(source))


def _lines(source: StoredCrawl) -> Iterator[str]:
    if unfinished := why_unfinished(source):
        yield _command("error", f"The crawl did not finish: {unfinished}", title="crawlkit")
    for difference in source.results.baseline_differences():
        yield _command("notice", difference, title="crawlkit")
    gate = Gate(source)
    places = EditPlaces(source)
    for verdict, command in _COMMANDS.items():
        annotations = _first_places_first(gate, places, verdict)
        for finding, place in islice(annotations, MOST_ANNOTATIONS):
            yield _annotation(command, finding, place)
        if next(annotations, None):
            message = f"Only the first {MOST_ANNOTATIONS:,} {command}s are listed; --format csv has them all"
            yield _command("notice", message, title="crawlkit")


def _first_places_first(gate: Gate, places: EditPlaces, verdict: Verdict) -> Iterator[tuple[Finding, EditPlace]]:
    """Yield the first new place of every finding, and then the others.

    GitHub shows ten annotations of a level, and a dead link in a menu must not use them up.
    """
    for start, stop in ((0, 1), (1, None)):
        for finding_id, finding in gate.with_verdict(verdict):
            new = takewhile(lambda place: not place.is_known, places.of_finding(gate, finding_id, finding))
            yield from ((finding, place) for place in islice(new, start, stop))


def _annotation(command: str, finding: Finding, place: EditPlace) -> str:
    """Make the command for one place. The job's log shows the message alone, so that names the place too."""
    message = place.describe(finding)
    if place.file:
        position = {"file": place.file.as_posix(), "line": place.line, "col": place.column}
        return _command(command, f"{message}, in {place}", **position, title=finding.kind)
    if place.page != finding.url or place.line is not None:
        message += f", on {place}"
    return _command(command, message, title=finding.kind)


def _command(name: str, message: str, **properties: object) -> str:
    pairs = (
        f"{key}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
        if value is not None
    )
    return f"::{name} {','.join(pairs)}::{_escaped(message)}"


def _escaped(text: str) -> str:
    return printable(text).replace("%", "%25")
