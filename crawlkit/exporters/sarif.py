"""findings.sarif, in SARIF 2.1.0: one result for each place to edit, the failing ones first."""

from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from itertools import groupby, islice
from math import ceil
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple
from urllib.parse import quote

import orjson

from crawlkit import __version__
from crawlkit.exporters.places import EditPlace, EditPlaces
from crawlkit.exporters.source import StoredCrawl
from crawlkit.gate.gate import Gate, Verdict, why_unfinished
from crawlkit.store.results import Finding
from crawlkit.text import counted, printable

MOST_RESULTS = 5_000  # GitHub keeps no more
_BUNDLE = 20  # findings in one result, once there are more findings than results

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {Verdict.FAILING: "error", Verdict.OTHER: "warning", Verdict.KNOWN: "note"}

Json = dict[str, Any]


class _SarifEntry(NamedTuple):
    """A finding that goes into the log."""

    id: int
    finding: Finding
    verdict: Verdict
    size: int  # how many places it has


def write(source: StoredCrawl, file: BinaryIO) -> None:
    log = {"$schema": _SCHEMA, "version": "2.1.0", "runs": [_SarifRun(source).as_json()]}
    file.write(orjson.dumps(log, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))


class _SarifRun:
    """Builds the one run of the log."""

    def __init__(self, source: StoredCrawl) -> None:
        self._source = source
        self._gate = Gate(source)
        self._places = EditPlaces(source)
        self._entries = [
            _SarifEntry(id, finding, verdict, sum(1 for _ in self._places_of(id, finding)))
            for verdict in Verdict
            for id, finding in self._gate.with_verdict(verdict)
        ]
        self._rule_index = {kind: index for index, kind in enumerate(source.kinds)}
        # Either every result has one or none does (3.27.24), and no state means "not compared".
        self._has_baseline_states = source.options.baseline and not self._gate.uncompared_total()

    def as_json(self) -> Json:
        return {
            "tool": {"driver": {"name": "crawlkit", "version": __version__, "rules": self._rules()}},
            "invocations": [self._invocation()],
            "columnKind": "unicodeCodePoints",
            "results": list(self._results()),
        }

    def _places_of(self, finding_id: int, finding: Finding) -> Iterator[EditPlace]:
        return self._places.of_finding(self._gate, finding_id, finding)

    def _rules(self) -> list[Json]:
        return [
            {
                "id": kind,
                "name": kind.title().replace("_", ""),
                "shortDescription": {"text": f"{check.meaning}."},
                "fullDescription": {"text": " ".join(f"{text}." for text in (check.meaning, check.reason) if text)},
                "help": {"text": f"{check.advice or check.meaning}."},
                "defaultConfiguration": {"level": "error" if self._gate.watches(kind) else "warning"},
            }
            for kind, check in self._source.kinds.items()
        ]

    def _invocation(self) -> Json:
        notes = []
        if unfinished := why_unfinished(self._source):
            notes.append({"level": "error", "message": {"text": _plain(f"The crawl did not finish: {unfinished}")}})
        for difference in self._source.results.baseline_differences():
            notes.append({"level": "note", "message": {"text": _plain(difference)}})
        total = sum(entry.size for entry in self._entries)
        if total > MOST_RESULTS:
            notice = (
                f"SARIF names every finding, but its {MOST_RESULTS:,} results cannot hold all {total:,} places; "
                "--format csv has them all"
            )
            notes.append({"level": "warning", "message": {"text": notice}})
            self._source.notices.append(notice)
        return {"executionSuccessful": not unfinished, "toolExecutionNotifications": notes}

    def _results(self) -> Iterator[Json]:
        """Yield the results. With more findings than results, the last findings share them, by kind and level."""
        entries = self._entries
        alone = len(entries)  # how many get results of their own
        bundle = max(_BUNDLE, ceil(2 * len(entries) / MOST_RESULTS))
        if alone > MOST_RESULTS:
            alone = max(0, MOST_RESULTS - ceil(len(entries) / bundle) - len(self._gate.counts))
        share = _share([entry.size for entry in entries])
        for entry in entries[:alone]:
            yield from self._results_of(entry, share)
        for _, group in groupby(entries[alone:], lambda entry: (entry.verdict, entry.finding.kind)):
            while members := list(islice(group, bundle)):
                yield self._result_of_all(members)

    def _results_of(self, entry: _SarifEntry, share: int) -> Iterator[Json]:
        finding = entry.finding
        seen = Counter[str]()
        for index, place in enumerate(islice(self._places_of(entry.id, finding), share), 1):
            more = f"; and in {counted(entry.size - share, 'more place')}" if index == share < entry.size else ""
            verdict = Verdict.KNOWN if place.is_known else entry.verdict
            where = "" if _file_in_checkout(place) else f", in {place}"
            text = _plain(f"{place.describe(finding)}{where}{more}")
            yield self._result(finding, verdict, text, place, seen[_holder(place)])
            seen[_holder(place)] += 1

    def _result_of_all(self, members: list[_SarifEntry]) -> Json:
        firsts = [(entry.finding, next(self._places_of(entry.id, entry.finding))) for entry in members]
        text = "\n".join(_plain(f"{place.describe(finding)}, in {place}") for finding, place in firsts)
        return self._result(members[0].finding, members[0].verdict, text, firsts[0][1], 0)

    def _result(self, finding: Finding, verdict: Verdict, text: str, place: EditPlace, number: int) -> Json:
        # GitHub reads no other fingerprint. It leaves out the line, so that an alert outlasts an edit above it.
        identity = orjson.dumps([finding.kind, finding.url, _holder(place), number])
        result = {
            "ruleId": finding.kind,
            "ruleIndex": self._rule_index[finding.kind],
            "message": {"text": text},
            "locations": [{"physicalLocation": _location(place)}],
            "partialFingerprints": {"primaryLocationLineHash": sha256(identity).hexdigest()[:32]},
            "level": _LEVELS[verdict],
        }
        if self._has_baseline_states:
            result["baselineState"] = "unchanged" if verdict is Verdict.KNOWN else "new"
        return result


