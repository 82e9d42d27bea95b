"""How long a report.html takes to open in Chromium, and to answer once it is open.

python benchmarks/report_open.py crawls/example.com/report.html
"""

import argparse
import shutil
import statistics
import time
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

# Resolves once the frame that follows the present state of the page has been drawn.
DRAWN = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def steps(page: Page, report: Path) -> dict[str, tuple[Callable[[], object], str]]:
    """Name -> what a reader does, and the element that shows it is done."""
    return {
        "open": (lambda: page.goto(report.as_uri()), ".tiles"),
        "table": (lambda: page.click("#tabs a[href='#/urls']"), ".grid-row"),
        "sort": (lambda: page.click(".c-ms button"), ".c-ms[aria-sort]"),
        "search": (lambda: page.fill(".search", "http"), ".grid-row"),
        "one URL": (lambda: page.click("#row-0"), ".facts"),
        "structure": (lambda: page.click("#tabs a[href='#/structure']"), ".sunburst"),
        "findings": (lambda: page.click("#tabs a[href='#/findings']"), ".segments"),
        "by page": (lambda: page.click("button[value=page]"), "button[value=page][aria-pressed=true]"),
        "narrow": (lambda: page.fill(".search", "/1"), ".tally"),
    }


def visit(page: Page, report: Path) -> dict[str, float]:
    seconds = {}
    for name, (act, sign) in steps(page, report).items():
        start = time.perf_counter()
        act()
        page.wait_for_selector(sign)
        page.evaluate(DRAWN)
        seconds[name] = time.perf_counter() - start
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("report", type=Path, help="a report.html, or the folder that holds it")
    parser.add_argument("--runs", type=int, default=5, help="each is in a new browser (default: 5)")
    arguments = parser.parse_args()
    report = (arguments.report / "report.html" if arguments.report.is_dir() else arguments.report).resolve()
    program = shutil.which("chromium")
    if not report.is_file():
        parser.error(f"{report} does not exist")
    if not program:
        parser.error("chromium is not installed")
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")

    runs = []
    with sync_playwright() as playwright:
        for _ in range(arguments.runs):
            with playwright.chromium.launch(executable_path=program) as browser:
                page = browser.new_page()
                runs.append(visit(page, report))
                urls = page.inner_text("#tabs a[href='#/urls'] .badge")
    print(f"{urls} URLs, {report.stat().st_size / 1e6:.1f} MB, {arguments.runs} runs")
    for name in runs[0]:
        seconds = [run[name] for run in runs]
        print(f"{name:10} median {statistics.median(seconds):5.2f} s   slowest {max(seconds):5.2f} s")


if __name__ == "__main__":
    main()
