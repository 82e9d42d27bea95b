"""findings.sarif, in SARIF 2.1.0: one result for each place to edit, the failing ones first."""

import re
from collections.abc import Iterator
from hashlib import sha256
from itertools import groupby, islice
from operator import attrgetter
from typing import Any, BinaryIO, NamedTuple
from urllib.parse import quote

import orjson

from crawlkit import __version__
from crawlkit.checks.kinds import KINDS
from crawlkit.exporters.gate import Gate, Verdict, why_unfinished
from crawlkit.exporters.places import Places, link_words
from crawlkit.exporters.source import StoredCrawl
from crawlkit.links import urls
from crawlkit.store.results import Finding
from crawlkit.text import printable

MOST_RESULTS = 25_000  # GitHub refuses a run with more

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {Verdict.FAILING: "error", Verdict.OTHER: "warning", Verdict.KNOWN: "note"}
_RULE_INDEX = {kind: index for index, kind in enumerate(KINDS)}
_NOT_IN_A_URI = re.compile(r"%(?![0-9A-Fa-f]{2})|[^\w%/?:@!$&'()*+,;=.~-]", re.ASCII)


class _Spot(NamedTuple):
    url: str
    line: int | None
    message: str
    is_new: bool = True


def write(source: StoredCrawl, file: BinaryIO) -> None:
    gate, places = Gate(source), Places(source)
    groups = [(kind, verdict) for verdict in Verdict for kind in KINDS]
    sizes = [_size(gate, finding) for _, finding in gate.listings.findings()]
    share = _share(sizes)
    results = (
        result | _standing(source, verdict if is_new else Verdict.KNOWN)
        for kind, verdict in groups
        for finding_id, finding in gate.findings(kind, verdict)
        for result, is_new in islice(_results(gate, places, finding_id, finding), share)
    )
    run = {
        "tool": {"driver": {"name": "crawlkit", "version": __version__, "rules": _rules(gate)}},
        "invocations": [_invocation(source, sum(sizes))],
        "results": list(islice(results, MOST_RESULTS)),
    }
    log = {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}
    file.write(orjson.dumps(log, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))


def _size(gate: Gate, finding: Finding) -> int:
    """How many spots the finding has."""
    if finding.kind == "bad_html":
        return len(gate.listings.markup_errors(finding.url))
    return 1 if KINDS[finding.kind].place != "link" else finding.found_on_count or 1


def _share(sizes: list[int]) -> int:
    """The most results that one finding may have, so that a dead link in a menu crowds out no other."""
    room = MOST_RESULTS
    for index, size in enumerate(sorted(sizes)):
        if size * (len(sizes) - index) > room:
            return max(1, room // (len(sizes) - index))
        room -= size
    return MOST_RESULTS


def _rules(gate: Gate) -> list[dict[str, Any]]:
    return [
        {
            "id": kind,
            "name": kind.title().replace("_", ""),
            "shortDescription": {"text": f"{check.meaning}."},
            "fullDescription": {"text": f"{check.meaning}. {check.reason}."},
            "help": {"text": f"{check.advice}."},
            "defaultConfiguration": {"level": "error" if gate.watches(kind) else "warning"},
        }
        for kind, check in KINDS.items()
    ]


def _invocation(source: StoredCrawl, spots: int) -> dict[str, Any]:
    notes = []
    if unfinished := why_unfinished(source):
        text = _plain(f"The crawl did not finish: {unfinished}")
        notes.append({"level": "error", "message": {"text": text}})
    if spots > MOST_RESULTS:
        notice = f"SARIF holds at most {MOST_RESULTS:,} of the {spots:,} places; --format csv has them all"
        notes.append({"level": "warning", "message": {"text": notice}})
        source.notices.append(notice)
    return {"executionSuccessful": not unfinished, "toolExecutionNotifications": notes}


def _standing(source: StoredCrawl, verdict: Verdict) -> dict[str, str]:
    if not source.options.baseline:
        return {"level": _LEVELS[verdict]}
    return {"level": _LEVELS[verdict], "baselineState": "unchanged" if verdict is Verdict.KNOWN else "new"}


def _results(gate: Gate, places: Places, finding_id: int, finding: Finding) -> Iterator[tuple[dict[str, Any], bool]]:
    for url, spots in groupby(_spots(gate, finding_id, finding), attrgetter("url")):
        for number, spot in enumerate(spots):
            # Without the line, so that an alert stays the same one when text is added above it.
            identity = orjson.dumps([finding.kind, finding.url, url, number])
            result = {
                "ruleId": finding.kind,
                "ruleIndex": _RULE_INDEX[finding.kind],
                "message": {"text": _plain(f"{finding.url}: {spot.message}")},
                "locations": [{"physicalLocation": _location(places, spot)}],
                "partialFingerprints": {"crawlkit/v1": sha256(identity).hexdigest()[:32]},
            }
            yield result, spot.is_new


def _spots(gate: Gate, finding_id: int, finding: Finding) -> Iterator[_Spot]:
    if finding.kind == "bad_html":
        yield from (_Spot(finding.url, *error) for error in gate.listings.markup_errors(finding.url))
    elif KINDS[finding.kind].place != "link" or not finding.found_on_count:
        yield _Spot(finding.url, None, finding.message)
    else:
        for is_new in (True, False):
            for link in gate.listings.referrers(finding_id, is_new):
                yield _Spot(link.url, link.line, f"{finding.message} ({link_words(link)})", is_new)


def _location(places: Places, spot: _Spot) -> dict[str, Any]:
    file = places.file_for(spot.url)
    # GitHub refuses the whole log for one http location, so in a folder what has no file gets the folder.
    if path := file or places.root:
        uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
    else:
        origin = urls.origin(spot.url)
        uri = origin + _NOT_IN_A_URI.sub(lambda match: quote(match[0], ""), spot.url[len(origin) :])
    location: dict[str, Any] = {"artifactLocation": {"uri": uri}}
    if file or (spot.line and not path):
        location["region"] = {"startLine": spot.line or 1}
    return location


def _plain(text: str) -> str:
    """Even in a plain message `{0}` is a placeholder (3.11.5) and `[a](b)` a link (3.11.6)."""
    return printable(text).replace("{", "{{").replace("}", "}}").replace("](", "] (")
