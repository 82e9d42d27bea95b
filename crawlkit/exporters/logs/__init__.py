"""The eight logs, on the console and as CSV and XML files."""

from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from crawlkit.exporters.files import atomic, is_private
from crawlkit.exporters.logs.formats import CsvFormat, FileFormat, XmlFormat, show
from crawlkit.exporters.logs.rotation import add_newest, displaced
from crawlkit.exporters.logs.tables import LOGS, Log
from crawlkit.exporters.source import StoredCrawl
from crawlkit.options import Options
from crawlkit.store.database import as_storage_error

__all__ = ["FOLDER", "replaced_files", "write_all"]

FOLDER = "logs"


def write_all(source: StoredCrawl, console: TextIO) -> list[Path]:
    """Write the logs that the options ask for. Call it after the reports, whose notices `other` holds."""
    options, rows_from = source.options, source.masked
    files, written = list(_files(options, source.folder)), []
    if files and not options.log_dir and is_private(source.folder):
        with as_storage_error(source.folder / FOLDER):
            (source.folder / FOLDER).mkdir(0o700, exist_ok=True)
    for path, log, format in files:
        if options.log_rewrite:
            with atomic(path) as file:
                format.write(log, log.rows(rows_from), file)
            written.append(path)
        else:
            written.append(add_newest(path, options.log_keep, log, format, log.rows(rows_from)))
    if "console" in options.log_formats:
        for log in _logs(options):
            show(log, log.rows(rows_from), console)
    return written


def replaced_files(options: Options, out: Path) -> Iterator[Path]:
    """The files that `write_all` may overwrite, move or remove."""
    for path, log, format in _files(options, out):
        yield from [path] if options.log_rewrite else displaced(path, options.log_keep, log, format)


def _logs(options: Options) -> list[Log]:
    return [log for log in LOGS if log.name in options.logs]


def _files(options: Options, out: Path) -> Iterator[tuple[Path, Log, FileFormat]]:
    folder = Path(options.log_dir) if options.log_dir else out / FOLDER
    formats: list[FileFormat] = [CsvFormat(options.csv_separator), XmlFormat()]
    for log in _logs(options):
        for format in formats:
            if format.name in options.log_formats:
                yield folder / f"{log.name}.{format.name}", log, format
