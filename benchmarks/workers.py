"""How a shared crawl scales: pages a second, and what each page costs the lead and Redis.

    python benchmarks/workers.py [--costly-pages 600] [--site-pages 5000]

It needs redis-server on the path. The second table needs make_site.py, and is left out without it.
"""

import argparse
import asyncio
import json
import os
import random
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
COLUMNS = (
    "Processes",
    "Pages/s",
    "Against plain",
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
        self.times = []
        loop = asyncio.new_event_loop()
        server = loop.run_until_complete(asyncio.start_server(self.serve, "127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
        Thread(target=loop.run_forever, daemon=True).start()

    async def serve(self, reader, writer):
        try:
            while path := (await reader.readuntil(b"\r\n\r\n")).split()[1]:
                self.times.append(time.monotonic())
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


def made_pages(script, count, folder):
    subprocess.run([sys.executable, script, folder, "--pages", str(count)], check=True, stdout=subprocess.DEVNULL)
    root = folder / "root"
    pages = {f"/{path.relative_to(root)}": path.read_bytes() for path in root.rglob("*.html")}
    return pages | {"/": pages["/index.html"]}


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


def measure(site, flags, processes, folder):
    """One crawl, plain if `processes` is 0. Workers join by themselves, so that the lead's CPU time is its own."""
    site.times.clear()
    out, workers, figures = folder / "out", [], {}
    with ExitStack() as stack:
        if processes:
            url = stack.enter_context(redis_server(folder))
            client, sharing = redis.Redis.from_url(url), ["--redis-url", url, "--crawl-id", "benchmark"]
            flags = [*flags, *sharing]
            workers = [
                stack.enter_context(running([*CRAWL, *sharing], stderr=subprocess.PIPE)) for _ in range(processes - 1)
            ]
            for worker in workers:
                worker.stderr.readline()  # it is waiting for a lead
            cpu_before = redis_cpu(client)
        began = time.monotonic()
        lead = stack.enter_context(running([*CRAWL, site.url, "--out", out, "--quiet", "--concurrency", "16", *flags]))
        _, status, usage = os.wait4(lead.pid, 0)
        figures["seconds"] = time.monotonic() - began
        if status:
            sys.exit(f"the crawl failed with exit code {os.waitstatus_to_exitcode(status)}")
        by_others = sum(int(worker.communicate()[1].rpartition("fetched=")[2]) for worker in workers)
        graph = json.loads((out / "graph.json").read_bytes())
        pages = graph["resource_count"]
        if processes:
            figures["redis_ms"] = 1000 * (redis_cpu(client) - cpu_before) / pages
            figures["redis_mb"] = client.info("memory")["used_memory_peak"] / 1e6
    return graph, figures | {
        "rate": pages / (site.times[-1] - site.times[0]),
        "share": 1 - by_others / len(site.times),
        "lead_ms": 1000 * (usage.ru_utime + usage.ru_stime) / pages,
    }


def table(title, pages, flags, folder):
    print(f"\n{title}: {len(pages):,} pages\n\n| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    site = Site(pages)
    for processes in (0, 1, 2, 4):
        graph, run = measure(site, flags, processes, folder)
        if not processes:
            plain_graph, plain_rate = graph, run["rate"]
        if graph != plain_graph:
            sys.exit(f"the graph of {processes} workers differs from a plain crawl's")
        cells = (
            f"workers={processes}" if processes else "plain",
            f"{run['rate']:.0f}",
            f"{run['rate'] / plain_rate:.2f}",
            f"{run['seconds']:.1f}",
            f"{run['share']:.0%}",
            f"{run['lead_ms']:.2f}",
            *((f"{run['redis_ms']:.3f}", f"{run['redis_mb']:.1f}") if processes else ("", "")),
        )
        print(f"| {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--costly-pages", type=int, default=600)
    parser.add_argument("--site-pages", type=int, default=5000)
    parser.add_argument("--make-site", type=Path, default=MAKE_SITE, help="the path of make_site.py")
    args = parser.parse_args()
    print(f"{os.cpu_count()} cores, concurrency=16. Pages/s is from the first request to the last.")
    print("The whole run and the lead's CPU time include starting up and writing the outputs.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        table("Costly pages (50 kB, with check_html)", costly_pages(args.costly_pages), ["--check-html"], folder)
        if args.make_site.exists():
            table("make_site.py's site", made_pages(args.make_site, args.site_pages, folder / "site"), [], folder)


if __name__ == "__main__":
    main()
