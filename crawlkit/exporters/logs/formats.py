"""A log as CSV, as XML and on the console."""

import re
from collections.abc import Iterable
from typing import BinaryIO, Protocol, TextIO

from crawlkit.exporters.escaping import csv_writer, xml_text
from crawlkit.exporters.logs.tables import Log, Row
from crawlkit.text import printable


class FileFormat(Protocol):
    name: str

    def write(self, log: Log, rows: Iterable[Row], file: BinaryIO) -> None: ...

    def recognises(self, log: Log, head: bytes) -> bool:
        """Whether a file that starts with `head` is an earlier run's copy of the log."""


class CsvFormat:
    name = "csv"

    def __init__(self, separator: str) -> None:
        self._separator = separator

    def write(self, log: Log, rows: Iterable[Row], file: BinaryIO) -> None:
        writer = csv_writer(file, self._separator)
        writer.writerow(log.columns)
        writer.writerows([row[column] for column in log.columns] for row in rows)

    def recognises(self, log: Log, head: bytes) -> bool:
        header = ".".join(f'"?{column}"?' for column in log.columns)  # with whichever separator it had
        return bool(re.match(f"{header}\r\n", head.decode(errors="replace")))


class XmlFormat:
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


def show(log: Log, rows: Iterable[Row], console: TextIO) -> None:
    encoding = console.encoding or "utf-8"
    for row in rows:
        cells = ", ".join([f"{name}: {_text(row[name]) or '-'}" for name in log.console_columns])
        line = f"[{log.name}] {printable(cells)}\n"
        console.write(line if line.isascii() else line.encode(encoding, "backslashreplace").decode(encoding))
    console.flush()


def _text(value: object) -> str:
    return "" if value is None else str(value)
