"""The short summary at the end of a run."""

import os
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from textwrap import wrap

from crawlkit.auth import unapproved
from crawlkit.checks.tasks import LEADING
from crawlkit.core.finish_reasons import MAX_PAGES, UNAPPROVED
from crawlkit.exporters.source import StoredCrawl
from crawlkit.exporters.unchecked import Unchecked, sentence, unchecked
from crawlkit.gate.external_links import ExternalLinks
from crawlkit.gate.gate import HAS_FAILING_FINDINGS, Gate, Verdict
from crawlkit.store.database import State
from crawlkit.store.results import Finding, Referrer
from crawlkit.text import counted, printable
from crawlkit.text.masking import masked

_FINDINGS_SHOWN = 15
_PLACES_SHOWN = 3
_FILES_SHOWN = 12
_LONGEST = 200
_LONGEST_LINK_TEXT = 60
_WIDTH = 76
_BOLD = "1"
_DIM = "2"
_RED = "31"
_GREEN = "32"

Paint = Callable[[str, str], str]  # gives a text in a style


def closing_lines(source: StoredCrawl, paths: list[Path], seconds: float, colour: bool) -> Iterator[str]:
    """Say how much was crawled, what was found, which files were written, and why the run failed if it did."""
    paint = _coloured if colour and not os.environ.get("NO_COLOR") else _plain
    gate = Gate(source, source.options.fail_on)
    not_checked = unchecked(source)
    requested = counted(source.results.resource_count(), "URL")
    yield paint(f"{requested} in {seconds:.1f} s from {_shown(source.base_url)}", _BOLD)
    if not_checked:
        yield printable(sentence(not_checked))
    yield from map(printable, unapproved.advice(source.database, source.options))
    yield from _why_it_stopped(source, paint)
    if gate.counts:
        yield from _tasks(source, paint)
        yield from _findings(source, gate, paint)
    elif source.state == State.FINISHED:
        yield _no_findings(source, not_checked, paint)
    if cached := ExternalLinks(source.database).cached_count():
        yield f"{counted(cached, 'answer')} from other sites came from external_cache"
    if ignored := source.database.get("ignored_counts"):
        yield "Ignored: " + ", ".join(f"{count:,} {kind}" for kind, count in ignored.items())
    yield ""
    yield from _files(source, paths)
    if source.database.get("exit_code") == HAS_FAILING_FINDINGS:
        yield from (paint(line, _RED) for line in _why_it_failed(source, gate))


def _why_it_stopped(source: StoredCrawl, paint: Paint) -> Iterator[str]:
    reason = source.database.get("finish_reason")
    pending = counted(source.results.pending_count(), "URL")
    if source.state == State.INTERRUPTED and reason != UNAPPROVED:
        how = "Stopped at max_seconds" if reason == "max_seconds" else "Interrupted"
        yield paint(f"{how}, with {pending} to go; resume=true carries on", _RED)
    elif reason == MAX_PAGES:
        yield f"Stopped at max_pages, with {pending} left"


def _no_findings(source: StoredCrawl, not_checked: list[Unchecked], paint: Paint) -> str:
    lacked_permission = any(group.reason == UNAPPROVED for group in not_checked)
    if source.results.pending_count() or source.database.get("blind_start") or lacked_permission:
        return "No findings in the part that was crawled"
    return paint("No broken links, and no other findings", _GREEN)


def _tasks(source: StoredCrawl, paint: Paint) -> Iterator[str]:
    """List the first few tasks, each with its edit."""
    tasks = [task for task in source.masked.tasks if not task.is_known]
    if not tasks:
        return
    yield paint(f"Tasks (the first {LEADING} of {len(tasks)})" if len(tasks) > LEADING else "Tasks", _BOLD)
    for number, task in enumerate(tasks[:LEADING], 1):
        yield f"  {number}. {paint(printable(task.title), _BOLD)}: {task.size}"
        yield paint(f"     {printable(task.advice)}", _DIM)


