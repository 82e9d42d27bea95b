"""report.md, for a job summary or a pull request comment. What fails comes first."""

from itertools import starmap
from typing import BinaryIO

from crawlkit.checks.tasks import Task, tasks_of
from crawlkit.exporters.digest import Digest, code, finding_item
from crawlkit.exporters.places import Places
from crawlkit.exporters.source import StoredCrawl
from crawlkit.exporters.unchecked import sentence, unchecked
from crawlkit.gate.gate import Gate, Verdict, why_unfinished
from crawlkit.text import counted, printable

_TASKS_SHOWN = 5


def write(source: StoredCrawl, file: BinaryIO) -> None:
    gate, places, digest = Gate(source), Places(source), Digest()
    digest.add(f"## Site check of {code(source.base_url)}")
    if unfinished := why_unfinished(source):
        digest.add(f"**The crawl did not finish:** {code(unfinished)}")
    digest.add(_headline(source, gate))
    if selected := source.selection.describe():
        digest.add(f"This holds only {code(selected)}.")
    for difference in source.results.baseline_differences():
        digest.add(f"Note: {code(difference)}")
    if gate.counts:
        digest.add(_table(gate, with_known=bool(source.options.baseline)))
    if tasks := [task for task in tasks_of(source) if task.new_count]:
        rest = f" (the first {_TASKS_SHOWN} of {len(tasks)})" if len(tasks) > _TASKS_SHOWN else ""
        digest.add(f"**Tasks**{rest}")
        digest.add("\n".join(starmap(_task_item, enumerate(tasks[:_TASKS_SHOWN], 1))))
    for verdict, title in ((Verdict.FAILING, "To fix"), (Verdict.OTHER, "To look at")):
        for kind in gate.kinds:
            if count := gate.counts[kind, verdict]:
                items = (
                    finding_item(finding, gate.listings.referrers_new_first(finding_id), places.of_link)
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
    parts += [f"{other:,} to look at"] if other else []
    parts += [f"{known:,} known from the baseline"] if known else []
    parts += [f"{uncompared:,} not compared with the baseline"] if (uncompared := gate.uncompared_total()) else []
    parts += [f"{fixed:,} fixed"] if (fixed := gate.listings.fixed_count()) else []
    requested = counted(source.results.resource_count(), "URL")
    return f"{', '.join(parts)}. {requested} requested. {sentence(unchecked(source, code))}."


def _task_item(number: int, task: Task) -> str:
    sentences = "".join(f" {sentence}." for sentence in (task.check.reason, task.check.advice) if sentence)
    new = f" ({task.new_count:,} new)" if task.new_count < len(task.finding_ids) else ""
    return printable(f"{number}. **{task.check.title}**: {task.extent}{new}.{sentences}")


def _table(gate: Gate, with_known: bool) -> str:
    columns = {Verdict.FAILING: "To fix", Verdict.OTHER: "To look at"}
    if with_known:
        columns[Verdict.KNOWN] = "Known"
    rows = [["Kind", *columns.values(), "Meaning"], ["---", *["---:"] * len(columns), "---"]]
    for kind in filter(gate.count, gate.kinds):
        rows.append(
            [
                f"`{kind}`",
                *(f"{gate.counts[kind, verdict]:,}" for verdict in columns),
                printable(gate.kinds[kind].meaning).replace("|", r"\|"),
            ]
        )
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
