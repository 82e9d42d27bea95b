"""The CPU time to read and resolve one page's links as the page grows, and how soon Ctrl-C stops a crawl of it.

python benchmarks/large_page.py
"""

import argparse
import gc
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from crawlkit.parsing.reader import Reader, Received
from crawlkit.parsing.tags import TagSet

URL = "http://localhost/"
LINKS = (5_500, 55_000, 550_000)  # the last is just under the default `max_bytes`
SHAPES = {
    "table": ("<table>", '<tr><td><a href="/item/{0}.html">Item number {0}</a></td><td>some text here</td></tr>\n'),
    "one line": ("<ul>", "<li class=row><a rel=nofollow href='list?page={0}&amp;by=é'><img alt={0} hidden></a>"),
    "unclosed": ("<nav>", "<div class=row><span class=cell><a href=../item/{0}#top>Item number {0}</a>\n"),
}


def page(shape: str, links: int) -> bytes:
    start, row = SHAPES[shape]
    return (start + "".join(map(row.format, range(links)))).encode()


def cpu_seconds(body: bytes, links: int) -> str:
    """The kernel's share is mostly the first touch of memory, which is slow on some virtual machines."""
    started = os.times()
    reader = Reader(TagSet.parse(["all"]), frozenset({"anchors"}))
    resolved = reader.read(Received(URL, 200, {b"Content-Type": [b"text/html"]}, body)).links
    ended = os.times()
    if len(resolved) != links:
        sys.exit(f"{len(resolved):,} links were read, of {links:,}")
    return f"{ended.user - started.user:5.2f} s user {ended.system - started.system:5.2f} s system"


def seconds_to_stop(body: bytes, after: float) -> float:
    with tempfile.TemporaryDirectory() as folder:
        site = Path(folder, "site")
        site.mkdir()
        (site / "index.html").write_bytes(body)
        command = [sys.executable, "-m", "crawlkit", "crawl", "--folder", str(site), "--out", f"{folder}/out"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as crawl:
            time.sleep(after)
            crawl.send_signal(signal.SIGINT)
            sent = time.perf_counter()
            crawl.wait()
            return time.perf_counter() - sent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--interrupt-after", type=float, nargs="*", default=[2, 4, 6, 10, 20], metavar="SECONDS")
    arguments = parser.parse_args()
    gc.set_threshold(50_000, 20, 100)  # as the command does
    for shape in SHAPES:
        for links in LINKS:
            body = page(shape, links)
            print(f"{shape:9} {links:8,} links {len(body) / 1e6:5.1f} MB {cpu_seconds(body, links)}")
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10:,} MiB")
    for after in arguments.interrupt_after:
        print(f"Ctrl-C after {after} s: ended {seconds_to_stop(page('table', LINKS[-1]), after):.1f} s later")


if __name__ == "__main__":
    main()
