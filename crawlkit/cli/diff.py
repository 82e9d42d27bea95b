"""Compare two crawls: findings that are new or fixed, and pages that were added, removed or changed."""

import argparse
import sys
from contextlib import ExitStack
from pathlib import Path

from crawlkit.errors import CrawlkitError, OptionError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", type=Path, help="the earlier crawl: its folder or its database")
    parser.add_argument(
        "new",
        metavar="NEW",
        type=Path,
        nargs="?",
        help="the later crawl; without it, the two crawls that the folder OLD keeps are compared",
    )
    parser.add_argument("--format", type=str.lower, choices=("text", "json", "markdown"), default="text")
    parser.add_argument(
        "--fail-on",
        metavar="KINDS",
        action="append",
        default=[],
        help="exit with 1 if the old crawl lacks a finding of these kinds, such as broken,missing_anchor or all",
    )


def run(args: argparse.Namespace) -> int:
    """Print the differences, and return the exit code."""
    from crawlkit.core.ending import open_source
    from crawlkit.exporters.diff import WRITERS, Diff
    from crawlkit.gate.gate import HAS_FAILING_FINDINGS, PASSED, why_unfinished
    from crawlkit.options.checks import known_name, read_fail_on

    try:
        fail_on = [name for value in args.fail_on for name in read_fail_on(value)]
    except ValueError as error:
        raise OptionError(f"--fail-on: {error}") from None
    old_path, new_path = (args.old, args.new) if args.new else _kept_in(args.old)
    with ExitStack() as stack:
        old = open_source(old_path)
        stack.enter_context(old.database)
        new = open_source(new_path)
        stack.enter_context(new.database)
        for name in fail_on:
            known_name("--fail-on", name.removesuffix(":internal"), new.kinds)
        diff = Diff(old.masked, new.masked, fail_on)
        WRITERS[args.format](diff, sys.stdout.buffer)
        sys.stdout.buffer.flush()
        if not fail_on:
            return PASSED
        if unfinished := why_unfinished(diff.new):
            raise CrawlkitError(f"--fail-on: the new crawl did not finish ({unfinished}), so it cannot pass")
        return HAS_FAILING_FINDINGS if diff.fails() else PASSED


def _kept_in(folder: Path) -> tuple[Path, Path]:
    """Return the previous and the last crawl of an output folder."""
    from crawlkit.store.database import NAME, PREVIOUS_NAME

    if folder.is_file():
        raise OptionError(f"{folder} is one crawl; name a second to compare it with, or give its folder")
    if not (folder / NAME).is_file():
        raise OptionError(f"there is no crawl here: {folder / NAME} does not exist")
    if not (folder / PREVIOUS_NAME).is_file():
        raise OptionError(f"{folder} holds only one crawl; crawl into it again, or name a second to compare")
    return folder / PREVIOUS_NAME, folder / NAME