def _findings(source: StoredCrawl, gate: Gate, paint: Paint) -> Iterator[str]:
    """List the findings of the kinds that are errors or can fail the run, and count the others."""
    present = [kind for kind in source.kinds if gate.count(kind)]
    listed = [kind for kind in present if source.kinds[kind].severity == "error" or gate.fails(kind)]
    for kind in listed:
        yield ""
        yield from _findings_of_kind(source, gate, kind, paint)
    if others := [f"{gate.count(kind):,} {kind}" for kind in present if kind not in listed]:
        yield ""
        yield f"{'Also' if listed else 'Findings'}: {', '.join(others)}"


def _findings_of_kind(source: StoredCrawl, gate: Gate, kind: str, paint: Paint) -> Iterator[str]:
    count = gate.count(kind)
    known = gate.counts[kind, Verdict.KNOWN]
    remark = ", not compared with the baseline" if kind in gate.uncompared else ""
    yield paint(f"{kind}: {count:,}{remark}", _RED)
    findings = source.results.numbered_findings(kind)
    unknown = ((finding_id, finding) for finding_id, finding in findings if not gate.is_known(kind, finding.is_new))
    shown = list(islice(unknown, _FINDINGS_SHOWN))
    for finding_id, finding in shown:
        yield f"  {paint(_shown(finding.url), _BOLD)}  {_shown(finding.message)}"
        for line in _places(finding, source.results.referrers_new_first(finding_id)):
            yield paint(f"    {line}", _DIM)
    if rest := count - known - len(shown):
        yield f"  and {rest:,} more in findings.jsonl"
    if known:
        yield f"  {'and ' if shown else ''}{known:,} known from the baseline"


def _places(finding: Finding, referrers: Iterator[Referrer]) -> Iterator[str]:
    """Name a finding's first places. A template's link is one place to edit, on however many pages."""
    places: dict[object, list[Referrer]] = {}
    for number, link in enumerate(referrers):
        key = link.source or number
        if key in places or len(places) < _PLACES_SHOWN:
            places.setdefault(key, []).append(link)
        elif not any(links[0].source for links in places.values()):
            break  # no later link can belong to one of them
    for links in places.values():
        link = links[0]
        line = f", line {link.line}" if link.line else ""
        where = f"in {_shown(str(link.source))}" if link.source else f"on {_shown(link.url)}{line}"
        text = f'"{_shown(masked(link.text)[:_LONGEST_LINK_TEXT])}"' if link.text else f"<{_shown(link.tag)}>"
        times = f", shown {len(links):,} times" if len(links) > 1 else ""
        yield f"{where} {text}{times}"
    if rest := finding.found_on_count - sum(map(len, places.values())):
        yield f"and in {counted(rest, 'more place')}"


def _files(source: StoredCrawl, paths: list[Path]) -> Iterator[str]:
    yield f"Written to {_shown(str(source.folder))}:"
    folder = source.folder.absolute()
    names = [source.database.path.name]
    for path in map(Path.absolute, paths[:_FILES_SHOWN]):
        names.append(str(path.relative_to(folder) if path.is_relative_to(folder) else path))
    if len(paths) > _FILES_SHOWN:
        names.append(f"and {len(paths) - _FILES_SHOWN:,} more")
    for line in wrap(printable("  ".join(names)), _WIDTH, break_long_words=False, break_on_hyphens=False):
        yield "  " + line


def _why_it_failed(source: StoredCrawl, gate: Gate) -> Iterator[str]:
    kinds = gate.failing_kinds()
    if compared := ", ".join(sorted(kinds - gate.uncompared)):
        new = "new " if source.options.baseline else ""
        yield f"Failed: fail_on names {new}findings of kind {compared}"
    if uncompared := ", ".join(sorted(kinds & gate.uncompared)):
        yield f"Failed: fail_on names {uncompared}, which the baseline did not check; renew it"


def _coloured(text: str, style: str) -> str:
    return f"\x1b[{style}m{text}\x1b[0m"


def _plain(text: str, style: str) -> str:
    return text


def _shown(text: str) -> str:
    """Mask, shorten and disarm a text from the site."""
    text = masked(text)  # a secret that is cut short may no longer look like one
    return printable(text if len(text) <= _LONGEST else text[:_LONGEST] + "...")
