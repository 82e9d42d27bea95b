"""Whether `render` gives the same, right findings for a Vite and React site, run after run, on a busy machine."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.downloadhandlers.browser import vite


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--busy", type=int, default=os.cpu_count(), help="how many processes spin meanwhile")
    args = parser.parse_args()
    right = 0
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        namespace = stack.enter_context(vite.react_shop(folder / "shop"))
        for _ in range(args.busy):
            spinner = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(spinner.kill)
        for number in range(1, args.runs + 1):
            began = time.monotonic()
            outcome = vite.outcome(namespace.crawl(vite.URL, folder / f"out{number}", render=True))
            is_right = outcome == (vite.FINDINGS, vite.SITEMAP)
            right += is_right
            seconds, load = time.monotonic() - began, os.getloadavg()[0]
            print(f"run {number}: {seconds:.0f} s, load {load:.1f}: {'right' if is_right else outcome}", flush=True)
    print(f"{right} of {args.runs} runs were right")
    return int(right < args.runs)


if __name__ == "__main__":
    sys.exit(main())