def _location(place: EditPlace) -> Json:
    """Locate a place by a relative path, since GitHub refuses the whole log for one location that is a URL."""
    if file := _file_in_checkout(place):
        uri = quote(file.as_posix(), errors="surrogateescape")
    else:
        uri = quote(_path_for(place.page), errors="surrogateescape")
    region = {"startLine": place.line or 1}
    if place.column:
        region["startColumn"] = place.column
    return {"artifactLocation": {"uri": uri}, "region": region}


def _file_in_checkout(place: EditPlace) -> Path | None:
    file = place.file
    return file if file and not file.is_absolute() and ".." not in file.parts else None


def _path_for(url: str) -> str:
    """Make up a relative path for a page that has no file in the checkout, such as `example.com/docs/index.html`."""
    address = url.partition("://")[2] or url
    segments = [segment for segment in address.replace(":", "_").split("/") if segment.strip(".")]
    if address.endswith("/") or not segments:
        segments.append("index.html")
    return "/".join(segments)


def _holder(place: EditPlace) -> str:
    """Name what holds a place. A link in a source, which alone has a column, is the same one on every page."""
    return place.file.as_posix() if place.file and place.column else place.page


def _share(sizes: list[int]) -> int:
    """Return the most results that one finding may have, so that a dead link in a menu crowds out no other."""
    room = MOST_RESULTS
    for index, size in enumerate(sorted(sizes)):
        if size * (len(sizes) - index) > room:
            return max(1, room // (len(sizes) - index))
        room -= size
    return MOST_RESULTS


def _plain(text: str) -> str:
    """Escape a message. Even in a plain one `{0}` is a placeholder (3.11.5) and `[a](b)` a link (3.11.6)."""
    return printable(text).replace("{", "{{").replace("}", "}}").replace("](", "] (")
