"""Splits a list or table of URLs into rows and cells, whatever separates its columns."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

FILE_NAME = re.compile(r"(?i)[^/]*\.(?:html?|php|aspx?|jsp|pdf|csv|xlsx?|txt|xml|jpe?g|png|gif)(?:[?#].*)?")

_HOST = r"(?:localhost|\[[0-9a-f:.]+\]|\d+(?:\.\d+){3}|(?:[\w-]+\.)+(?:[^\W\d_]{2,}|xn--[\w-]+))"
_URL = re.compile(rf"(?i)https?://|/|{_HOST}(?::\d+)?(?:[/?#]|$)")
_WHOLE_URL = re.compile(r"(?i)(?:https?://)?[^/]*|[^?]*(?:/|\.html?|\.php|\.aspx?|\.pdf)")
_SEPARATORS = "\t;,| "  # of two that are equally likely, the earlier wins
_NO_SEPARATOR = "\0"  # read_text lets none through
_DECLARED_SEPARATOR = re.compile(r'(?i)"?sep=(.)"?[,;\t]*')
_QUOTES = ("''", '""', "“”", "‘’", "<>")
_PADDING = " \t\n\xa0\u200b\u200e\u200f\u202f\u2060\u3000"
_SAMPLE_LINES = 1000


class Row(NamedTuple):
    line: int
    text: str
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    def url_columns(self) -> list[int]:
        return [column for column, cell in enumerate(self.cells) if is_url(cell)]


def is_url(cell: str) -> bool:
    """Whether the cell is written like a URL, with or without a scheme, or like a path from the root."""
    return bool(_URL.match(cell)) and not FILE_NAME.fullmatch(cell)


def rows_of(text: str) -> list[Row]:
    """The rows that are neither blank nor comments. Raises `ValueError`, which names the line."""
    lines = ["" if _is_comment(line) else line.strip(" ") for line in text.split("\n")]
    first = next((number for number, line in enumerate(lines) if line), 0)
    if declared := _DECLARED_SEPARATOR.fullmatch(lines[first]):
        lines[first] = ""
        return list(_split(lines, declared[1]))

    sample = [line for line in lines if line.strip()][:_SAMPLE_LINES]
    evidence = {separator: _evidence(sample, separator) for separator in _SEPARATORS}
    separator = max(evidence, key=evidence.__getitem__)
    rows = list(_split(lines, separator if evidence[separator] else _NO_SEPARATOR))
    _refuse_cut_urls(rows, separator)
    return rows


def _is_comment(line: str) -> bool:
    """`#N/A` and `#REF!` are a spreadsheet's errors, and `#` alone may head a column of row numbers."""
    marked = line.lstrip(_PADDING + '"').startswith(("#", "```"))
    return marked and not re.match(r"#(N/A|[A-Z/0]+[!?]|[,;\t])", line)


def _split(lines: list[str], separator: str) -> Iterator[Row]:
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    start = 1
    try:
        for cells in reader:
            row = Row(start, lines[start - 1], [_clean(cell) for cell in cells])
            if any(re.search(r"\n\W*(?:https?:/)?/", cell) for cell in row.cells):
                raise ValueError(f"line {start}: a quote is not closed, or a cell holds several lines of URLs")
            if any(row.cells):
                yield row
            start = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {start}: {error}; is a quote not closed?") from None


def _clean(cell: str) -> str:
    cell = cell.strip(_PADDING)
    if formula := re.fullmatch(r'(?i)=(?:HYPERLINK\()?"([^"]*)"(?:[,;].*)?\)?', cell):
        return formula[1]
    if len(cell) > 1 and cell[0] + cell[-1] in _QUOTES:
        return cell[1:-1].strip(_PADDING)
    return cell.removeprefix("'")  # a spreadsheet's mark for text


def _evidence(lines: list[str], separator: str) -> float:
    """How strongly the lines say that they are split at `separator`.

    `csv.Sniffer` goes by how often a character occurs, and so cuts a plain list of URLs at its commas.
    """
    try:
        rows = list(_split(lines, separator))
    except ValueError:
        return 0
    data = [row for row in rows if row.url_columns()]
    if separator == "\t":  # never part of a URL, but an editor may leave one at either end of a line
        return sum("\t" in row.text.strip() for row in data)
    if separator == " ":  # a weak sign, since a space also follows a comma and stands in notes
        return sum(len(row.url_columns()) > 1 and "#" not in row.cells for row in data) / (len(lines) + 1)
    widths = {len(row.cells) for row in data}
    if data and 1 not in widths and any(len(row.cells) in widths for row in rows[: rows.index(data[0])]):
        return len(data)  # there is a header to match
    return sum(_has_columns(row, separator) for row in data)


def _has_columns(row: Row, separator: str) -> bool:
    """Whether the row is unlikely to be one URL that happens to hold the separator."""
    if len(row.cells) == 1:
        return False
    first, second = row.cells[:2]
    return (
        not is_url(first)
        or not row.cells[-1]
        or any(mark in row.text for mark in (f'"{separator}', f'{separator}"', " ", "\t"))
        or (bool(_WHOLE_URL.fullmatch(first)) and "=" not in second)  # not `/cart.php;jsessionid=1`
        or any(is_url(cell) and "/" in cell for cell in row.cells[1:])
    )


def _refuse_cut_urls(rows: list[Row], separator: str) -> None:
    """A row that is not as wide as any sure row of the table may be a URL that lacks its quotes."""
    doubtful = [row for row in rows if len(row.cells) > 1 and not _has_columns(row, separator)]
    lines = {row.line for row in doubtful}
    widths = {len(row.cells) for row in rows if row.line not in lines}
    for row in doubtful:
        if len(row.cells) > max(widths, default=len(row.cells)):
            raise ValueError(f"line {row.line}: it has extra columns; put a URL that holds {separator!r} in quotes")
