"""The flags and the way of ending that compare.py and scale.py have in common."""

import argparse
import os
import shutil
import signal
import sys
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NoReturn

from harness import BENCHMARKS, PROJECT, BenchmarkError

RESULTS = BENCHMARKS / "results.json"


def make_parser(description: str, limit: int) -> argparse.ArgumentParser:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "crawlkit-benchmarks"
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--results", type=_path, help="merge into this file (default: benchmarks/results.json)")
    add("--pages", type=positive, help="a trial on generated sites of this size; saves to trial.json in the cache")
    add("--limit", type=positive, default=limit, help="seconds after which a run is stopped (default: %(default)s)")
    add("--prepare", action="store_true", help="install and generate what is needed, and measure nothing")
    add("--cache", type=_path, default=cache, help="for peers and sites (default: ~/.cache/crawlkit-benchmarks)")
    add(
        "--shared-tools",
        type=_path,
        default=PROJECT.parent / "shared" / "tools",
        help="the folder of make_site.py and serve.sh (default: ../shared/tools)",
    )
    return parser


def results_path(arguments: argparse.Namespace) -> Path:
    path: Path = arguments.results or (arguments.cache / "trial.json" if arguments.pages else RESULTS)
    return path


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def names_among(known: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = list(dict.fromkeys(name.strip() for name in text.split(",")))
        for name in names:
            if name not in known:
                raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(known)}")
        return names

    return parse


def need(program: str, package: str) -> str:
    if path := shutil.which(program):
        return path
    raise BenchmarkError(f"{program} is not on the PATH (Debian's package: {package})")


def say(text: str = "") -> None:
    print(text, flush=True)


def exit_with(main: Callable[[], list[str]]) -> NoReturn:
    """Run `main`, which returns the checks that failed."""
    # As an exception, SIGTERM unwinds through the code that stops servers and crawlers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        problems = main()
    except BenchmarkError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        print("interrupted; the runs that ended are saved", file=sys.stderr)
        sys.exit(130)
    for problem in problems:
        print(f"FAILED: {problem}", file=sys.stderr)
    sys.exit(1 if problems else 0)


def _path(text: str) -> Path:
    return Path(text).expanduser().resolve()
