"""The CPU time of working out the tasks, on folders of growing size.

    python benchmarks/tasks.py 1000 4000

Each page has a copy, 10 dead links in its footer, a link into a folder that has moved, and no viewport.
"""

import argparse
import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import crawlkit
from crawlkit.core.ending import open_source

FOOTER = "".join(f'<a href="/gone-{number}">Gone</a>' for number in range(10))


def write_site(folder: Path, pages: int) -> None:
    rng = Random(1)
    for name in ("docs", "print"):
        (folder / name).mkdir()
    (folder / "index.html").write_text('<a href="/docs/0.html">Start</a>')
    for number in range(pages // 2):
        text = " ".join(f"w{rng.randrange(9999)}" for _ in range(100))
        targets = [f"/docs/{min(2 * number + step, pages // 2 - 1)}.html" for step in (1, 2)]
        targets += [f"/print/{number}.html", f"/old/{number}.html"]
        links = "".join(f'<a href="{target}">More</a>' for target in targets)
        for name in ("docs", "print"):
            html = f"<title>Page {number}</title><main>{text}{links}</main><footer>{FOOTER}</footer>"
            (folder / name / f"{number}.html").write_text(html)


def measure(pages: int) -> None:
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write_site(folder, pages)
        start = time.process_time()
        crawlkit.crawl(folder=folder, out=folder / "out", checks="all")
        whole = time.process_time() - start
        source = open_source(folder / "out")
        with source.database:
            start = time.process_time()
            tasks = source.tasks
            seconds = time.process_time() - start
            findings = sum(source.results.count_by_kind().values())
    print(f"{pages:,} pages, {findings:,} findings, {len(tasks)} tasks: {seconds:.2f} s of the lead's {whole:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sizes", type=int, nargs="*", default=[1000, 4000], metavar="PAGES")
    for size in parser.parse_args().sizes:
        measure(size)
