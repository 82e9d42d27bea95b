"""Results as Markdown tables, padded so that they also read well in a terminal."""

import math

from harness import CONCURRENCY
from harness.results import Figures, Record
from harness.tools import TITLES

# Site -> tool -> how many times crawlkit's time the tool should take at least.
TARGETS = {
    "generated": {"scrapy": 10, "crawlee": 3, "advertools": 3},
    "python": {"scrapy": 10, "crawlee": 3, "advertools": 3, "linkinator": 1},
    "postgresql": {"scrapy": 4.5},
    "generated_folder": {"lychee": 1.5},
    "python_folder": {"lychee": 3.5},
    "postgresql_folder": {"lychee": 0.6},
    "cmake_folder": {"lychee": 1},
}
LATENCY_TARGET = 0.9


def figures_by_tool(site: Record) -> dict[str, Figures | None]:
    return {name: Figures.of(site["tools"][name]["runs"]) for name in TITLES if name in site["tools"]}


def ratio(figures: Figures, ours: Figures | None) -> float | None:
    return figures.seconds / ours.seconds if ours and not ours.stopped else None


def seconds_text(figures: Figures) -> str:
    return f"over {figures.seconds:.0f} s" if figures.stopped else f"{_rounded(figures.seconds)} s"


def ratio_text(figures: Figures, ours: Figures | None) -> str:
    if (times := ratio(figures, ours)) is None:
        return ""
    # Rounded down, so that a missed target never reads as met.
    digits = 2 if times < 2 else 1
    return f"{'over ' if figures.stopped else ''}{math.floor(times * 10**digits) / 10**digits:.{digits}f}×"


def site_table(key: str, site: Record) -> str:
    everyone = figures_by_tool(site)
    ours, latency = everyone.get("crawlkit"), site["latency"]
    share_head = [f"Share of {CONCURRENCY / latency:.0f} a second"] if latency else []
    head = ["Crawler", "Time", "÷ crawlkit", *share_head, "CPU", "Memory", "Pages", "Runs", "Target"]
    rows = []
    for name, figures in everyone.items():
        if figures is None:
            rows.append([TITLES[name], "failed", *[""] * (len(head) - 2)])
            continue
        share = figures.urls / figures.seconds * latency / CONCURRENCY
        target = ""
        if (least := TARGETS.get(key, {}).get(name)) and (times := ratio(figures, ours)):
            target = f"{least}×: {'met' if times >= least else 'not shown' if figures.stopped else 'missed'}"
        elif (key, name) == ("latency", "crawlkit"):
            target = f"{LATENCY_TARGET:.0%}: {'met' if share >= LATENCY_TARGET else 'missed'}"
        timing = [seconds_text(figures), ratio_text(figures, ours), *([f"{share:.1%}"] if latency else [])]
        cost = [f"{_rounded(figures.cpu_seconds)} s", f"{figures.memory_mb:,.0f} MB"]
        rows.append(
            [TITLES[name], *timing, *cost, f"{figures.pages:,}" if figures.pages else "", str(figures.runs), target]
        )
    return table(head, rows, left=(0, len(head) - 1))


def site_notes(site: Record) -> list[str]:
    """What the server's log shows beyond the table, as list items."""
    notes = []
    for name, figures in figures_by_tool(site).items():
        entry = site["tools"][name]
        facts = [*entry["problems"]]
        if figures and figures.stopped:
            facts.append(f"stopped at the time limit, after {figures.pages:,} pages")
        for kind, found in entry["differences"].items():
            examples = ", ".join(f"`{example}`" for example in found["examples"][:2])
            more = ", …" if len(found["examples"]) > 2 else ""
            facts.append(f"{found['count']:,} {kind.removesuffix('s' * (found['count'] == 1))} ({examples}{more})")
        if facts:
            notes.append(f"- {TITLES[name]}: {'; '.join(facts)}.")
    return notes


def scale_table(scale: Record) -> str:
    verdicts = {True: ": met", False: ": missed", None: ""}
    rows = []
    for entry in scale.values():
        lines = [[row["what"], row["figure"], row["target"] + verdicts[row["met"]]] for row in entry["rows"]]
        lines += [["Failed", problem, ""] for problem in entry["problems"]]
        rows += [[entry["title"] if number == 0 else "", *line] for number, line in enumerate(lines)]
    return table(["Scenario", "Measure", "Figure", "Target"], rows, left=(0, 1, 3))


def table(head: list[str], rows: list[list[str]], left: tuple[int, ...]) -> str:
    """Columns that `left` does not name are set to the right."""
    widths = [max(3, *map(len, column)) for column in zip(head, *rows, strict=True)]
    rule = ["-" * width if column in left else "-" * (width - 1) + ":" for column, width in enumerate(widths)]

    def line(cells: list[str]) -> str:
        padded = (cell.ljust(widths[at]) if at in left else cell.rjust(widths[at]) for at, cell in enumerate(cells))
        return f"| {' | '.join(padded)} |"

    return "\n".join(map(line, [head, rule, *rows]))


def _rounded(seconds: float) -> str:
    return f"{seconds:.{2 if seconds < 10 else 1 if seconds < 100 else 0}f}"
