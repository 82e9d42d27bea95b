"""Compare two crawls: findings that are new or fixed, and pages that were added, moved, removed or changed."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from crawlkit.errors import CrawlkitError, OptionError

if TYPE_CHECKING:
    from crawlkit.exporters.diff import Diff
    from crawlkit.exporters.source import StoredCrawl


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", type=Path, help="the earlier crawl: its folder or its database")
    parser.add_argument(
        "new",
        metavar="NEW",
        type=Path,
        nargs="?",
        help="the later crawl; without it, the two crawls that the folder OLD keeps are compared",
    )
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=("text", "json", "markdown", "csv", "nginx", "apache", "netlify"),
        default="text",
        help="the last four are the redirects that a move needs, found by each page's text",
    )
    parser.add_argument("--output", metavar="FILE", default="-", help="write to this file, not to standard output")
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
    from crawlkit.exporters.diff import Diff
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
        with _opened(args.output, [old, new]) as file:
            _write(diff, args.format, file)
        if not fail_on:
            return PASSED
        if unfinished := why_unfinished(diff.new):
            raise CrawlkitError(f"--fail-on: the new crawl did not finish ({unfinished}), so it cannot pass")
        return HAS_FAILING_FINDINGS if diff.fails() else PASSED


def _write(diff: "Diff", format_name: str, file: BinaryIO) -> None:
    """Write the differences, or the redirects. What there is to say about those goes to standard error."""
    from crawlkit.exporters.diff import WRITERS
    from crawlkit.text import printable

    if format_name in WRITERS:
        WRITERS[format_name](diff, file)
        return
    from crawlkit.exporters.redirect_map import RedirectMap

    redirects = RedirectMap(diff.old, diff.new, diff.moves)
    redirects.write(format_name, file)
    for notice in redirects.notices():
        print(f"Note: {printable(notice)}", file=sys.stderr)


@contextmanager
def _opened(output: str, crawls: list["StoredCrawl"]) -> Iterator[BinaryIO]:
    """Open `--output`. A file appears whole, and never in place of a crawl or of a file that one has read."""
    from crawlkit.exporters.files import atomic
    from crawlkit.options.input_files import InputFiles
    from crawlkit.store.database import NAME, PREVIOUS_NAME, as_storage_error

    path = Path(output)
    if output in ("-", "/dev/stdout"):
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif not output or output.endswith(("/", os.sep)) or path.is_dir():
        raise OptionError("--output: give the name of a file, or - for standard output")
    elif path.exists() and not path.is_file():  # a pipe or a device, which a rename would replace
        with as_storage_error(path), path.open("wb") as file:
            yield file
    else:
        for crawl in crawls:
            if path.name in (NAME, PREVIOUS_NAME) or (path.exists() and path.samefile(crawl.database.path)):
                raise OptionError(f"--output: {path} is where a crawl is kept; choose another name")
            InputFiles(crawl.options).protect_from([path], "--output")
        with atomic(path) as file:
            yield file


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
