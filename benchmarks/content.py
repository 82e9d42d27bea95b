"""The text of the Python and PostgreSQL docs by `content` and by trafilatura, and the memory that `content` takes.

pip install trafilatura
python benchmarks/content.py quality
python benchmarks/content.py memory

`quality` gives both the same bytes, in one process, and times them by CPU. crawlkit's time covers parsing, storing,
finding the template and reading the texts back. A code block is kept if a fence holds its text, spaces aside.
`memory` crawls generated folders twice, with and without `content`, so that the second crawl also finds the changes.
"""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import turbohtml
from harness.command import exit_with, positive, say

from crawlkit.content import blocks, extraction, texts
from crawlkit.store.batch import Batch
from crawlkit.store.opening import create_database

ORIGIN = "https://docs.test/"
# Name -> the folder, and what only its menus say.
MANUALS = {
    "Python": (
        "/usr/share/doc/python3.11/html",
        re.compile(r"Previous topic|Next topic|Show Source|Report a Bug|Please donate|\[modules\]|\[previous\]"),
    ),
    "PostgreSQL": ("/usr/share/doc/postgresql-doc-15/html", re.compile(r"(?m)(?:\[|\| |^)(?:Prev|Home)(?:\]|\s*\||$)")),
}
LEAST_CODE, MOST_MENUS, LEAST_SPEED = 0.99, 0.05, 10
MOST_GROWTH_MB = 25  # beyond that of a crawl without `content`
_FENCED = re.compile(r"(?ms)^[ >]*(?:[-*] |\d+\. )*(`{3,})[^`\n]*\n(.*?)^[ >]*\1$")


def by_crawlkit(pages: dict[str, bytes]) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder, create_database(Path(folder, "crawl.db"), {}) as database:
        batch = Batch(database)
        for url_id, (url, body) in enumerate(pages.items(), 1):
            batch.add("INSERT INTO url (id, url) VALUES (?, ?)", url_id, url)
            batch.add(
                """INSERT INTO answer (url_id, status, internal, seconds, tries, lane, size, is_html, noindex,
                   other_schemes, header_digest) VALUES (?, 200, 1, 0, 1, 1, 0, 1, 0, 0, 0)""",
                url_id,
            )
            texts.store_text(batch, url_id, blocks.encode(extraction.blocks_of(turbohtml.parse(body), url)))
        batch.commit()
        texts.store_template(database)
        urls = list(pages)
        return {urls[url_id - 1]: markdown for url_id, markdown in texts.own_texts(database)}


def by_trafilatura(pages: dict[str, bytes]) -> dict[str, str]:
    import trafilatura

    options = {"output_format": "markdown", "include_links": True, "include_tables": True, "include_formatting": True}
    return {url: trafilatura.extract(body, url=url, **options) or "" for url, body in pages.items()}


def squeezed(code: str) -> str:
    return "".join(code.replace(">", "").split())  # a quote puts that sign before each line


def measure(tool: Callable[[dict[str, bytes]], dict[str, str]], pages: dict[str, bytes], menu: re.Pattern[str]):
    """Return the share of code blocks that are kept, the share of pages with a menu, and the CPU time."""
    tool(dict([next(iter(pages.items()))]))  # its imports are not timed
    started = time.process_time()
    found = tool(pages)
    seconds = time.process_time() - started
    kept = total = 0
    for url, body in pages.items():
        fenced = "\0".join(squeezed(match[2]) for match in _FENCED.finditer(found[url]))
        codes = [squeezed(pre.text) for pre in turbohtml.parse(body).select("pre")]
        total += len(codes)
        kept += sum(code in fenced for code in codes)
    menus = sum(bool(menu.search(markdown)) for markdown in found.values())
    name = tool.__name__.removeprefix("by_")
    say(f"  {name:12} code {kept:,} of {total:,}   menus on {menus:,} of {len(pages):,}   CPU {seconds:.2f} s")
    return kept / total, menus / len(pages), seconds


def quality(arguments: argparse.Namespace) -> list[str]:
    problems = []
    for name, (folder, menu) in MANUALS.items():
        files = sorted(Path(folder).rglob("*.html"))[:: arguments.every]
        pages = {ORIGIN + file.relative_to(folder).as_posix(): file.read_bytes() for file in files}
        say(name)
        code, menus, seconds = measure(by_crawlkit, pages, menu)
        speed = measure(by_trafilatura, pages, menu)[2] / seconds
        say(f"  crawlkit is {speed:.1f} times as fast")
        if code < LEAST_CODE or menus > MOST_MENUS or speed < LEAST_SPEED:
            problems.append(f"{name}: {code:.1%} of the code, menus on {menus:.1%}, {speed:.1f} times the speed")
    return problems


def write_site(folder: Path, size: int, edition: int) -> None:
    """Write a tree of pages with 20 paragraphs each. An edition has its own footer, and edits every tenth page."""
    words = [f"{random.Random(number).getrandbits(28):x}" for number in range(5000)]
    for number in range(size):
        choose = random.Random(number).choices
        text = "".join(f"<p>{' '.join(choose(words, k=25))}" for _ in range(20))
        text += f"<p>Page {number} in edition {edition}" if number % 10 == 0 else ""
        links = "".join(f'<a href="/{n % 100}/{n}.html">{n}</a> ' for n in range(number * 10 + 1, size)[:10])
        path = folder / (f"{number % 100}/{number}.html" if number else "index.html")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'<title>{number}</title><a href="/">Home</a>{text}<p>{links}<div>Edition {edition}</div>')


def peak_mb(site: Path, out: Path, *flags: str) -> float:
    """Crawl in one process, and return its peak of memory."""
    command = [sys.executable, "-m", "crawlkit", "crawl", "--folder", site, "--out", out, "--workers", "1", "--quiet"]
    _, status, usage = os.wait4(subprocess.Popen([*command, *flags]).pid, 0)
    if status:
        sys.exit(f"the crawl of {site} failed")
    return usage.ru_maxrss / 1024


def memory(arguments: argparse.Namespace) -> list[str]:
    extra = []
    for size in arguments.pages:
        with tempfile.TemporaryDirectory() as name:
            site, plain, content = (Path(name, each) for each in ("site", "plain", "content"))
            write_site(site, size, 1)
            without = peak_mb(site, plain)
            first = peak_mb(site, content, "--content")
            write_site(site, size, 2)
            second = peak_mb(site, content, "--content")
            changes = len((content / "changes.jsonl").read_bytes().splitlines())
        say(f"{size:7,} pages  {without:.0f} MB  with content {first:.0f} MB  with {changes:,} changes {second:.0f} MB")
        if changes != len(range(0, size, 10)):
            return [f"{size:,} pages: {changes:,} changes were found, not a tenth"]
        extra.append(max(first, second) - without)
    growth = extra[-1] - extra[0]
    return [f"content took {growth:.0f} MB more on the largest site"] if growth > MOST_GROWTH_MB else []


def main() -> list[str]:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=("quality", "memory"))
    parser.add_argument("--every", type=positive, default=1, metavar="N", help="for quality: take every Nth page")
    parser.add_argument("--pages", type=positive, nargs="+", default=(5_000, 50_000), help="for memory: the sizes")
    arguments = parser.parse_args()
    return quality(arguments) if arguments.part == "quality" else memory(arguments)


if __name__ == "__main__":
    exit_with(main)
