"""Measure crawlkit on large sites, at start-up and on a recrawl, each figure beside its target.

python benchmarks/scale.py
python benchmarks/scale.py startup recrawl
"""

import argparse
import json
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from harness import PROJECT, BenchmarkError, checks, results, shop, tables
from harness.cache import Cache
from harness.command import exit_with, make_parser, positive, results_path, say
from harness.isolation import isolate
from harness.measure import Command, measure
from harness.results import Record
from harness.runs import Run, fresh_folder, run_against
from harness.servers import ORIGIN, Server, serve, serve_with
from harness.sites import prepare_site
from harness.tools import SCRIPTS, crawlkit, plain_spider

SHOP_PAGES = 100_000
AUDIT_PAGES = 100_000
AUDIT_MEMORY_MB = 500
MEMORY_MB = 400
DISK_MB = 1000
MOST_PROBES = 2  # pages that all show one text may be a maintenance page, so a good page and one of them are probed
TREE_MEMORY_MB = {4: 250, 5: 250, 6: 300}  # by the number of levels
CHECK_IMPORTS = "import markdown_it, turbohtml, ada_url, sqlite3, argparse"


class UnfinishedError(Exception):
    """A run failed or met the time limit, so its scenario has no figures."""


@dataclass
class Trial:
    """One scenario: what it is given, and what it finds."""

    arguments: argparse.Namespace
    cache: Cache
    title: str = ""
    rows: list[Record] = field(default_factory=list)
    runs: dict[str, list[Record]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    def run(self, name: str, server: Server, command: Command, folder: Path, quiet: bool = False) -> Run:
        run = run_against(server, command, folder, self.arguments.limit)
        if not (quiet and run.finished):
            say(f"  {name:12} {run}")
        self.runs.setdefault(name, []).append(run.record())
        if not run.finished:
            stopped = f"stopped at {self.arguments.limit} s, after {run.traffic.requests.total():,} requests"
            raise UnfinishedError(f"{name}: {run.usage.failure or stopped}")
        return run

    def report(self, what: str, figure: str, target: str = "", met: bool | None = None) -> None:
        self.rows.append({"what": what, "figure": figure, "target": target, "met": met})

    def report_size(self, what: str, megabytes: float, limit: int) -> None:
        self.report(what, f"{megabytes:,.0f} MB", f"under {limit:,} MB", megabytes < limit)


def tree(trial: Trial, levels: int) -> None:
    """Crawl a ten-way tree, and compare the time with that of the next smaller one if the results have it."""
    pages, depth = trial.arguments.pages, levels
    options = {}
    if pages:  # the top of the tree, with a sitemap that still needs parts
        depth = max(1, min(levels, int(math.log10(pages)) + levels - 6))
        options = {"max_depth": depth, "sitemap_max_urls": 10**depth // 2}
    paths = {f"/tree{levels}/{number}" for level in range(depth + 1) for number in range(10**level, 2 * 10**level)}
    trial.title = f"A tree of {len(paths):,} URLs"
    with fresh_folder() as folder, fresh_folder() as empty, serve_with(empty, _tree_of(levels)) as server:
        run = trial.run("crawlkit", server, crawlkit(f"{ORIGIN}/tree{levels}/1", folder, **options), folder)
        _check_large_crawl(trial, run, folder / "out", paths)
    usage, per_url = run.usage, run.usage.seconds / len(paths)
    trial.report("Time, reports included", f"{usage.seconds:,.1f} s")
    trial.report("Time per URL", f"{per_url * 1e6:,.0f} µs")
    smaller = results.load(results_path(trial.arguments))["scale"].get(_key(f"tree{levels - 1}", pages))
    if smaller and smaller["rows"]:
        before = smaller["runs"]["crawlkit"][0]
        growth = per_url / (before["seconds"] / before["pages"])
        trial.report("Time per URL ÷ that at a tenth of the size", f"{growth:.2f}×", "at most 1×", growth <= 1)
    trial.report_size("Peak memory", usage.memory_mb, TREE_MEMORY_MB[levels])
    trial.report("Disk, at its peak and at the end", f"{usage.peak_disk_mb:,.0f} MB, {usage.final_disk_mb:,.0f} MB")


def _tree_of(levels: int) -> str:
    """Directives for a tree like those of serve.sh, which has none of four levels."""
    leaf = '<!doctype html><meta charset="utf-8"><title>$page</title><a href="1">top</a>'
    branch = leaf + "".join(f'<a href="${{page}}{digit}">{digit}</a>' for digit in range(10))
    pages = {f"{{{levels}}}": leaf, f"{{0,{levels - 1}}}": branch}
    return " ".join(
        f"""location ~ "^/tree{levels}/(?<page>1[0-9]{digits})$" {{ return 200 '{html}'; }}"""
        for digits, html in pages.items()
    )


def large_shop(trial: Trial) -> None:
    size = trial.arguments.pages or SHOP_PAGES
    trial.title = f"A shop, {size:,} pages of {shop.MENU_LINKS + shop.OWN_LINKS} links"
    site, root = prepare_site("generated", trial.cache, trial.arguments.pages), trial.cache.shop(size)
    with fresh_folder() as folder, site.served(trial.cache) as server:
        ordinary = trial.run("generated", server, crawlkit(f"{ORIGIN}/", folder), folder)
    with fresh_folder() as folder, serve_with(root, shop.DIRECTIVES) as server:
        run = trial.run("shop", server, crawlkit(f"{ORIGIN}/", folder, graph="false"), folder)
        paths = {f"/{file.relative_to(root)}".removesuffix("index.html") for file in root.rglob("*.html")}
        _check_large_crawl(trial, run, folder / "out", paths, without="graph.json")
    usage = run.usage
    speed, usual = size / usage.seconds, len(ordinary.traffic.pages()) / ordinary.usage.seconds
    trial.report("Time, with `graph=false`", f"{usage.seconds:,.1f} s")
    figure = f"{speed:,.0f} ÷ {usual:,.0f} = {speed / usual:.2f}×"
    trial.report(f"Pages a second ÷ those on {site.title}", figure, "at least 0.5×", speed / usual >= 0.5)
    trial.report_size("Peak memory", usage.memory_mb, MEMORY_MB)
    trial.report_size("Peak disk", usage.peak_disk_mb, DISK_MB)
    trial.report_size("Final disk", usage.final_disk_mb, DISK_MB)


def startup(trial: Trial) -> None:
    trial.title = "Start-up"
    crawlers: dict[str, Callable[[str, Path], Command]] = {"crawlkit": crawlkit, "scrapy": plain_spider}
    with fresh_folder() as root:
        (root / "index.html").write_text('<!doctype html><meta charset="utf-8"><title>One page</title><p>No links.')
        with serve(root, trial.cache.shared_tools) as server:
            for _ in range(trial.arguments.startup_runs):
                for name, command in crawlers.items():
                    with fresh_folder() as folder:
                        run = trial.run(name, server, command(f"{ORIGIN}/", folder), folder, quiet=True)
                    if run.traffic.pages() != {"/"}:
                        raise UnfinishedError(f"{name} did not fetch the page")
    ours, plain = (median(run["seconds"] for run in trial.runs[name]) for name in crawlers)
    figure = f"{ours:.3f} s ÷ {plain:.3f} s = {ours / plain:.2f}×"
    trial.report("A one-page crawl ÷ the plain spider's", figure, "at most 1.2×", ours / plain <= 1.2)

    with fresh_folder() as folder:
        usage = measure(Command([SCRIPTS / "crawlkit", "--help"]), folder, trial.arguments.limit)
        traced = measure(Command([sys.executable, "-X", "importtime", SCRIPTS / "crawlkit", "--help"]), folder, 60)
        lines = (folder / "output.txt").read_text().splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines if line.startswith("import time:")}
    if failure := usage.failure or traced.failure:
        raise UnfinishedError(f"crawlkit --help: {failure}")
    figure = f"{usage.seconds:.2f} s, {'with' if 'scrapy' in imported else 'without'} Scrapy"
    trial.report("`crawlkit --help`", figure, "without Scrapy", "scrapy" not in imported)


def check_readme(trial: Trial) -> None:
    trial.title = "Checking one file"
    commands = {
        "check": Command([SCRIPTS / "crawlkit", "check", "README.md"], cwd=PROJECT),
        "imports": Command([sys.executable, "-c", CHECK_IMPORTS]),
    }
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(trial.arguments.startup_runs):
        for name, command in commands.items():
            with fresh_folder() as folder:
                usage = measure(command, folder, trial.arguments.limit)
            if usage.failure:
                raise UnfinishedError(f"{name}: {usage.failure}")
            seconds[name].append(usage.seconds)
    ours, imports = map(median, seconds.values())
    figure = f"{ours:.3f} s ÷ {imports:.3f} s = {ours / imports:.2f}×"
    trial.report("`crawlkit check README.md` ÷ importing its libraries", figure, "at most 4×", ours / imports <= 4)


def recrawl(trial: Trial) -> None:
    site = prepare_site("python", trial.cache, None)
    trial.title = f"{site.title} again, unchanged"
    runs, outputs = [], []
    with fresh_folder() as folder, serve_with(site.root) as server:
        for name, incremental in (("full", "false"), ("incremental", "true")):
            runs.append(trial.run(name, server, crawlkit(f"{ORIGIN}/", folder, incremental=incremental), folder))
            if missing := checks.missing_outputs(folder / "out"):
                raise UnfinishedError(missing[0])
            names = ("graph.json", "sitemap.xml", "findings.jsonl", "pages.jsonl")
            outputs.append({name: (folder / "out" / name).read_bytes() for name in names})
    trial.problems += [
        f"{name} differs from the full crawl's" for name in names if outputs[0][name] != outputs[1][name]
    ]
    full, again = runs
    trial.problems += checks.each_once("pages against the full crawl's", again.traffic.pages(), full.traffic.pages())
    share = again.traffic.sent_bytes / full.traffic.sent_bytes
    figure = f"{again.traffic.sent_bytes / 1e6:.2f} of {full.traffic.sent_bytes / 1e6:.1f} MB = {share:.2%}"
    trial.report("Bytes sent with `incremental=true`, headers included", figure, "under 5%", share < 0.05)
    trial.report("Time, and the full crawl's", f"{again.usage.seconds:.2f} s, {full.usage.seconds:.2f} s")


def audit(trial: Trial) -> None:
    size = trial.arguments.pages or AUDIT_PAGES
    trial.title = f"Every check, {size:,} generated pages"
    root = trial.cache.generated_site(size) / "root"
    with fresh_folder() as before, fresh_folder() as folder, serve(root, trial.cache.shared_tools) as server:
        plain = trial.run("plain", server, crawlkit(f"{ORIGIN}/", before), before).usage
        options = {"checks": "all", "baseline": before / "out", "sitemap_sources": "robots"}
        usage = trial.run("every check", server, crawlkit(f"{ORIGIN}/", folder, **options), folder).usage
        counts = json.loads((folder / "out" / "summary.json").read_bytes())["finding_counts"]
    # No generated page has a description or a viewport, and each has a text of its own.
    for kind, count in {"missing_description": size, "missing_viewport": size, "duplicate_content": 0}.items():
        if counts.get(kind, 0) != count:
            trial.problems.append(f"there are {counts.get(kind, 0):,} {kind} findings, not {count:,}")
    ratio = usage.seconds / plain.seconds
    figure = f"{usage.seconds:,.1f} s ÷ {plain.seconds:,.1f} s = {ratio:.2f}×"
    trial.report("Time ÷ that of a plain crawl", figure, "at most 2×", ratio <= 2)
    trial.report_size("Peak memory", usage.memory_mb, AUDIT_MEMORY_MB)


SCENARIOS: dict[str, Callable[[Trial], None]] = {
    "startup": startup,
    "check": check_readme,
    "recrawl": recrawl,
    "shop": large_shop,
    "audit": audit,
    "tree4": lambda trial: tree(trial, 4),
    "tree5": lambda trial: tree(trial, 5),
    "tree6": lambda trial: tree(trial, 6),
}


def _check_large_crawl(trial: Trial, run: Run, out: Path, paths: set[str], without: str = "") -> None:
    requested = [path for _, path, _ in run.traffic.requests.elements() if path != "/robots.txt"]
    repeats = len(requested) - len(set(requested))
    trial.report("Requests for a URL again", f"{repeats:,}", f"at most {MOST_PROBES}", repeats <= MOST_PROBES)
    if repeats > MOST_PROBES:
        trial.problems.append(f"the server's log: {repeats:,} requests for a URL again")
    trial.problems += checks.each_once("the server's log", set(requested), paths)
    if missing := checks.missing_outputs(out, but=without):
        trial.problems += missing
        return
    if (count := sum(json.loads((out / "summary.json").read_bytes())["urls_per_depth"].values())) != len(paths):
        trial.problems.append(f"summary.json counts {count:,} URLs, not {len(paths):,}")
    listed = (url.removeprefix(ORIGIN) for url in checks.sitemap_urls(out / "sitemap.xml"))
    trial.problems += checks.each_once("the sitemap", listed, paths)


def _key(name: str, pages: int | None) -> str:
    return f"{name}-{pages}" if pages else name


def main() -> list[str]:
    parser = make_parser(__doc__, limit=3600)
    parser.add_argument("scenarios", nargs="*", help=f"any of {' '.join(SCENARIOS)} (default: all)")
    parser.add_argument("--startup-runs", type=positive, default=15, help="of each crawler (default: 15)")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.scenarios if name not in SCENARIOS]:
        raise BenchmarkError(f"{unknown[0]!r} is not one of {', '.join(SCENARIOS)}")
    chosen = [name for name in SCENARIOS if name in (arguments.scenarios or SCENARIOS)]
    path, cache = results_path(arguments), Cache(arguments.cache, arguments.shared_tools)
    if "recrawl" in chosen:
        prepare_site("python", cache, None)
    if "shop" in chosen:
        prepare_site("generated", cache, arguments.pages)
        cache.shop(arguments.pages or SHOP_PAGES)
    if "audit" in chosen:
        cache.generated_site(arguments.pages or AUDIT_PAGES)
    if arguments.prepare:
        return []
    isolate()

    problems = []
    for name in chosen:
        say(f"\n{name}")
        trial, stamp = Trial(arguments, cache), results.stamp()
        try:
            SCENARIOS[name](trial)
        except UnfinishedError as error:
            trial.problems.append(str(error))
        entry = {"title": trial.title, **stamp, "rows": trial.rows, "problems": trial.problems, "runs": trial.runs}
        with results.updating(path) as stored:
            stored["scale"][_key(name, arguments.pages)] = entry
        say(f"\n{tables.scale_table({name: entry})}")
        problems += [f"{name}: {problem}" for problem in trial.problems]
    say(f"\nSaved in {path}")
    return problems


if __name__ == "__main__":
    exit_with(main)
