"""report.md, for a job summary or a pull request comment. What fails comes first.

`crawlkit diff` builds its Markdown from the same parts.
"""

from collections.abc import Callable, Iterable
from itertools import islice, starmap
from typing import BinaryIO

from crawlkit.checks.tasks import LEADING, Task
from crawlkit.exporters.escaping import code
from crawlkit.exporters.places import EditPlaces, link_words, with_paths
from crawlkit.exporters.source import StoredCrawl
from crawlkit.exporters.unchecked import sentence, unchecked
from crawlkit.gate.gate import Gate, Verdict, why_unfinished
from crawlkit.store.results import Finding, Referrer
from crawlkit.text import counted, printable

MOST_BYTES = 60_000  # a comment on GitHub holds 65,536 characters
ITEMS_SHOWN = 50
REFERRERS_SHOWN = 3
_RESERVE = 6_000  # for the headings and the "and more" lines of the sections that come after the room is used


class Digest:
    """Gathers blocks of Markdown, and cuts its lists so that the whole fits in a pull request comment."""

    def __init__(self) -> None:
        self._blocks: list[str] = []
        self._room = MOST_BYTES - _RESERVE

    def add(self, block: str) -> None:
        self._blocks.append(block)
        self._room -= len(block.encode()) + 2

    def add_list(self, heading: str, items: Iterable[str], count: int, where_all_are: str) -> None:
        """Add a section with as many of its `count` items as fit."""
        shown = []
        room = self._room
        for item in islice(items, ITEMS_SHOWN):
            room -= len(item.encode()) + 1
            if room < 0:
                break
            shown.append(item)
        if len(shown) < count:
            shown.append(f"- and {count - len(shown):,} more; {where_all_are}")
        self.add(f"### {heading} ({count:,})")
        self.add("\n".join(shown))

    def encode(self) -> bytes:
        return ("\n\n".join(self._blocks) + "\n").encode()


def finding_item(finding: Finding, links: Iterable[Referrer], name: Callable[[Referrer], str], label: str = "") -> str:
    """Make a list item of a finding, with its first links under it. `name` says where a link is."""
    lines = [f"- {label}{code(with_paths(finding.url))}: {code(with_paths(finding.message, about=finding.url))}"]
    for link in islice(links, REFERRERS_SHOWN):
        lines.append(f"  - on {code(name(link))}, {code(link_words(link))}")
    if finding.found_on_count > REFERRERS_SHOWN:
        lines.append(f"  - and {finding.found_on_count - REFERRERS_SHOWN:,} more")
    return "\n".join(lines)


def write(source: StoredCrawl, file: BinaryIO) -> None:
    gate = Gate(source)
    places = EditPlaces(source)
    digest = Digest()
    digest.add(f"## Site check of {code(with_paths(source.base_url))}")
    if unfinished := why_unfinished(source):
        digest.add(f"**The crawl did not finish:** {code(unfinished)}")
    digest.add(_headline(source, gate))
    if selected := source.selection.describe():
        digest.add(f"This holds only {code(selected)}.")
    for difference in source.results.baseline_differences():
        digest.add(f"Note: {code(difference)}")
    if tasks := [task for task in source.tasks if not task.is_known]:
        rest = f" (the first {LEADING} of {len(tasks)})" if len(tasks) > LEADING else ""
        digest.add(f"**Tasks**{rest}")
        digest.add("\n".join(starmap(_task_item, enumerate(tasks[:LEADING], 1))))
    if gate.counts:
        digest.add(_table(gate, with_known=bool(source.options.baseline)))
    for verdict, title in ((Verdict.FAILING, "To fix"), (Verdict.OTHER, "To look at")):
        for kind in gate.kinds:
            if count := gate.counts[kind, verdict]:
                items = (
                    finding_item(finding, source.results.referrers_new_first(finding_id), places.of_link)
                    for finding_id, finding in gate.findings(kind, verdict)
                )
                digest.add_list(f"{title}: `{kind}`", items, count, "`crawlkit report --format csv` has all")
    file.write(digest.encode())


def _headline(source: StoredCrawl, gate: Gate) -> str:
    failing, other, known = map(gate.total, Verdict)
    all_are_new = not any(gate.counts[kind, Verdict.FAILING] for kind in gate.uncompared)
    noun = "new finding" if source.options.baseline and all_are_new else "finding"
    so_far = " so far" if source.results.pending_count() or source.database.get("blind_start") else ""
    parts = [f"**{counted(failing, noun)} to fix**" if failing else f"No {noun}s to fix{so_far}"]
    others = {
        "to look at": other,
        "known from the baseline": known,
        "not compared with the baseline": gate.uncompared_total(),
        "fixed": source.fixed_count(),
    }
    parts += [f"{count:,} {words}" for words, count in others.items() if count]
    requested = counted(source.results.resource_count(), "URL")
    return f"{', '.join(parts)}. {requested} requested. {sentence(unchecked(source, code))}."


def _task_item(number: int, task: Task) -> str:
    sentences = "".join(f" {sentence}." for sentence in (task.check.reason, task.advice) if sentence)
    return printable(f"{number}. **{task.title}**: {task.size}.{sentences}")


def _table(gate: Gate, with_known: bool) -> str:
    columns = {Verdict.FAILING: "To fix", Verdict.OTHER: "To look at"}
    if with_known:
        columns[Verdict.KNOWN] = "Known"
    rows = [["Kind", *columns.values(), "Meaning"], ["---", *["---:"] * len(columns), "---"]]
    for kind in filter(gate.count, gate.kinds):
        counts = [f"{gate.counts[kind, verdict]:,}" for verdict in columns]
        meaning = printable(gate.kinds[kind].meaning).replace("|", r"\|")
        rows.append([f"`{kind}`", *counts, meaning])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
