"""How many requests a limiting nginx refuses, and how near a crawl comes to the least possible time."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support import runs
from tests.support.limited import LIMITS, limited_nginx


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=300)
    parser.add_argument("limits", nargs="*", default=list(LIMITS), help=f"any of {list(LIMITS)}")
    args = parser.parse_args()
    for limit in args.limits:
        with tempfile.TemporaryDirectory() as folder:
            with limited_nginx(Path(folder), limit, args.pages) as server:
                began = time.monotonic()
                command = [*runs.CRAWLKIT, "crawl", server.url, "--out", "out", "--quiet", "--fail-on", "all"]
                subprocess.run(command, cwd=folder, env=runs.environment(), check=True)
                seconds = time.monotonic() - began
            least = (args.pages - (20 if "burst" in limit else 0)) * LIMITS[limit][1]
            refused = server.statuses.count(503) / len(server.statuses)
            print(f"{limit}: {refused:.1%} refused; {seconds:.1f} s, {seconds / least:.2f} times the least")


if __name__ == "__main__":
    main()
