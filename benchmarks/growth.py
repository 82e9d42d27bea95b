"""Check files of one kind at two sizes, ten times apart, and compare the CPU time. No step should grow faster.

python benchmarks/growth.py
python benchmarks/growth.py anchors redirect_rules --size 1000
"""

import argparse
import contextlib
import io
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from crawlkit.cli import main as crawlkit

MOST_GROWTH = 15  # for ten times the input, with room for sorting and for noise
SITE = "https://site.test/"
CRAWL = ["crawl", "--folder", "site", "--url", SITE, "--checks", "all"]

Words = list[str]


def write(name: str, text: str) -> None:
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


def links(targets: list[str]) -> str:
    return "\n".join(f'<a href="{target}">{target}</a>' for target in targets)


def names(size: int) -> list[str]:
    return [f"page-{number * 7919 % 100_003}-about-things" for number in range(size)]


def anchors(size: int) -> Words:
    write("site/a.html", "\n".join(f'<h2 id="{name}">{name}</h2>' for name in names(size)))
    write("site/index.html", links([f"a.html#{name}x" for name in names(size)]))
    return CRAWL


def dead_links(size: int) -> Words:
    for name in names(size):
        write(f"site/{name}.html", links([f"{name}x.html"]))
    write("site/index.html", links([f"{name}.html" for name in names(size)]))
    return CRAWL


def unlinked_copies(size: int) -> Words:
    for name in [*names(size), "index"]:
        write(f"site/{name}.html", f"<title>Same</title><p>{'The same words on every page. ' * 20}" + links(["gone"]))
    return CRAWL


def redirect_rules(size: int) -> Words:
    write("site/_redirects", "\n".join(f"/{name} /index.html 301" for name in names(size)))
    write("site/index.html", links(names(size)))
    return CRAWL


def redirect_chain(size: int) -> Words:
    write("site/_redirects", "\n".join(f"/{number} /{number + 1} 301" for number in range(size)))
    write("site/index.html", links([str(number) for number in range(size)]))
    return CRAWL


def traps(size: int) -> Words:
    write("site/index.html", links([f"{name}/{'a/b/' * 30}" for name in names(size)]))
    return CRAWL


def sitemap_entries(size: int) -> Words:
    write("site/index.html", "Home")
    write("site/robots.txt", f"Sitemap: {SITE}list.txt")
    write("site/list.txt", "\n".join(SITE + name for name in names(size)))
    return [*CRAWL, "--sitemap-sources", "robots"]


def url_list(size: int) -> Words:
    write("site/index.html", "Home")
    write("list.csv", "\n".join(f"{SITE}{name},{SITE}" for name in names(size)))
    return [*CRAWL, "--urls-file", "list.csv"]


def baseline(size: int) -> Words:
    crawlkit([*dead_links(size), "--out", "before", "--quiet"])
    for name in names(size)[::2]:
        Path(f"site/{name}.html").unlink()
    return [*CRAWL, "--baseline", "before"]


def sources(size: int) -> Words:
    for name in names(size):
        write(f"docs/{name}.md", f"[{name}x.html]({name}x.html)")
    return [*dead_links(size), "--sources", "docs"]


def markdown_files(size: int) -> Words:
    for name, other in zip(names(size), names(size)[::-1], strict=True):
        write(f"docs/{name}.md", f"# Title\n\n[a]({other}.md#titel) [b]({other}x.md)\n")
    return ["check", "docs"]


def markdown_links(size: int) -> Words:
    write("README.md", "\n".join(f"## {name}\n\n[a](#{name}x) [b]({name}.md)\n" for name in names(size)))
    return ["check", "README.md"]


INPUTS: dict[str, Callable[[int], Words]] = {
    make.__name__: make
    for make in (
        *(anchors, dead_links, unlinked_copies, redirect_rules, redirect_chain, traps),
        *(sitemap_entries, url_list, baseline, sources, markdown_files, markdown_links),
    )
}


def seconds_for(make: Callable[[int], Words], size: int) -> float:
    with TemporaryDirectory() as folder, contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()):
        words = make(size)
        began = time.process_time()
        code = crawlkit([*words, "--out", "out", "--quiet", "--workers", "1"])
        if code > 1:
            sys.exit(f"{make.__name__}: crawlkit exited with {code}")
        return time.process_time() - began


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("inputs", nargs="*", help=f"any of {' '.join(INPUTS)} (default: all)")
    parser.add_argument("--size", type=int, default=400, help="the smaller size (default: 400)")
    arguments = parser.parse_args()
    if unknown := set(arguments.inputs) - set(INPUTS):
        parser.error(f"no such input: {', '.join(unknown)}")
    too_steep = []
    for name in arguments.inputs or INPUTS:
        seconds_for(INPUTS[name], 5)  # for the imports
        small, large = (seconds_for(INPUTS[name], size) for size in (arguments.size, 10 * arguments.size))
        print(f"{name:18} {small:6.2f} s {large:6.2f} s {large / small:5.1f}×", flush=True)
        if large / small > MOST_GROWTH:
            too_steep.append(name)
    if too_steep:
        print(f"These grow faster than their input: {', '.join(too_steep)}")
    return bool(too_steep)


if __name__ == "__main__":
    sys.exit(main())
