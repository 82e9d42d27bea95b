"""Reads `urls_file`: a plain list of URLs, or a table of URLs and where each should redirect to."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from crawlkit.core import urls
from crawlkit.errors import OptionError
from crawlkit.options import addresses
from crawlkit.options.textfile import read_text
from crawlkit.options.values import shown

_SEPARATORS = "\t;,| "
_NO_SEPARATOR = "\0"  # read_text lets none through
_DECLARED_SEPARATOR = re.compile(r'(?i)"?sep=(.)"?[,;\t]*')
_HOST = r"(?:localhost|\[[0-9a-f:.]+\]|\d+(?:\.\d+){3}|(?:[\w-]+\.)+(?:[^\W\d_]{2,}|xn--[\w-]+))"
_URL = re.compile(rf"(?i)https?://|/|{_HOST}(?::\d+)?(?:[/?#]|$)")
_MEANT_AS_URL = re.compile(r"(?i)\S*(?::/|//)|https?:|www\.|[^\s/]*[^\W\d][^\s/]*/\S*$|\S+\.[a-z]{2,}$")
_FILE_NAME = re.compile(r"(?i)[^/]*\.(?:html?|php|aspx?|jsp|pdf|csv|xlsx?|txt|xml|jpe?g|png|gif)(?:[?#].*)?")
_URL_HEADING = re.compile(r"(?i)(?:ur[li]s?|address(?:es)?|links?|pages?)")
_SOURCE_HEADING = re.compile(r"(?i)(?<![a-z])(?:old|from|source|original)(?![a-z])")
_TARGET_HEADING = re.compile(r"(?i)(?<![a-z])(?:new|to|target|destination|expected|final)(?![a-z])")
_QUOTES = ("''", '""', "“”", "‘’", "<>")
_PADDING = " \t\n\xa0\u200b\u200e\u200f\u202f\u2060\u3000"


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    def url_columns(self) -> list[int]:
        return [column for column, cell in enumerate(self.cells) if _is_url(cell)]


def read_urls_file(path: str | Path, base: str | None = None) -> list[tuple[str, str | None]]:
    """Each URL in normal form, once, with the URL that it should redirect to if the file names one.

    A path such as `/old` resolves against `base`, and a target's against its own row's URL.
    Raises `OptionError`.
    """
    try:
        text = read_text(path, save_as="CSV")
    except ValueError as error:
        raise OptionError(f"urls_file: {error}") from None
    try:
        entries = _entries(_rows(text), base)
    except ValueError as error:
        raise OptionError(f"urls_file: {path}, {error}") from None
    if not entries:
        raise OptionError(f"urls_file: {path} holds no URL, such as https://example.com/page")
    return entries


def _rows(text: str) -> list[Row]:
    lines = ["" if _is_comment(line) else line.strip(" ") for line in text.split("\n")]
    first = next((number for number, line in enumerate(lines) if line), 0)
    if declared := _DECLARED_SEPARATOR.fullmatch(lines[first]):
        lines[first] = ""
    return list(_split(lines, declared[1] if declared else _separator(lines)))


def _is_comment(line: str) -> bool:
    """`#N/A` and `#REF!` are a spreadsheet's errors, and `#` alone may head a column of row numbers."""
    return line.lstrip(_PADDING + '"').startswith("#") and not re.match(r"#(N/A|[A-Z/0]+[!?]|[,;\t])", line)


def _split(lines: list[str], separator: str) -> Iterator[Row]:
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    start = 1
    try:
        for cells in reader:
            row = Row(start, [_clean(cell) for cell in cells])
            if any(re.search(r"\n\W*https?://", cell) for cell in row.cells):
                raise ValueError(
                    f"line {start}: a quote is not closed, or one cell holds several lines of URLs"
                )
            if any(row.cells):
                yield row
            start = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {start}: {error}") from None


def _clean(cell: str) -> str:
    cell = cell.strip(_PADDING)
    if formula := re.fullmatch(r'(?i)=(?:HYPERLINK\()?"([^"]*)"(?:[,;].*)?\)?', cell):
        return formula[1]
    if len(cell) > 1 and cell[0] + cell[-1] in _QUOTES:
        return cell[1:-1].strip(_PADDING)
    return cell.removeprefix("'")  # a spreadsheet's mark for text


