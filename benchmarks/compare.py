"""Time crawlkit beside other crawlers and lychee, and check in the server's log what each fetched.

python benchmarks/compare.py
python benchmarks/compare.py --tools crawlkit,scrapy --sites generated,python
python benchmarks/compare.py --quick --older ../last-release
"""

import argparse
import json
from pathlib import Path
from urllib.parse import quote

from harness import BenchmarkError, checks, results, sites, tables
from harness.cache import Cache
from harness.command import exit_with, make_parser, names_among, positive, results_path, say
from harness.isolation import isolate
from harness.results import Record
from harness.runs import Run, fresh_folder, run_against
from harness.servers import ORIGIN, Server, Traffic
from harness.sites import Site
from harness.tools import TITLES, URLS_FILE, Tool, crawlkit, prepare_tool

_FOR_FOLDERS = ("crawlkit", "older", "lychee")
_QUICK = {"tools": ["crawlkit", "older", "lychee", "scrapy"], "runs": 2, "once_over": 20, "limit": 200}


class Contest:
    """The runs on one site. A tool's runs replace those that the results file had for it."""

    def __init__(self, site: Site, server: Server, arguments: argparse.Namespace) -> None:
        self.site, self.server, self.arguments = site, server, arguments
        self.entries: dict[str, Record] = {}
        self.reference: Traffic | None = None
        # Kept so that a later run of one side alone is still checked against the other.
        self.spider_pages = Path(arguments.cache, "fetched", f"{site.key}.json")

    def hold(self, tools: list[Tool]) -> list[str]:
        """Run the tools in turn, round after round. Returns the checks that failed."""
        if tools[0].name != "crawlkit":
            self._take_reference()
        for number in range(1, self.arguments.runs + 1):
            for tool in filter(self._runs_again, tools):
                run, problems = self._run(tool)
                say(f"  {number} {tool.name:10} {run}")
                self._save(tool, run, problems)
                if self.reference is None:
                    return [f"{self.site.key}: crawlkit did not finish, so there is nothing to compare with"]
        return [
            f"{self.site.key}, {name}: {problem}"
            for name, entry in self.entries.items()
            for problem in entry["problems"]
        ]

    def _take_reference(self) -> None:
        with fresh_folder() as folder:
            run = run_against(self.server, crawlkit(self.site.start, folder), folder, self.arguments.limit)
        say(f"  - {'crawlkit':10} {run}  (only for its list of pages)")
        if not run.finished:
            raise BenchmarkError("crawlkit did not finish, so there is nothing to compare with")
        self.reference = run.traffic

    def _runs_again(self, tool: Tool) -> bool:
        if tool.name not in self.entries or tool.name == "crawlkit":
            return True
        first = self.entries[tool.name]["runs"][0]
        return not (first["stopped"] or first["failure"] or first["seconds"] > self.arguments.once_over)

    def _run(self, tool: Tool) -> tuple[Run, list[str]]:
        with fresh_folder() as folder:
            if tool.name == "floor" and self.reference:
                urls = (ORIGIN + quote(path, safe="/?=&") for _, path, _ in self.reference.requests)
                (folder / URLS_FILE).write_text("\n".join(urls))
            run = run_against(self.server, tool.command(self.site.start, folder), folder, self.arguments.limit)
            problems = [run.usage.failure] if run.usage.failure else []
            if tool.name == "crawlkit" and run.finished:
                self.reference = self.reference or run.traffic
                problems += self._check_crawlkit(folder / "out", run.traffic)
            elif tool.name == "older" and run.finished:
                problems += checks.missing_outputs(folder / "out")
            elif tool.name == "lychee" and run.finished:
                problems += checks.lychee_checked_nothing(folder / "output.txt")
            elif tool.name == "scrapy" and run.finished:
                self.spider_pages.parent.mkdir(parents=True, exist_ok=True)
                self.spider_pages.write_text(json.dumps(sorted(run.traffic.pages())))
        if self.reference and run.finished:
            pages, wanted = run.traffic.pages(), self.reference.pages()
            if tool.name in ("crawlkit", "older", "scrapy", "floor"):
                problems += checks.each_once("its pages against crawlkit's", pages, wanted)
            elif len(pages & wanted) < len(wanted) / 2:
                problems.append("it fetched under half of the pages, so its time says nothing")
        return run, problems

    def _check_crawlkit(self, out: Path, traffic: Traffic) -> list[str]:
        problems = checks.missing_outputs(out)
        if self.site.truth and not problems:
            problems += checks.against_truth(out, self.site.truth)
        if self.spider_pages.exists() and "scrapy" not in self.arguments.tools:
            earlier = set(json.loads(self.spider_pages.read_text()))
            problems += checks.each_once("its pages against the plain spider's last run", traffic.pages(), earlier)
        return problems

    def _save(self, tool: Tool, run: Run, problems: list[str]) -> None:
        blank: Record = {"version": tool.version, **results.stamp(), "runs": [], "differences": {}, "problems": []}
        entry = self.entries.setdefault(tool.name, blank)
        entry["runs"].append(run.record())
        entry["problems"] = list(dict.fromkeys(entry["problems"] + problems))
        if self.reference and run.finished:
            entry["differences"] |= checks.differences(run.traffic, self.reference)
        with results.updating(results_path(self.arguments)) as stored:
            site = stored["sites"].setdefault(self.site.key, {"tools": {}})
            site.update(title=self.site.title, latency=self.site.latency)
            site["tools"][tool.name] = entry


