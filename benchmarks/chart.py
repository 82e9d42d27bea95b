"""Print the results as Markdown, and draw them as an SVG chart.

python benchmarks/chart.py --svg docs/performance.svg
"""

import argparse
from collections.abc import Iterator
from html import escape
from pathlib import Path

from harness import PROJECT, BenchmarkError, results, sites, tables
from harness.command import RESULTS, exit_with
from harness.results import Figures, Record
from harness.tools import TITLES

COLUMNS, PANEL_WIDTH, GUTTER, MARGIN = 2, 430, 28, 8
NAME_WIDTH, LABEL_WIDTH, ROW, BAR, HEADING = 128, 128, 24, 14, 30
# A page's theme need not be the system's, so one set of colours has to read on both white and near-black.
STYLE = """
text { font: 13px -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: #757d88 }
.title { font-size: 15px; font-weight: 600 } .note { font-size: 12px } .name { text-anchor: end }
rect { fill: #757d88; fill-opacity: .55 } line { stroke: #757d88; stroke-opacity: .6 }
.crawlkit text, .crawlkit rect { fill: #2b7de9; fill-opacity: 1; font-weight: 600 }
.floor rect { fill-opacity: .25 } .stopped rect { fill-opacity: .2; stroke: #757d88; stroke-dasharray: 3 2 }
"""


def markdown(stored: Record) -> Iterator[str]:
    versions = {name: entry["version"] for _, site in _sites(stored) for name, entry in site["tools"].items()}
    yield f"Measured on {stored['machine']}."
    if versions:
        yield (
            "Versions: " + ", ".join(f"{TITLES[name]} ({versions[name]})" for name in TITLES if name in versions) + "."
        )
    for key, site in _sites(stored):
        yield f"### {site['title']}"
        yield tables.site_table(key, site)
        if notes := tables.site_notes(site):
            yield "From the server's log, compared with crawlkit's requests:"
            yield "\n".join(notes)
    if stored["scale"]:
        yield "### Scale"
        yield tables.scale_table(stored["scale"])


def svg(stored: Record) -> str:
    """A panel of bars for each site, each on a linear scale of its own."""
    panels = [
        (site["title"], timed)
        for _, site in _sites(stored)
        if (timed := {name: figures for name, figures in tables.figures_by_tool(site).items() if figures})
    ]
    parts, top = [], MARGIN
    for first in range(0, len(panels), COLUMNS):
        row = panels[first : first + COLUMNS]
        for column, (title, timed) in enumerate(row):
            left = MARGIN + column * (PANEL_WIDTH + GUTTER)
            parts += [f'<g transform="translate({left} {top})">', *_panel(title, timed), "</g>"]
        top += HEADING + ROW * max(len(timed) for _, timed in row) + GUTTER
    note = "Whole-process time, and as a multiple of crawlkit's. Shorter is better; each site has its own scale."
    if any(figures.stopped for _, timed in panels for figures in timed.values()):
        note += " Dashed: stopped at the time limit."
    width, height = 2 * MARGIN + COLUMNS * PANEL_WIDTH + (COLUMNS - 1) * GUTTER, top + 2 * MARGIN
    head = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        'role="img">',
        "<title>How long each crawler takes on each site</title>",
        f"<style>{STYLE}</style>",
    ]
    return "\n".join([*head, *parts, f'<text class="note" x="{MARGIN}" y="{top}">{note}</text>', "</svg>\n"])


def _panel(title: str, timed: dict[str, Figures]) -> Iterator[str]:
    yield f'<text class="title" y="16">{escape(title)}</text>'
    scale = (PANEL_WIDTH - NAME_WIDTH - LABEL_WIDTH) / max(figures.seconds for figures in timed.values())
    for row, name in enumerate(sorted(timed, key=lambda name: (timed[name].stopped, timed[name].seconds))):
        figures, middle = timed[name], HEADING + row * ROW + ROW // 2
        length, label = max(1, figures.seconds * scale), tables.seconds_text(figures)
        if name != "crawlkit" and (times := tables.ratio_text(figures, timed.get("crawlkit"))):
            label += f" · {times.removeprefix('over ')}"
        yield (
            f'<g class="{name}{" stopped" * figures.stopped}">'
            f'<text class="name" x="{NAME_WIDTH - 8}" y="{middle + 4}">{TITLES[name]}</text>'
            f'<rect x="{NAME_WIDTH}" y="{middle - BAR // 2}" width="{length:.1f}" height="{BAR}" rx="1.5"/>'
            f'<text x="{NAME_WIDTH + length + 6:.1f}" y="{middle + 4}">{label}</text></g>'
        )
    yield f'<line x1="{NAME_WIDTH}" x2="{NAME_WIDTH}" y1="{HEADING}" y2="{HEADING + ROW * len(timed)}"/>'


def _sites(stored: Record) -> list[tuple[str, Record]]:
    return sorted(stored["sites"].items(), key=lambda item: sites.NAMES.index(item[0].partition("-")[0]))


def main() -> list[str]:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--results", type=Path, default=RESULTS, help="default: benchmarks/results.json")
    chart = PROJECT / "docs" / "performance.svg"
    parser.add_argument("--svg", type=Path, default=chart, help="default: docs/performance.svg")
    arguments = parser.parse_args()
    if not arguments.results.is_file():
        raise BenchmarkError(f"there is no {arguments.results}; run compare.py first")
    stored = results.load(arguments.results)
    print("\n\n".join(markdown(stored)))
    if stored["sites"]:
        try:
            arguments.svg.write_text(svg(stored), encoding="utf-8")
        except OSError as error:
            raise BenchmarkError(f"cannot write {arguments.svg}: {error.strerror}") from None
    return []


if __name__ == "__main__":
    exit_with(main)
