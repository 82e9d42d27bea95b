"""Write a crawl's files again from crawl.db, or export it in another format."""

import argparse
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from crawlkit.errors import OptionError
from crawlkit.exporters.formats import FORMATS, Export
from crawlkit.text import printable

if TYPE_CHECKING:
    from crawlkit.exporters.source import StoredCrawl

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


def run(args: argparse.Namespace) -> int:
    from crawlkit.exporters.outputs import open_source, rewrite

    formats = _formats(args.format)
    single = args.output is not None and not _is_folder(args.output)
    if args.output is not None and not formats:
        raise OptionError(f"--output needs a --format: {', '.join(FORMATS)}")
    if single and formats[1:]:
        raise OptionError("--output: several formats need a folder; end its name with /")
    exports = [export for name in formats for export in FORMATS[name]]
    source = open_source(args.out)
    with source.database:
        if single:
            paths = _write_one(source, exports, args.output)
        elif args.output:
            paths = [_write(source, export, Path(args.output, export.file_name)) for export in exports]
        else:
            _check_folder_is_its_own(source)
            paths = _write_beside(source, exports) if exports else rewrite(source)
    for notice in dict.fromkeys(source.notices):
        print(f"Note: {printable(notice)}", file=sys.stderr)
    for path in paths:
        print(printable(str(path)))
    return 0


def _formats(given: list[str]) -> list[str]:
    from crawlkit.options import values

    try:
        names = [values.one_of(word, list(FORMATS)) for value in given for word in value.split(",")]
    except ValueError as error:
        raise OptionError(f"--format: {error}") from None
    return list(dict.fromkeys(names))


def _is_folder(output: str) -> bool:
    if not output:
        raise OptionError("--output is empty; give a file, a folder, or - for standard output")
    return output not in _STANDARD_OUTPUT and (output.endswith(("/", os.sep)) or Path(output).is_dir())


def _check_folder_is_its_own(source: "StoredCrawl") -> None:
    from crawlkit.store.database import NAME

    if source.database.path.name != NAME and (source.folder / NAME).exists():
        raise OptionError(
            f"the files in {source.folder} belong to {NAME}; "
            f"to export {source.database.path.name}, give --format and --output"
        )


def _write_beside(source: "StoredCrawl", exports: list[Export]) -> list[Path]:
    from crawlkit.exporters.files import Manifest

    paths = []
    for export in exports:
        if export.prints:
            _write_one(source, [export], "-")
            continue
        paths.append(_write(source, export, source.folder / export.file_name))
        Manifest(source.folder).add("outputs", paths)
    return paths


def _write_one(source: "StoredCrawl", exports: list[Export], output: str) -> list[Path]:
    from crawlkit.store.database import NAME, PREVIOUS_NAME, as_storage_error

    export, path = exports[0], Path(output)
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


def _write(source: "StoredCrawl", export: Export, path: Path) -> Path:
    from crawlkit.exporters.files import atomic

    with atomic(path) as file:
        export.write(source, file)
    return path
