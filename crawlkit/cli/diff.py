"""Compare two crawls: findings that are new or fixed, and pages that were added, removed or changed."""

import argparse
import sys
from contextlib import ExitStack, closing
from itertools import chain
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
    from crawlkit.core.ending import fails, open_source
    from crawlkit.exporters.diff import WRITERS, Diff
    from crawlkit.gate.gate import why_unfinished
    from crawlkit.options.checks import known_name, read_fail_on

    try:
        kinds = tuple(kind for value in args.fail_on for kind in read_fail_on(value))
    except ValueError as error:
        raise OptionError(f"--fail-on: {error}") from None
    with ExitStack() as stack:
        sources = []
        for path in (args.old, args.new) if args.new else _kept_in(args.old):
            sources.append(open_source(path))
            stack.enter_context(sources[-1].database)
        for kind in kinds:
            known_name("--fail-on", kind.removesuffix(":internal"), sources[-1].kinds)
        diff = stack.enter_context(closing(Diff(sources[0].masked, sources[1].masked, kinds)))
        WRITERS[args.format](diff, sys.stdout.buffer)
        sys.stdout.buffer.flush()
        if not kinds:
            return 0
        if unfinished := why_unfinished(diff.new):
            raise CrawlkitError(f"--fail-on: the new crawl did not finish ({unfinished}), so it cannot pass")
        options = diff.new.options.model_copy(update={"fail_on": kinds})
        unknown = chain(diff.new_findings(), diff.uncompared_findings())
        return int(any(fails(options, finding.kind, finding.internal) for finding in unknown))


def _kept_in(folder: Path) -> tuple[Path, Path]:
    from crawlkit.store.database import NAME, PREVIOUS_NAME

    if folder.is_file():
        raise OptionError(f"{folder} is one crawl; name a second to compare it with, or give its folder")
    if not (folder / NAME).is_file():
        raise OptionError(f"there is no crawl here: {folder / NAME} does not exist")
    if not (folder / PREVIOUS_NAME).is_file():
        raise OptionError(f"{folder} holds only one crawl; crawl into it again, or name a second to compare")
    return folder / PREVIOUS_NAME, folder / NAME
