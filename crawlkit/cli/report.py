"""`crawlkit report`: write a crawl's files again from crawl.db, or export it in another format."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from crawlkit.core.ending import open_source
from crawlkit.core.outputs import protect_inputs, rewrite_outputs, writers_of
from crawlkit.errors import OptionError
from crawlkit.exporters.files import Manifest, atomic
from crawlkit.exporters.formats import FORMATS, Export
from crawlkit.exporters.selection import Selection
from crawlkit.exporters.source import StoredCrawl
from crawlkit.options import values
from crawlkit.options.input_files import InputFiles
from crawlkit.store.database import NAME, PREVIOUS_NAME, as_storage_error
from crawlkit.text import printable

_STANDARD_OUTPUT = ("-", "/dev/stdout")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("out", metavar="OUT", type=Path, help="the crawl: its folder or its database")
    parser.add_argument(
        "--format",
        metavar="FORMAT",
        action="append",
        default=[],
        help=f"{', '.join(FORMATS)}; repeat it or use commas. Without it, the usual files are written again",
    )
    parser.add_argument(
        "--output",
        metavar="PATH",
        help="in place of OUT: a file, a folder (end it with /), or - for standard output",
    )
    parser.add_argument(
        "--kind",
        metavar="KIND",
        action="append",
        default=[],
        help="export only the findings of these kinds or groups; repeat it or use commas",
    )
    parser.add_argument(
        "--only-new", action="store_true", help="export only the findings and places that the baseline lacks"
    )


def run(args: argparse.Namespace) -> int:
    formats = _formats(args.format)
    to_one_file = args.output is not None and not _is_folder(args.output)
    if args.output is not None and not formats:
        raise OptionError(f"--output needs a --format: {', '.join(FORMATS)}")
    if to_one_file and len(formats) > 1:
        raise OptionError("--output: several formats need a folder; end its name with /")
    if args.kind or args.only_new:
        _check_formats_have_findings(formats, "--kind" if args.kind else "--only-new")
    exports = [export for name in formats for export in FORMATS[name]]
    whole = open_source(args.out)
    with whole.database, _selected(whole, args.kind, args.only_new) as source:
        _protect_inputs(source, exports, args.output, to_one_file)
        if to_one_file:
            paths = _write_one(source, exports, args.output)
        elif args.output:
            paths = [_write(source, export, Path(args.output, export.file_name)) for export in exports]
        else:
            _check_folder_is_its_own(source)
            paths = _write_beside(source, exports) if exports else rewrite_outputs(source)
    for notice in dict.fromkeys(source.notices):
        print(f"Note: {printable(notice)}", file=sys.stderr)
    for path in paths:
        print(printable(str(path)))
    return 0


def _words(given: list[str]) -> list[str]:
    """Split the values of a flag that can be repeated and can hold commas."""
    return [word for value in given for word in value.split(",")]


def _formats(given: list[str]) -> list[str]:
    try:
        names = [values.one_of(word, list(FORMATS)) for word in _words(given)]
    except ValueError as error:
        raise OptionError(f"--format: {error}") from None
    return list(dict.fromkeys(names))


def _check_formats_have_findings(formats: list[str], flag: str) -> None:
    with_findings = [name for name, exports in FORMATS.items() if exports[0].has_findings]
    if not formats or not set(formats).issubset(with_findings):
        raise OptionError(f"{flag} needs a --format that holds findings: {', '.join(with_findings)}")


@contextmanager
def _selected(whole: StoredCrawl, kinds: list[str], only_new: bool) -> Iterator[StoredCrawl]:
    """Give the crawl, or a copy of it that has only the findings that were asked for."""
    if not kinds and not only_new:
        yield whole
        return
    if only_new and not whole.options.baseline:
        raise OptionError("--only-new: this crawl had no baseline; crawl with --baseline, or use crawlkit diff")
    selection = Selection(_kinds(whole, kinds), only_new)
    with selection.copy_from(whole.database) as copy:
        yield StoredCrawl(copy, selection=selection)


def _kinds(source: StoredCrawl, given: list[str]) -> list[str]:
    """Read the kinds of `--kind`. A group stands for those of its kinds that were checked.

    A kind that was not checked is refused, since an empty export must not pass for a clean one.
    """
    groups = {check.group for check in source.kinds.values() if check.group}
    kinds = []
    for word in _words(given):
        try:
            name = values.one_of(word, [*source.kinds, *groups])
        except ValueError as error:
            raise OptionError(f"--kind: {error}") from None
        named = [kind for kind, check in source.kinds.items() if name in (kind, check.group) and kind in source.checked]
        if not named:
            raise OptionError(f"--kind: this crawl did not check {name}; crawl again with --checks {name}")
        kinds += named
    return list(dict.fromkeys(kinds))


def _is_folder(output: str) -> bool:
    if not output:
        raise OptionError("--output is empty; give a file, a folder, or - for standard output")
    return output not in _STANDARD_OUTPUT and (output.endswith(("/", os.sep)) or Path(output).is_dir())


def _protect_inputs(source: StoredCrawl, exports: list[Export], output: str | None, to_one_file: bool) -> None:
    """Refuse to replace a file that the crawl has read. Only a baseline may take the place of the last."""
    if not exports:
        protect_inputs(source.options, source.folder, writers_of(source))
    for export in exports:
        if output in _STANDARD_OUTPUT or (export.prints and not output):
            continue
        path = Path(output) if output and to_one_file else Path(output or source.folder, export.file_name)
        renewed = ["baseline"] if export in FORMATS["baseline"] else []
        InputFiles(source.options, but=renewed).protect_from([path], "--output")


def _check_folder_is_its_own(source: StoredCrawl) -> None:
    if source.database.path.name != NAME and (source.folder / NAME).exists():
        raise OptionError(
            f"the files in {source.folder} belong to {NAME}; "
            f"to export {source.database.path.name}, give --format and --output"
        )


def _write_beside(source: StoredCrawl, exports: list[Export]) -> list[Path]:
    """Write the exports into the crawl's own folder, so that the next crawl there removes them."""
    paths = []
    for export in exports:
        if export.prints:
            _write_one(source, [export], "-")
            continue
        paths.append(_write(source, export, source.folder / export.file_name))
        Manifest(source.folder).add("outputs", paths)
    return paths


def _write_one(source: StoredCrawl, exports: list[Export], output: str) -> list[Path]:
    """Write a format's first file to a path, a pipe or standard output."""
    export = exports[0]
    path = Path(output)
    source.notices += [f"{other.file_name} is written only to a folder" for other in exports[1:]]
    if output in _STANDARD_OUTPUT:
        export.write(source, sys.stdout.buffer)
        sys.stdout.buffer.flush()
        return []
    if path.exists() and not path.is_file():  # a pipe or a device, which a rename would replace
        with as_storage_error(path), path.open("wb") as file:
            export.write(source, file)
        return []
    if path.name in (NAME, PREVIOUS_NAME) or (path.exists() and path.samefile(source.database.path)):
        raise OptionError(f"--output: {path} is where a crawl is kept; choose another name")
    return [_write(source, export, path)]


def _write(source: StoredCrawl, export: Export, path: Path) -> Path:
    with atomic(path) as file:
        export.write(source, file)
    return path
