"""`crawlkit check`: a crawl of Markdown and HTML files where they are, with each fault as `file:line`."""

import argparse
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TextIO

from crawlkit.cli import crawl
from crawlkit.cli.typed_paths import as_on_disk
from crawlkit.errors import OptionError, StorageError
from crawlkit.options import DECLARED, Options, resolve
from crawlkit.options.flags import add_common_flags, add_flags, parse_flags

if TYPE_CHECKING:
    from crawlkit.fixing.mending import Mending

_EXAMPLES = """mending:
  --fix   mend the links whose right target is certain, and report what is left
  --diff  print those edits as a diff, and change nothing

examples:
  crawlkit check README.md docs
  crawlkit check . --fix
  crawlkit check . --check-external --external-cache links.db

exit codes:
  0 no fault, 1 a fault (--fail-on says which kinds are), 2 bad usage, 3 did not finish"""
_HAS_EDITS = 1  # the exit code of --diff
_Arguments = dict[str, Any]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "crawlkit check PATH ... [--fix | --diff] [options]"
    parser.epilog = _EXAMPLES
    for flag in ("--fix", "--diff"):
        parser.add_argument(flag, action="store_true", help=argparse.SUPPRESS)  # the epilog has them, in both helps
    add_common_flags(parser, "check")
    add_flags(parser, positional="files")


def parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    args = argparse.Namespace()
    args.options = parse_flags(words, parser, args, positional="files")
    if "files" in args.options:
        args.options["files"] = as_on_disk(args.options["files"])
    return args


def run(args: argparse.Namespace) -> int:
    options = resolve(args.options, need_url=False)
    if not options.files:
        raise OptionError("name the files or folders to check, as in `crawlkit check README.md docs`")
    if not options.out:
        _refuse_what_needs_out(options)
    with TemporaryDirectory(prefix="crawlkit-") as scratch:
        if args.fix and not args.diff:
            return _fix(args, options, Path(scratch))
        code, out = _crawl(args, options, Path(scratch))
        if out is None:
            return code
        if not args.diff:
            _report(out, options, sys.stdout, offers_fix=True)
            return code
        mended = _mend(out, write=False)
        notices = _report(out, options, sys.stderr)
        _say(mended.closing_lines(notices), options)
        return max(code, _HAS_EDITS) if mended.changes else code


def _refuse_what_needs_out(options: Options) -> None:
    keeps_logs = options.log_dir or "console" in options.log_formats
    for name, option in DECLARED.items():
        if option.needs_out and getattr(options, name) and not (name == "logs" and keeps_logs):
            raise OptionError(f"{name}: it needs --out, without which `check` keeps no folder")


def _fix(args: argparse.Namespace, options: Options, scratch: Path) -> int:
    """Check, mend, and check again. Only the last check may leave anything behind, or a baseline would move twice."""
    trial = _leaving_nothing(options, scratch)
    code, out = _crawl(args, options, scratch / "before", trial)
    if out is None:
        return code
    mended = _mend(out, write=True)
    if mended.changes or trial:
        code, out = _crawl(args, options, scratch / "after")
    notices = _report(out, options, sys.stdout) if out else []
    _say(mended.closing_lines(notices), options)
    return StorageError.exit_code if mended.has_failed else code


def _leaving_nothing(options: Options, scratch: Path) -> _Arguments:
    """Return the arguments that keep a crawl from writing where the user's options have it write."""
    arguments: _Arguments = {}
    for name, option in DECLARED.items():
        if option.needs_out and getattr(options, name):
            arguments[name] = option.default
    if options.out:
        arguments["out"] = str(scratch / "before")
    if options.external_cache:
        copy = arguments["external_cache"] = str(scratch / "external-cache")
        if Path(options.external_cache).is_file():
            shutil.copyfile(options.external_cache, copy)
    return arguments


def _crawl(
    args: argparse.Namespace, options: Options, scratch: Path, overrides: _Arguments | None = None
) -> tuple[int, Path | None]:
    """Crawl into `out`, or else into `scratch`. Returns the exit code, and the folder if the crawl began."""
    from crawlkit.store.database import NAME

    arguments = {**args.options, **(overrides or {}), "quiet": True}
    is_kept = bool(options.out) and not overrides
    if not is_kept:
        arguments |= {"out": str(scratch), "graph": False, "report": False}
    out = options.out_folder() if is_kept else scratch
    code = crawl.crawl(arguments, args.verbose, writes_outputs=is_kept or bool(options.logs))
    has_begun = code != OptionError.exit_code and (out / NAME).exists()
    return code, out if has_begun else None


def _report(out: Path, options: Options, stream: TextIO, offers_fix: bool = False) -> list[str]:
    """Print the faults to `stream`, and the closing lines. Returns the notices that were among those."""
    from crawlkit.core.ending import open_source
    from crawlkit.terminal.faults import closing_lines, fault_lines

    source = open_source(out)
    with source.database:
        lines = fault_lines(source)
        for line in lines:
            print(line, file=stream)
        stream.flush()
        _say(closing_lines(source, len(lines), offers_fix), options)
        return list(source.database.notices())


def _mend(out: Path, write: bool) -> "Mending":
    """Apply the certain edits of a crawl, or print them as a diff."""
    from crawlkit.core.ending import open_source
    from crawlkit.fixing.mending import Mending

    source = open_source(out)
    with source.database:
        mending = Mending(source, write=write, guess=False)
    if not write:
        mending.print_diff()
    return mending


def _say(lines: Iterable[str], options: Options) -> None:
    if not options.quiet:
        for line in lines:
            print(line, file=sys.stderr)
