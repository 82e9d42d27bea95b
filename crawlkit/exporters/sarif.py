"""findings.sarif, in SARIF 2.1.0: one result for each place to edit, the failing ones first."""

import re
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from itertools import groupby, islice
from math import ceil
from typing import Any, BinaryIO, NamedTuple
from urllib.parse import quote

import orjson

from crawlkit import __version__, urls
from crawlkit.exporters.places import Places
from crawlkit.exporters.source import StoredCrawl
from crawlkit.exporters.spots import Spot, spots
from crawlkit.gate.gate import Gate, Verdict, why_unfinished
from crawlkit.store.results import Finding
from crawlkit.text import counted, printable

MOST_RESULTS = 5_000  # GitHub keeps no more
_BUNDLE = 20  # findings in one result, once there are more findings than results

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {Verdict.FAILING: "error", Verdict.OTHER: "warning", Verdict.KNOWN: "note"}
_NOT_IN_A_URI = re.compile(r"%(?![0-9A-Fa-f]{2})|[^\w%/?:@!$&'()*+,;=.~-]", re.ASCII)

Json = dict[str, Any]


class _Entry(NamedTuple):
    id: int
    finding: Finding
    verdict: Verdict
    size: int  # how many spots it has


def write(source: StoredCrawl, file: BinaryIO) -> None:
    log = {"$schema": _SCHEMA, "version": "2.1.0", "runs": [_Run(source).as_json()]}
    file.write(orjson.dumps(log, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))


class _Run:
    def __init__(self, source: StoredCrawl) -> None:
        self._source, self._gate, self._places = source, Gate(source), Places(source)
        self._entries = [
            _Entry(id, finding, verdict, sum(1 for _ in self._spots(id, finding)))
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

    def _spots(self, finding_id: int, finding: Finding) -> Iterator[Spot]:
        return spots(self._gate, self._places, finding_id, finding)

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
        if (total := sum(entry.size for entry in self._entries)) > MOST_RESULTS:
            notice = (
                f"SARIF names every finding, but its {MOST_RESULTS:,} results cannot hold all {total:,} places; "
                "--format csv has them all"
            )
            notes.append({"level": "warning", "message": {"text": notice}})
            self._source.notices.append(notice)
        return {"executionSuccessful": not unfinished, "toolExecutionNotifications": notes}

    def _results(self) -> Iterator[Json]:
        """With more findings than results, the last findings share results, by kind and level."""
        entries = self._entries
        alone, bundle = len(entries), max(_BUNDLE, ceil(2 * len(entries) / MOST_RESULTS))
        if alone > MOST_RESULTS:
            alone = max(0, MOST_RESULTS - ceil(len(entries) / bundle) - len(self._gate.counts))
        share = _share([entry.size for entry in entries])
        for entry in entries[:alone]:
            yield from self._results_of(entry, share)
        for _, group in groupby(entries[alone:], lambda entry: (entry.verdict, entry.finding.kind)):
            while members := list(islice(group, bundle)):
                yield self._result_of_all(members)

    def _results_of(self, entry: _Entry, share: int) -> Iterator[Json]:
        finding, seen = entry.finding, Counter[str]()
        for index, spot in enumerate(islice(self._spots(entry.id, finding), share), 1):
            more = f"; and in {counted(entry.size - share, 'more place')}" if index == share < entry.size else ""
            verdict = Verdict.KNOWN if spot.is_known else entry.verdict
            text = _plain(f"{spot.describe(finding)}{more}")
            yield self._result(finding, verdict, text, spot, seen[_holder(spot)])
            seen[_holder(spot)] += 1

    def _result_of_all(self, members: list[_Entry]) -> Json:
        firsts = [(entry.finding, next(self._spots(entry.id, entry.finding))) for entry in members]
        text = "\n".join(_plain(f"{spot.describe(finding)}, in {spot}") for finding, spot in firsts)
        return self._result(members[0].finding, members[0].verdict, text, firsts[0][1], 0)

    def _result(self, finding: Finding, verdict: Verdict, text: str, spot: Spot, number: int) -> Json:
        # Without the line, so that an alert stays the same one when text is added above it.
        identity = orjson.dumps([finding.kind, finding.url, _holder(spot), number])
        result = {
            "ruleId": finding.kind,
            "ruleIndex": self._rule_index[finding.kind],
            "message": {"text": text},
            "locations": [{"physicalLocation": self._location(spot)}],
            "partialFingerprints": {"crawlkit/v1": sha256(identity).hexdigest()[:32]},
            "level": _LEVELS[verdict],
        }
        if self._has_baseline_states:
            result["baselineState"] = "unchanged" if verdict is Verdict.KNOWN else "new"
        return result

    def _location(self, spot: Spot) -> Json:
        # GitHub refuses the whole log for one http location, so in a folder what has no file gets the folder.
        if path := spot.file or self._places.root:
            uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
        else:
            origin = urls.origin(spot.page)
            uri = origin + _NOT_IN_A_URI.sub(lambda match: quote(match[0], ""), spot.page[len(origin) :])
        location: Json = {"artifactLocation": {"uri": uri}}
        if spot.file or (spot.line and not path):
            location["region"] = {"startLine": spot.line or 1} | ({"startColumn": spot.column} if spot.column else {})
        return location


def _holder(spot: Spot) -> str:
    """A link in a source, which alone has a column, stays the same one whichever pages it is built into."""
    return spot.file.as_posix() if spot.file and spot.column else spot.page


def _share(sizes: list[int]) -> int:
    """The most results that one finding may have, so that a dead link in a menu crowds out no other."""
    room = MOST_RESULTS
    for index, size in enumerate(sorted(sizes)):
        if size * (len(sizes) - index) > room:
            return max(1, room // (len(sizes) - index))
        room -= size
    return MOST_RESULTS


def _plain(text: str) -> str:
    """Even in a plain message `{0}` is a placeholder (3.11.5) and `[a](b)` a link (3.11.6)."""
    return printable(text).replace("{", "{{").replace("}", "}}").replace("](", "] (")
