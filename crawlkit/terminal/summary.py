"""The short summary at the end of a run."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from textwrap import wrap

from crawlkit.auth import unapproved
from crawlkit.core.ending import MAX_PAGES, UNAPPROVED, fails
from crawlkit.exporters.source import StoredCrawl
from crawlkit.exporters.unchecked import sentence, unchecked
from crawlkit.gate.external_links import ExternalLinks
from crawlkit.store.database import State
from crawlkit.store.listings import Listings
from crawlkit.store.results import Finding, Referrer
from crawlkit.text import counted, printable
from crawlkit.text.masking import masked

_FINDINGS_SHOWN, _PLACES_SHOWN, _FILES_SHOWN = 15, 3, 12
_LONGEST = 200
_WIDTH = 76
_BOLD, _DIM, _RED, _GREEN = "1", "2", "31", "32"

Paint = Callable[[str, str], str]


def closing_lines(source: StoredCrawl, paths: list[Path], seconds: float, colour: bool) -> Iterator[str]:
    def paint(text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if colour and not os.environ.get("NO_COLOR") else text

    results, get = source.results, source.database.get
    yield paint(f"{counted(results.resource_count(), 'URL')} in {seconds:.1f} s from {_shown(source.base_url)}", _BOLD)
    if groups := unchecked(source):
        yield printable(sentence(groups))
    pending = counted(results.pending_count(), "URL")
    yield from map(printable, unapproved.advice(source.database, source.options))
    if source.state == State.INTERRUPTED and get("finish_reason") != UNAPPROVED:
        how = "Stopped at max_seconds" if get("finish_reason") == "max_seconds" else "Interrupted"
        yield paint(f"{how}, with {pending} to go; resume=true carries on", _RED)
    elif get("finish_reason") == MAX_PAGES:
        yield f"Stopped at max_pages, with {pending} left"
    counts = results.count_by_kind()
    yield from _findings(source, counts, paint)
    if not counts and source.state == State.FINISHED:
        if results.pending_count() or get("blind_start") or any(group.reason == UNAPPROVED for group in groups):
            yield "No findings in the part that was crawled"
        else:
            yield paint("No broken links, and no other findings", _GREEN)
    if cached := ExternalLinks(source.database).cached_count():
        yield f"{counted(cached, 'answer')} from other sites came from external_cache"
    if ignored := get("ignored_counts"):
        yield "Ignored: " + ", ".join(f"{count:,} {kind}" for kind, count in ignored.items())
    yield ""
    yield f"Written to {_shown(str(source.folder))}:"
    folder, paths = source.folder.absolute(), [path.absolute() for path in paths]
    names = [str(path.relative_to(folder) if path.is_relative_to(folder) else path) for path in paths]
    more = [f"and {len(names) - _FILES_SHOWN:,} more"] if names[_FILES_SHOWN:] else []
    listing = printable("  ".join([source.database.path.name, *names[:_FILES_SHOWN], *more]))
    for line in wrap(listing, _WIDTH, break_long_words=False, break_on_hyphens=False):
        yield "  " + line
    if get("exit_code") == 1:
        kinds = {kind for kind, internal in results.new_kinds() if fails(source.options, kind, internal)}
        if compared := ", ".join(sorted(kinds - results.uncompared_kinds())):
            new = "new " if source.options.baseline else ""
            yield paint(f"Failed: fail_on names {new}findings of kind {compared}", _RED)
        if uncompared := ", ".join(sorted(kinds & results.uncompared_kinds())):
            yield paint(f"Failed: fail_on names {uncompared}, which the baseline did not check; renew it", _RED)


def _findings(source: StoredCrawl, counts: dict[str, int], paint: Paint) -> Iterator[str]:
    present = [kind for kind in source.kinds if kind in counts]
    listed = [kind for kind in present if source.kinds[kind].severity == "error" or fails(source.options, kind, True)]
    listings, known = Listings(source.database), Counter[str]()
    uncompared = source.results.uncompared_kinds()
    for kind, _, is_new, _, count in listings.finding_groups():
        known[kind] += 0 if is_new or kind in uncompared else count
    for kind in listed:
        unknown = ((id, finding) for id, finding in listings.findings(kind) if finding.is_new or kind in uncompared)
        shown = list(islice(unknown, _FINDINGS_SHOWN))
        yield ""
        yield paint(f"{kind}: {counts[kind]:,}{', not compared with the baseline' if kind in uncompared else ''}", _RED)
        for finding_id, finding in shown:
            yield from _finding(finding, listings.referrers_new_first(finding_id), paint)
        if rest := counts[kind] - known[kind] - len(shown):
            yield f"  and {rest:,} more in findings.jsonl"
        if known[kind]:
            yield f"  {'and ' if shown else ''}{known[kind]:,} known from the baseline"
    if others := [f"{counts[kind]:,} {kind}" for kind in present if kind not in listed]:
        yield ""
        yield f"{'Also' if listed else 'Findings'}: {', '.join(others)}"


def _finding(finding: Finding, referrers: Iterator[Referrer], paint: Paint) -> Iterator[str]:
    yield f"  {paint(_shown(finding.url), _BOLD)}  {_shown(finding.message)}"
    groups: dict[object, list[Referrer]] = {}  # a template's link is one place to edit, on however many pages
    for number, place in enumerate(referrers):
        if (key := place.source or number) in groups or len(groups) < _PLACES_SHOWN:
            groups.setdefault(key, []).append(place)
        elif not any(places[0].source for places in groups.values()):
            break
    for place, *same in groups.values():
        line = f", line {place.line}" if place.line else ""
        where = f"in {_shown(str(place.source))}" if place.source else f"on {_shown(place.url)}{line}"
        text = f' "{_shown(masked(place.text)[:60])}"' if place.text else f" <{_shown(place.tag)}>"
        yield paint(f"    {where}{text}{f', shown {len(same) + 1:,} times' if same else ''}", _DIM)
    if rest := finding.found_on_count - sum(map(len, groups.values())):
        yield paint(f"    and in {counted(rest, 'more place')}", _DIM)


def _shown(text: str) -> str:
    text = masked(text)  # a secret that is cut short may no longer look like one
    return printable(text if len(text) <= _LONGEST else text[:_LONGEST] + "...")