def _separator(lines: list[str]) -> str:
    """What stands between columns. In a plain list it is nothing, though URLs may hold commas."""
    sample = [line for line in lines if line.strip()][:1000]
    if any("\t" in line.strip() for line in sample):
        return "\t"
    evidence = {separator: _evidence(sample, separator) for separator in _SEPARATORS}
    best = max(evidence, key=evidence.__getitem__)
    return best if evidence[best] else _NO_SEPARATOR


def _evidence(lines: list[str], separator: str) -> float:
    """How strongly the lines say that they are split at `separator`."""
    try:
        rows = [row for row in _split(lines, separator) if len(row.cells) > 1]
    except ValueError:
        return 0
    data = [row for row in rows if row.url_columns()]
    if separator == " ":  # a weak sign, since it also follows a comma and stands in titles
        return sum(len(row.url_columns()) > 1 for row in data) / (len(lines) + 1)
    headed = (
        bool(data)
        and len(rows[0].cells) > 1
        and any(row.line < data[0].line and len(row.cells) == len(data[0].cells) for row in rows)
    )
    return sum(headed or _is_columns(row, lines[row.line - 1], separator) for row in data)


def _is_columns(row: Row, line: str, separator: str) -> bool:
    """Whether the line cannot be one URL that happens to hold the separator."""
    return (
        not _is_url(row.cells[0])
        or not row.cells[-1]
        or any(mark in line for mark in (f'"{separator}', f'{separator}"', f"{separator} "))
        or any(" " in cell for cell in row.cells[1:])
        or ("?" not in row.cells[0] and len(row.url_columns()) > 1)
        or (_is_url(row.cells[1]) and "/" in row.cells[1])
    )


def _is_url(cell: str) -> bool:
    return bool(_URL.match(cell)) and not _FILE_NAME.fullmatch(cell)


def _entries(rows: list[Row], base: str | None) -> list[tuple[str, str | None]]:
    start = next((index for index, row in enumerate(rows) if row.url_columns()), len(rows))
    headings, body = rows[:start], rows[start:]
    for row in headings:
        for cell in row.cells:
            if _MEANT_AS_URL.match(cell) and not re.search(r"(?i)\.(csv|xlsx?|txt)$", cell):
                raise ValueError(f"line {row.line}: {_not_a_url(cell)}")
    if not body:
        return []
    header = headings[-1].cells if headings else []
    source, target = _columns(header, body)

    entries: dict[str, str | None] = {}
    for row in body:
        if row.cells == header:  # repeated where two exports were joined
            continue
        try:
            url = _url(row.cell(source), base)
            expected = _url(row.cell(target), url) if row.cell(target) else None
            if expected and entries.get(url) not in (None, expected):
                raise ValueError(f"{url} has another target on an earlier line, {entries[url]}")
        except ValueError as error:
            raise ValueError(f"line {row.line}: {error}") from None
        entries[url] = expected or entries.get(url)
    return list(entries.items())


def _columns(header: list[str], body: list[Row]) -> tuple[int, int | None]:
    """The columns of the URLs and of their targets: the first two with URLs, unless headings say more."""
    columns = sorted({column for row in body for column in row.url_columns()})
    names = {column: header[column] for column in columns if column < len(header)}
    source = next((c for c, name in names.items() if _SOURCE_HEADING.search(name)), None)
    target = next((c for c, name in names.items() if c != source and _TARGET_HEADING.search(name)), None)
    others = [column for column in columns if column not in (source, target)]
    if source is None:
        if not others:
            return columns[0], None
        source = others.pop(0)
    return source, next(iter(others), None) if target is None else target


def _url(cell: str, base: str | None) -> str:
    if not _is_url(cell):
        raise ValueError(_not_a_url(cell))
    if re.search(r"\s(?:https?://|#)", cell):
        raise ValueError(f"{shown(cell)} is more than one URL; give each its own line or column")
    if cell.startswith("/") and base:
        return addresses.url(urls.identity(cell, base) or cell)
    if cell.startswith("/") and not cell.startswith("//"):
        raise ValueError(f"{shown(cell)} is a path; give url too, to say which site it is on")
    return addresses.url(cell)


def _not_a_url(cell: str) -> str:
    found = shown(cell) if cell else "an empty cell"
    return f"{found} is not a URL like https://example.com/page or a path like /page"
