"""How a shared crawl scales: pages a second, and what each page costs the lead and Redis.

    python benchmarks/workers.py [--quick] [--only check_html|render|lead] [--profile FILE]

It needs redis-server on the path, and Chromium for `render`. The lead's cost is measured on make_site.py's site, and
is left out without that script. It exits with 1 if a target is missed.
"""

import argparse
import asyncio
import json
import os
import random
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Thread

import redis

CRAWL = [sys.executable, "-m", "crawlkit", "crawl"]
ENVIRONMENT = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
MAKE_SITE = Path(__file__).parents[2] / "shared" / "tools" / "make_site.py"
SPEED_UP = 1.6  # of two workers over one
LEAD_MS = 0.7  # for a page that a worker read
SECONDS_TO_JOIN = 1.5  # robots.txt takes this long, so that every worker is ready before the clock starts
COLUMNS = (
    "Processes",
    "Pages/s",
    "Whole run, s",
    "Lead's share",
    "Lead CPU, ms/page",
    "Redis CPU, ms/page",
    "Redis peak, MB",
)


class Site:
    """Serves pages from memory, at little cost to the cores that the crawl needs."""

    def __init__(self, pages):
        head = b"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\nContent-Length: %d\r\n\r\n"
        self.replies = {path.encode(): head % len(body) + body for path, body in pages.items()}
        self.pages = sum(b"<script>" in body for body in pages.values()) or len(pages)  # those that are counted
        self.watch(lambda: None)
        loop = asyncio.new_event_loop()
        server = loop.run_until_complete(asyncio.start_server(self.serve, "127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
        Thread(target=loop.run_forever, daemon=True).start()

    def watch(self, mark):
        """`mark` is called when a crawl asks for its first page, and for its last."""
        self.mark, self.requests, self.unasked = mark, 0, set(self.replies)

    async def serve(self, reader, writer):
        try:
            while path := (await reader.readuntil(b"\r\n\r\n")).split()[1]:
                if path == b"/robots.txt":
                    await asyncio.sleep(SECONDS_TO_JOIN)
                elif len(self.unasked) == len(self.replies) or self.unasked == {path}:
                    self.mark()
                self.requests += 1
                self.unasked.discard(path)
                writer.write(self.replies.get(path, b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n"))
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()


def costly_pages(count):
    """Long tables of about 50 kB, with 30 links each."""
    rng = random.Random(1)
    rows = "".join(
        f'<tr class="row"><td><b>{n}</b></td><td><span class="name">Item {n}</span></td><td>{n / 7:.4f}</td></tr>\n'
        for n in range(500)
    )
    pages = {}
    for page in range(count):
        targets = [*range(10 * page + 1, min(10 * page + 11, count)), *rng.choices(range(1, count), k=20)]
        menu = "".join(f'<a href="/p{target}">Page {target}</a>\n' for target in targets)
        html = f"<!doctype html><title>Page {page}</title>{menu}<table>{rows}</table>"
        pages[f"/p{page}" if page else "/"] = html.encode()
    return pages


def scripted_pages(count):
    """Each has a script that adds a list, and a link to a file whose request shows that the page was rendered."""
    script = """<!doctype html><title>Page %d</title><body><script>
        document.body.innerHTML = Array.from({length: 200}, (_, n) => `<p>Item ${n}`).join("")
            + %s.map(path => `<a href="${path}">${path}</a>`).join(" ")</script>"""
    pages = {f"/p{page}": script % (page, json.dumps(["/", f"/p{page}/done"])) for page in range(count)}
    home = "".join(f'<a href="{path}">{path}</a>' for path in pages)
    files = {f"{path}/done": "Done" for path in pages}
    return {path: html.encode() for path, html in (pages | files | {"/": home}).items()}


def made_pages(script, count, folder):
    subprocess.run([sys.executable, script, folder, "--pages", str(count)], check=True, stdout=subprocess.DEVNULL)
    root = folder / "root"
    pages = {f"/{path.relative_to(root)}": path.read_bytes() for path in root.rglob("*.html")}
    pages["/"] = pages.pop("/index.html")
    return pages


@contextmanager
def running(command, **more):
    with subprocess.Popen(command, env=ENVIRONMENT, text=True, **more) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def redis_server(folder):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", "", "--dir", folder]
    with running(command, stdout=subprocess.PIPE) as server:
        if not any("Ready to accept" in line for line in server.stdout):
            sys.exit("redis-server did not start")
        yield f"redis://127.0.0.1:{port}"


def redis_cpu(client):
    used = client.info("cpu")
    return used["used_cpu_sys"] + used["used_cpu_user"]


def own_cpu(pid):
    """Seconds so far, of all the process's threads and none of its children."""
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def on_core(number, pinned):
    return ["taskset", "--cpu-list", str(sorted(os.sched_getaffinity(0))[number])] if pinned else []


def measure(site, flags, processes, folder, pinned=False, crawl=CRAWL):
    """One crawl, plain if `processes` is 0. Workers join by themselves, so that the lead's CPU time is its own."""
    out, workers, figures, marks = folder / "out", [], {}, []
    with ExitStack() as stack:
        if processes:
            url = stack.enter_context(redis_server(folder))
            client, sharing = redis.Redis.from_url(url), ["--redis-url", url, "--crawl-id", "benchmark"]
            flags = [*flags, *sharing]
            for number in range(1, processes):
                command = [*on_core(number, pinned), *CRAWL, *sharing]
                workers.append(stack.enter_context(running(command, stderr=subprocess.PIPE)))
                workers[-1].stderr.readline()  # it is waiting for a lead
            cpu_before = redis_cpu(client)
        began = time.monotonic()
        site.watch(lambda: marks.append((time.monotonic(), own_cpu(lead.pid))))
        lead = stack.enter_context(running([*on_core(0, pinned), *crawl, site.url, "--out", out, "--quiet", *flags]))
        _, status, usage = os.wait4(lead.pid, 0)
        if status:
            sys.exit(f"the crawl failed with exit code {os.waitstatus_to_exitcode(status)}")
        figures["seconds"], pages = time.monotonic() - began - SECONDS_TO_JOIN, site.pages
        jobs = "rendered" if "--render" in flags else "fetched"
        last_lines = [worker.communicate()[1].splitlines()[-1] for worker in workers]
        by_others = sum(int(count) for line in last_lines for count in re.findall(rf"{jobs}=(\d+)", line))
        if processes:
            figures["redis_ms"] = 1000 * (redis_cpu(client) - cpu_before) / pages
            figures["redis_mb"] = client.info("memory")["used_memory_peak"] / 1e6
    if len(marks) < 2:
        sys.exit("the crawl did not reach every page")
    (first, first_cpu), (last, last_cpu) = marks
    return json.loads((out / "graph.json").read_bytes()), figures | {
        "rate": pages / (last - first),
        "share": 1 - by_others / (pages if jobs == "rendered" else site.requests),
        "lead_ms": 1000 * (last_cpu - first_cpu) / pages,
        "whole_ms": 1000 * (usage.ru_utime + usage.ru_stime) / pages,
    }


def table(title, pages, flags, folder, counts, pinned=False):
    """Returns the figures for each number of processes."""
    site, runs, graphs = Site(pages), {}, []
    print(f"\n{title}: {site.pages:,} pages, {' '.join(flags)}\n\n| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    for processes in counts:
        graph, run = measure(site, flags, processes, folder, pinned)
        runs[processes], graphs = run, graphs or [graph]
        if graph != graphs[0]:
            sys.exit(f"the graph of {processes} workers differs from the first crawl's")
        cells = (
            f"workers={processes}" if processes else "plain",
            f"{run['rate']:.1f}",
            f"{run['seconds']:.1f}",
            f"{run['share']:.0%}",
            f"{run['lead_ms']:.2f}",
            *((f"{run['redis_ms']:.3f}", f"{run['redis_mb']:.1f}") if processes else ("", "")),
        )
        print(f"| {' | '.join(cells)} |", flush=True)
    return runs


def speeds_up(runs):
    ratio = runs[2]["rate"] / runs[1]["rate"]
    print(f"\nTwo workers: {ratio:.2f} times one (target {SPEED_UP}): {'met' if ratio >= SPEED_UP else 'MISSED'}")
    return ratio >= SPEED_UP


def lead_is_cheap(runs):
    """The lead reads a share of the pages itself. Those are taken to cost what they do when it is alone."""
    alone, shared = runs[1], runs[2]
    cost = (shared["lead_ms"] - shared["share"] * alone["lead_ms"]) / (1 - shared["share"])
    verdict = "met" if cost < LEAD_MS else "MISSED"
    print(f"\nThe lead's CPU for a page that a worker read: {cost:.2f} ms (target {LEAD_MS}): {verdict}")
    print(f"Starting up, the checks and the outputs add {shared['whole_ms'] - shared['lead_ms']:.2f} ms a page.")
    return cost < LEAD_MS


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--quick", action="store_true", help="fewer pages, and only one and two workers")
    parser.add_argument("--only", choices=("check_html", "render", "lead"))
    parser.add_argument("--profile", type=Path, help="write a cProfile of a lead that has one worker, and stop")
    parser.add_argument("--make-site", type=Path, default=MAKE_SITE, help="the path of make_site.py")
    args = parser.parse_args()
    counts, scale, met = ((1, 2), 1, []) if args.quick else ((0, 1, 2, 4), 2, [])
    print(f"{os.cpu_count()} cores. Pages/s and the lead's CPU count from the request for the first page to the last.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if args.only in (None, "lead") and args.make_site.exists():
            pages, flags = made_pages(args.make_site, 5000 * scale, folder / "site"), ["--concurrency", "64"]
            if args.profile:
                profiled = [sys.executable, "-m", "cProfile", "-o", args.profile, *CRAWL[1:]]
                measure(Site(pages), flags, 2, folder, crawl=profiled)
                return 0
            met.append(lead_is_cheap(table("make_site.py's site", pages, flags, folder, counts)))
        flags = ["--concurrency", "16", "--no-detect-traps"]
        if args.only in (None, "check_html"):
            pages = costly_pages(400 * scale)
            met.append(speeds_up(table("Pages of 50 kB", pages, [*flags, "--check-html"], folder, counts)))
        if args.only in (None, "render"):
            pages, flags = scripted_pages(48 * scale), [*flags, "--render"]
            met.append(speeds_up(table("Scripted pages", pages, flags, folder, counts[:3])))
            # One worker's Chromium uses every core, so only this shows what a second machine would add.
            speeds_up(table("Scripted pages, each worker held to one core", pages, flags, folder, (1, 2), pinned=True))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
