"""The eight logs, on the console and as CSV and XML files. log_tables.py says what each holds."""

import re
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import BinaryIO, Protocol, TextIO

from crawlkit.exporters.escaping import CsvWriter, xml_text
from crawlkit.exporters.files import BUFFER_BYTES, atomic, draft, is_private
from crawlkit.exporters.log_tables import LOGS, Log, Row
from crawlkit.exporters.source import StoredCrawl
from crawlkit.options import Options
from crawlkit.store.database import as_storage_error
from crawlkit.text import printable

FOLDER = "logs"
_HEAD_BYTES = 256  # enough to recognise a log by


class FileFormat(Protocol):
    """A format in which a log is kept as a file."""

    name: str

    def write(self, log: Log, rows: Iterable[Row], file: BinaryIO) -> None: ...

    def recognises(self, log: Log, head: bytes) -> bool:
        """Tell whether a file that starts with `head` is an earlier run's copy of the log."""


class CsvFormat:
    """A log as CSV, under a row of headings."""

    name = "csv"

    def __init__(self, separator: str) -> None:
        self._separator = separator

    def write(self, log: Log, rows: Iterable[Row], file: BinaryIO) -> None:
        writer = CsvWriter(file, self._separator)
        writer.writerow(log.columns)
        writer.writerows([row[column] for column in log.columns] for row in rows)

    def recognises(self, log: Log, head: bytes) -> bool:
        header = ".".join(f'"?{column}"?' for column in log.columns)  # with whichever separator it had
        return bool(re.match(f"{header}\r\n", head.decode(errors="replace")))


class XmlFormat:
    """A log as XML, with one `row` element a line."""

    name = "xml"

    def write(self, log: Log, rows: Iterable[Row], file: BinaryIO) -> None:
        file.write(self._opening(log))
        for row in rows:
            cells = "".join([f"<{name}>{xml_text(_text(row[name]))}</{name}>" for name in log.columns])
            file.write(f"<row>{cells}</row>\n".encode())
        file.write(b"</log>\n")

    def recognises(self, log: Log, head: bytes) -> bool:
        return head.startswith(self._opening(log))

    def _opening(self, log: Log) -> bytes:
        return f'<?xml version="1.0" encoding="UTF-8"?>\n<log name="{log.name}">\n'.encode()


def write_all(source: StoredCrawl, console: TextIO) -> list[Path]:
    """Write the logs that the options ask for. Call it after the reports, whose notices `other` holds."""
    options = source.options
    files = list(_files(options, source.folder))
    written = []
    if files and not options.log_dir and is_private(source.folder):
        with as_storage_error(source.folder / FOLDER):
            (source.folder / FOLDER).mkdir(0o700, exist_ok=True)
    for path, log, format in files:
        if options.log_rewrite:
            with atomic(path) as file:
                format.write(log, log.rows(source.masked), file)
            written.append(path)
        else:
            written.append(add_newest(path, options.log_keep, log, format, log.rows(source.masked)))
    if "console" in options.log_formats:
        for log in _logs(options):
            _show(log, log.rows(source.masked), console)
    return written


def replaced_files(options: Options, out: Path) -> Iterator[Path]:
    """Yield the files that `write_all` may overwrite, move or remove."""
    for path, log, format in _files(options, out):
        if options.log_rewrite:
            yield path
        else:
            yield from _displaced(path, options.log_keep, log, format)


def _logs(options: Options) -> list[Log]:
    return [log for log in LOGS if log.name in options.logs]


def _files(options: Options, out: Path) -> Iterator[tuple[Path, Log, FileFormat]]:
    folder = Path(options.log_dir) if options.log_dir else out / FOLDER
    formats: list[FileFormat] = [CsvFormat(options.csv_separator), XmlFormat()]
    for log in _logs(options):
        for format in formats:
            if format.name in options.log_formats:
                yield folder / f"{log.name}.{format.name}", log, format


def _show(log: Log, rows: Iterable[Row], console: TextIO) -> None:
    encoding = console.encoding or "utf-8"
    for row in rows:
        cells = ", ".join([f"{name}: {_text(row[name]) or '-'}" for name in log.console_columns])
        line = f"[{log.name}] {printable(cells)}\n"
        console.write(line if line.isascii() else line.encode(encoding, "backslashreplace").decode(encoding))
    console.flush()


def _text(value: object) -> str:
    return "" if value is None else str(value)


def add_newest(first: Path, keep: int, log: Log, format: FileFormat, rows: Iterable[Row]) -> Path:
    """Write the log as the last of the series that starts at `first`, and return its path.

    `name.csv` is the oldest, and then come `name.1.csv`, `name.2.csv` and so on.
    """
    with draft(first) as temporary:
        with temporary.open("wb", buffering=BUFFER_BYTES) as file:
            format.write(log, rows, file)
        return temporary.replace(_make_room(first, keep, log, format))


def _displaced(first: Path, keep: int, log: Log, format: FileFormat) -> list[Path]:
    """List the logs that one more would remove or move."""
    series = _series(first) if first.parent.is_dir() else {}
    ours = [path for path in series.values() if format.recognises(log, _head(path))]
    return ours if len(ours) >= keep else []


def _make_room(first: Path, keep: int, log: Log, format: FileFormat) -> Path:
    """Return the next name. In a full series the oldest logs go and the rest move down, so names stay bounded."""
    series = _series(first)
    ours = [path for _, path in sorted(series.items()) if format.recognises(log, _head(path))]
    if len(ours) < keep:
        return _numbered(first, max(series, default=-1) + 1)
    surplus = len(ours) - keep + 1
    for path in ours[:surplus]:
        path.unlink()
    others = set(series.values()) - set(ours)
    names = (_numbered(first, number) for number in count())
    free = (path for path in names if path not in others)
    for path in ours[surplus:]:
        path.replace(next(free))
    return next(free)


def _series(first: Path) -> dict[int, Path]:
    pattern = re.compile(rf"{first.stem}(?:\.([1-9][0-9]*))?\{first.suffix}")
    matches = filter(None, (pattern.fullmatch(path.name) for path in first.parent.iterdir()))
    return {int(match[1] or 0): first.with_name(match[0]) for match in matches}


def _numbered(first: Path, number: int) -> Path:
    return first.with_stem(f"{first.stem}.{number}") if number else first


def _head(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(_HEAD_BYTES)
    except OSError:
        return b""