def parse_arguments() -> argparse.Namespace:
    parser = make_parser(__doc__, limit=300)
    add = parser.add_argument
    add("--sites", type=names_among(sites.NAMES), default=sites.NAMES, help=f"any of {','.join(sites.NAMES)}")
    add("--tools", type=names_among(TITLES), default=TITLES, help=f"any of {','.join(TITLES)}")
    add("--runs", type=positive, default=3, help="the median of this many counts (default: 3)")
    add("--once-over", type=positive, default=30, help="a peer that takes more seconds runs once (default: 30)")
    add("--older", type=lambda text: Path(text).resolve(), help="a checkout of crawlkit, to run as the tool `older`")
    add("--quick", action="store_true", help="two runs beside lychee, the plain spider and --older, in 8 minutes")
    if parser.parse_args().quick:
        parser.set_defaults(**_QUICK)
    return parser.parse_args()


def runs_on(tool: str, site: Site, arguments: argparse.Namespace) -> bool:
    if site.is_folder:
        return tool in _FOR_FOLDERS and not (arguments.quick and tool == "older")
    if site.latency and arguments.quick:
        return tool == "crawlkit"
    # wget makes one request at a time, so with latency it only runs when it is named.
    return tool != "lychee" and not (tool == "wget" and site.latency and arguments.tools is TITLES)


def main() -> list[str]:
    arguments = parse_arguments()
    path, cache = results_path(arguments), Cache(arguments.cache, arguments.shared_tools)
    results.load(path)
    is_named = arguments.tools is not TITLES and arguments.tools is not _QUICK["tools"]
    names = [name for name in TITLES if name in arguments.tools and (name != "older" or arguments.older or is_named)]
    tools = [prepare_tool(name, cache, arguments.older) for name in names]
    chosen = [sites.prepare_site(name, cache, arguments.pages) for name in arguments.sites]
    if arguments.prepare:
        return []
    isolate()

    problems = []
    for site in chosen:
        if not (entrants := [tool for tool in tools if runs_on(tool.name, site, arguments)]):
            continue
        say(f"\n{site.title}")
        with site.served(cache) as server:
            problems += Contest(site, server, arguments).hold(entrants)
        stored = results.load(path)["sites"][site.key]
        say("\n".join(["", tables.site_table(site.key, stored), "", *tables.site_notes(stored)]))
    say(f"\nSaved in {path}")
    return problems


if __name__ == "__main__":
    exit_with(main)
