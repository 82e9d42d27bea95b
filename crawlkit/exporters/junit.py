"""junit.xml: a suite for each kind and a test for each finding. What does not fail the build is skipped."""

from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO

from crawlkit.exporters.escaping import xml_attribute, xml_text
from crawlkit.exporters.places import EditPlaces, link_words, with_paths
from crawlkit.exporters.source import StoredCrawl
from crawlkit.exporters.unchecked import sentence, unchecked
from crawlkit.gate.gate import Gate, Verdict, why_unfinished
from crawlkit.store.results import Finding
from crawlkit.text import printable

REFERRERS_SHOWN = 50
_WHY_SKIPPED = {Verdict.OTHER: "not in fail_on", Verdict.KNOWN: "in the baseline"}


def write(source: StoredCrawl, file: BinaryIO) -> None:
    file.writelines(f"{line}\n".encode() for line in _lines(source))


def _lines(source: StoredCrawl) -> Iterator[str]:
    gate = Gate(source)
    places = EditPlaces(source)
    unfinished = why_unfinished(source)
    # A kind with no findings passes only if the whole site was seen.
    kinds = [kind for kind in gate.kinds if gate.count(kind) or (gate.watches(kind) and not unfinished)]
    errors = 1 if unfinished else 0
    coverage = sentence(unchecked(source))
    cut_short = int(not unfinished and source.results.pending_count() > 0)
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield _open(
        "testsuites",
        name=with_paths(f"crawlkit {source.base_url}"),
        tests=1 + sum(gate.count(kind) or 1 for kind in kinds),
        failures=gate.total(Verdict.FAILING),
        errors=errors,
    )  # with no `skipped`, which Jenkins's schema allows on a suite alone
    yield _open("testsuite", name="crawl", tests=1, failures=0, errors=errors, skipped=cut_short)
    yield _open("testcase", classname="crawlkit.crawl", name="the crawl finishes")
    if unfinished:
        yield _open("error", message=f"the crawl did not finish: {unfinished}") + "</error>"
    elif cut_short:
        yield _open("skipped", message=coverage) + "</skipped>"
    notes = "\n".join(xml_text(printable(note)) for note in (coverage, *source.results.baseline_differences()))
    yield f"<system-out>{notes}</system-out>"
    yield "</testcase>\n</testsuite>"
    for kind in kinds:
        yield from _suite(source, gate, places, kind)
    yield "</testsuites>"


def _suite(source: StoredCrawl, gate: Gate, places: EditPlaces, kind: str) -> Iterator[str]:
    count = gate.count(kind)
    failures = gate.counts[kind, Verdict.FAILING]
    classname = f"crawlkit.{kind}"
    yield _open("testsuite", name=kind, tests=count or 1, failures=failures, errors=0, skipped=count - failures)
    if not count:
        yield _open("testcase", classname=classname, name=f"no {kind} findings") + "</testcase>"
    for verdict in Verdict:
        for finding_id, finding in gate.findings(kind, verdict):
            lines = map(with_paths, _details(source, places, finding_id, finding))
            message = with_paths(finding.message, about=finding.url)
            details = "\n".join(xml_text(printable(line)) for line in lines)
            yield _open("testcase", classname=classname, name=with_paths(finding.url))
            if verdict is Verdict.FAILING:
                yield f"{_open('failure', type=kind, message=message)}{details}</failure>"
            else:
                why = "within external_grace" if finding.in_grace else _WHY_SKIPPED[verdict]
                yield _open("skipped", message=f"{why}: {message}") + "</skipped>"
                yield f"<system-out>{details}</system-out>"
            yield "</testcase>"
    yield "</testsuite>"


def _details(source: StoredCrawl, places: EditPlaces, finding_id: int, finding: Finding) -> Iterator[str]:
    yield f"{finding.url}: {finding.message}"
    if source.kinds[finding.kind].place != "link" and places.file_for(finding.url):
        yield f"in {places.name(finding.url)}"
    for link in islice(source.results.referrers_new_first(finding_id), REFERRERS_SHOWN):
        yield f"found on {places.of_link(link)} ({link_words(link)})"
    if finding.found_on_count > REFERRERS_SHOWN:
        yield f"and {finding.found_on_count - REFERRERS_SHOWN:,} more; `crawlkit report --format csv` has all"


def _open(element: str, **attributes: object) -> str:
    pairs = (f' {name}="{xml_attribute(printable(str(value)))}"' for name, value in attributes.items())
    return f"<{element}{''.join(pairs)}>"
