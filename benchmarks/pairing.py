"""The CPU time and memory that pairing the pages of two crawls by their text takes, as the site grows.

python benchmarks/pairing.py

Every page has moved and lost a tenth of its paragraphs. Each five pages share a third of their text.
"""

import argparse
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from random import Random

from crawlkit.history.fingerprints import text_fingerprint
from crawlkit.history.pairing import Fingerprint, Pairing

WORDS = [f"word{number}" for number in range(5_000)]
PARAGRAPHS = 12
WORDS_IN_A_PARAGRAPH = 40


class Site:
    """Generates the pages, and keeps the time that takes out of the result."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.seconds = 0.0

    def pages(self, name: str, share_dropped: float) -> Iterator[Fingerprint]:
        chance = Random(name)
        for number in range(self.size):
            started = time.process_time()
            own, family = Random(number), Random(f"family {number // 5}")
            authors = [family] * (PARAGRAPHS // 3) + [own] * (PARAGRAPHS - PARAGRAPHS // 3)
            paragraphs = [" ".join(author.choices(WORDS, k=WORDS_IN_A_PARAGRAPH)) for author in authors]
            text = "\n\n".join(paragraph for paragraph in paragraphs if chance.random() >= share_dropped)
            self.seconds += time.process_time() - started
            yield text_fingerprint(f"{name}/{number}", text)


def measure(size: int) -> str:
    site = Site(size)
    started = time.process_time()
    pairing = Pairing(site.pages("old", 0), site.pages("new", 0.1), evidence="", coarse=False)
    right = wrong = 0
    for number in range(size):
        match = pairing.match(f"old/{number}")
        if match and match.url:
            right += match.url == f"new/{number}"
            wrong += match.url != f"new/{number}"
    seconds = time.process_time() - started - site.seconds
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    return f"{size:7,} pages {seconds:6.1f} s of CPU {memory:4} MiB {right / size:6.1%} paired, {wrong} wrongly"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sizes", type=int, nargs="*", default=[5_000, 50_000], metavar="PAGES")
    sizes = parser.parse_args().sizes
    if len(sizes) == 1:
        print(measure(sizes[0]))
        return
    for size in sizes:  # each in a process of its own, for the peak of memory
        subprocess.run([sys.executable, __file__, str(size)], check=True)


if __name__ == "__main__":
    main()
