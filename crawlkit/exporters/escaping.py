"""Keeping text from a site text, in XML, JSON, CSV and Markdown."""

import csv
import re
from collections.abc import Iterable
from typing import BinaryIO

from crawlkit.text import printable

# XML 1.0 has no way to write these, not even as character references.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Spreadsheets skip leading blanks, and some read the full-width signs as their ASCII twins.
# Where the list separator is `;`, they start a new cell after each one, even inside quotes.
_BEFORE_A_FORMULA = re.compile('(?:^|(?<=;))(?=[\\s\ufeff"]*[-+=@\uff0d\uff0b\uff1d\uff20])')
_LONGEST_CODE_SPAN = 300


def clipped(text: str, length: int) -> str:
    """Cut a text to a length, with an ellipsis if it was longer."""
    return text if len(text) <= length else text[: length - 1] + "…"


def code(text: str) -> str:
    """Make a code span: the one place where Markdown sees no markup, link, @mention or #reference."""
    text = clipped(printable(text), _LONGEST_CODE_SPAN)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if len(fence) > 1 or text != text.strip() or not text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def xml_text(text: str) -> str:
    """Escape the content of an element. A character that XML forbids becomes U+FFFD."""
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("##", "#&#35;")
    if text.isprintable():
        return text
    return _NOT_XML.sub("\ufffd", text).replace("\r", "&#13;")  # a parser reads a bare CR as LF


def xml_attribute(text: str) -> str:
    """Escape the value of an attribute, to go between quotes of either kind."""
    quoted = xml_text(text).replace('"', "&quot;").replace("'", "&apos;")
    return quoted.replace("\n", "&#10;").replace("\t", "&#9;")  # a parser reads bare ones as spaces


def json_without_commands(json: bytes) -> bytes:
    """Spell JSON so that a CI runner finds no `##` in it to start a command."""
    return json.replace(b"##", b"#\\u0023")


def csv_cell(value: object) -> str:
    """Make a value one line that no spreadsheet runs. Pass numbers as numbers: the string "-1" is marked as text."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float):
        return str(value)
    text = printable(str(value))
    if ";" in text or _BEFORE_A_FORMULA.match(text):
        return _BEFORE_A_FORMULA.sub("'", text)
    return text


class CsvWriter:
    """Writes RFC 4180 in UTF-8, with every cell passed through `csv_cell`. It holds nothing back to flush."""

    def __init__(self, file: BinaryIO, separator: str = ",") -> None:
        self._writer = csv.writer(_Encoder(file), delimiter=separator)

    def writerow(self, row: Iterable[object]) -> None:
        self._writer.writerow(map(csv_cell, row))

    def writerows(self, rows: Iterable[Iterable[object]]) -> None:
        self._writer.writerows(map(csv_cell, row) for row in rows)


class _Encoder:
    """Writes text to a binary file. Unlike a `TextIOWrapper`, it does not close the file when it is collected."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def write(self, text: str) -> int:
        return self._file.write(text.encode())
