"""Splits a list or table of URLs into rows and cells, and finds the columns of the URLs and of their targets.

`csv.Sniffer` finds the separator. It goes by how often a character occurs, and a URL may hold commas, so it is asked
only when the file shows that it is a table. Where the columns are in doubt, the user must name them.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from crawlkit.options.values import shown

_FILE_NAME = re.compile(r"(?i)[^/]*\.(?:html?|php|aspx?|jsp|pdf|csv|xlsx?|txt|xml|jpe?g|png|gif)(?:[?#].*)?")
_HOST = r"(?:localhost|\[[0-9a-f:.]+\]|\d+(?:\.\d+){3}|(?:[\w-]+\.)+(?:[^\W\d_]{2,}|xn--[\w-]+))"
_URL = re.compile(rf"(?i)https?://|/|{_HOST}(?::\d+)?(?:[/?#]|$)")
_SEPARATORS = "\t;,|"  # of two that fit, the earlier wins
# What a line does not hold if it is one URL.
_SIGN_OF_COLUMNS = re.compile(
    r"""(?ix)
    \t | [;,|][\s"'] | [\s"'][;,|] | [;,|]$   # a tab, or a separator beside a space, a quote or the line's end
    | [;,|][^?]*\s                            # words after a separator
    | [;,|](?:https?://|/|www\.)              # a second URL
    | ^[^/]*[;,|]                             # a separator before any path
    | ^[^?;,|]*(?:/|\.html?|\.php|\.aspx?|\.pdf)[;,|][^=]*$   # or after a whole one
    """
)
_NO_SEPARATOR = "\0"  # read_text lets none through
_DECLARED_SEPARATOR = re.compile(r'(?i)"?sep=(.)"?[,;\t]*')
_MISLEADING = re.compile(r"\s+#\s.*|;\w+=")  # a comment after a URL, and a path parameter
_QUOTES = ("''", '""', "“”", "‘’", "<>")
_PADDING = " \t\n\xa0\u200b\u200e\u200f\u202f\u2060\u3000"
_SAMPLE_LINES = 50

# Words of a heading. Old and new are also known in the languages that migration sheets most often come in.
_SOURCE = re.compile(r"old|from|source|original|previous|legacy|before|alte?|ancien(ne)?|antig[ou]a?|vecchi[ao]|oude?")
_TARGET = re.compile(r"new|to|target|destination|expected|final|after|neue?|nouve(au|lle)|n(ue|uo|o)v[ao]|nieuwe?")
_NO_TARGET = re.compile(
    r"canonical|referr?(er|ing)|parent|found|linked|inlinks?|images?|thumbnail|hreflang|alternate|amp(html)?|rel"
    r"|sitemap|encoded|ticket|notes?|comments?"
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_MOST_NAMED = 12


class Row(NamedTuple):
    """The cells of one row, and the number of the line on which it starts."""

    line: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    def url_columns(self) -> list[int]:
        return [column for column, cell in enumerate(self.cells) if is_url(cell)]


def is_url(cell: str) -> bool:
    """Tell whether the cell is written like a URL, with or without a scheme, or like a path from the root."""
    return bool(_URL.match(cell)) and not _FILE_NAME.fullmatch(cell)


def rows_of(text: str) -> list[Row]:
    """Return the rows that are neither blank nor comments. Raises `ValueError`, which names the line."""
    lines = ["" if _is_comment(line) else line.strip(" ") for line in text.split("\n")]
    first = next((number for number, line in enumerate(lines) if line), 0)
    if declared := _DECLARED_SEPARATOR.fullmatch(lines[first]):
        lines[first] = ""
        return list(_split(lines, declared[1]))
    separator = _separator([line for line in lines if line.strip(_PADDING + _SEPARATORS)])
    rows = list(_split(lines, separator))
    _refuse_cut_urls(rows, lines, separator)
    return rows


def _separator(lines: list[str]) -> str:
    start = next((number for number, line in enumerate(lines) if _has_url(line)), len(lines))
    header = lines[start - 1] if start else ""
    body = [_MISLEADING.sub("", line).strip() for line in lines[start:] if _has_url(line)]
    sample = [line for line in body if _SIGN_OF_COLUMNS.search(line)][:_SAMPLE_LINES]
    if any(map(_is_spaced, body)) and all(map(_is_spaced, sample)):
        return " "
    as_in_header = [each for each in _SEPARATORS if all(each in line for line in (header, *(sample or body)))]
    if not sample:
        return as_in_header[0] if as_in_header else _NO_SEPARATOR
    before_a_cell = [each for each in _SEPARATORS if re.search(rf'[{each}] *(?:"|/|https?://)', "\n".join(sample))]
    # Rows that were typed by hand differ in width, so the first one alone is the last resort.
    for rows in (sample, sample[:1]):
        for candidate in before_a_cell or as_in_header or _SEPARATORS:
            with suppress(csv.Error):
                return csv.Sniffer().sniff("\n".join(rows), candidate).delimiter
    if before_a_cell:
        raise ValueError("its rows have different separators; use one between all columns")
    return _NO_SEPARATOR


def _has_url(line: str) -> bool:
    return any(is_url(_clean(piece.strip(' "'))) for piece in re.split(f"[{_SEPARATORS}]", line)) or _is_spaced(line)


def _is_spaced(line: str) -> bool:
    """Tell whether a line holds two URLs with nothing but spaces between them."""
    words = [_clean(word) for word in line.split(" ") if word]
    if "\t" in line:
        return False
    return any(is_url(left) and is_url(right) and left[-1] not in _SEPARATORS for left, right in pairwise(words))


def _refuse_cut_urls(rows: list[Row], lines: list[str], separator: str) -> None:
    """Refuse a row that could be one URL and is wider than every other, since its URL may lack quotes."""
    doubtful = [row for row in rows if row.url_columns() and not _SIGN_OF_COLUMNS.search(lines[row.line - 1])]
    doubtful_lines = {row.line for row in doubtful}
    widest = max((len(row.cells) for row in rows if row.line not in doubtful_lines), default=0)
    for row in doubtful:
        if separator != " " and len(row.cells) > widest > 0:
            raise ValueError(f"line {row.line}: it has extra columns; put a URL that holds {separator!r} in quotes")


def _is_comment(line: str) -> bool:
    """Tell a comment from a spreadsheet's `#N/A` or `#REF!`, and from the `#` that heads a column of numbers."""
    marked = line.lstrip(_PADDING + '"').startswith(("#", "```"))
    return marked and not re.match(r"#(N/A|[A-Z/0]+[!?]|[,;\t])", line)


def _split(lines: list[str], separator: str) -> Iterator[Row]:
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    start = 1
    try:
        for cells in reader:
            row = Row(start, [_clean(cell) for cell in cells])
            if any(re.search(r"\n\W*(?:https?:/)?/", cell) for cell in row.cells):
                raise ValueError(f"line {start}: a quote is not closed, or a cell holds several lines of URLs")
            if any(row.cells):
                yield row
            start = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {start}: {error}; is a quote not closed?") from None


def _clean(cell: str) -> str:
    """Take off what spreadsheets and editors put around a value."""
    cell = cell.strip(_PADDING)
    if formula := re.fullmatch(r'(?i)=(?:HYPERLINK\()?"([^"]*)"(?:[,;].*)?\)?', cell):
        return formula[1]
    if len(cell) > 1 and cell[0] + cell[-1] in _QUOTES:
        return cell[1:-1].strip(_PADDING)
    return cell.removeprefix("'")  # a spreadsheet's mark for text


def choose_columns(header: list[str], body: list[Row], given: Sequence[str]) -> tuple[int, int | None]:
    """Return the index of the URLs' column, and that of their targets' if there is one. Raises `ValueError`."""
    width = max(len(header), *(len(row.cells) for row in body))
    headings = header + [""] * (width - len(header))
    columns = [_named(name, headings) for name in given] or _evident(headings, body)
    if len(columns) == 2 and columns[0] == columns[1]:
        raise ValueError(f"urls_columns names column {_label(headings, columns[0])} twice")
    return columns[0], columns[1] if len(columns) == 2 else None


def _named(name: str, headings: list[str]) -> int:
    found = [column for column, heading in enumerate(headings) if _plain(name) and _plain(heading) == _plain(name)]
    if len(found) == 1:
        return found[0]
    if not found and name.isdecimal() and 1 <= int(name) <= len(headings):
        return int(name) - 1
    problem = "several columns are" if found else "no column is"
    columns = _labels(headings, found or range(len(headings)))
    raise ValueError(f"{problem} called {shown(name)}; give urls_columns a heading or a number of these: {columns}")


def _evident(headings: list[str], body: list[Row]) -> list[int]:
    """Return the columns that hold URLs, in their order. A heading can only cast doubt on that."""
    columns = [column for column in range(len(headings)) if _holds_urls(body, column)] or body[0].url_columns()
    if len(columns) == 1:  # targets that are all mistyped must be refused, not passed over
        columns += [column for column in range(columns[0] + 1, len(headings)) if _meant_as_targets(headings[column])]
    if len(columns) > 2:
        doubt = f"{len(columns)} columns hold URLs"
    elif len(columns) == 2 and _age(headings[columns[0]]) > _age(headings[columns[1]]):
        doubt = "the headings suggest that the targets come first"
    elif len(columns) == 2 and _has_word(headings[columns[1]], _NO_TARGET):
        doubt = "the second column of URLs does not seem to hold redirect targets"
    else:
        return columns
    by_age = sorted(columns, key=lambda column: _age(headings[column]))
    raise ValueError(
        f"{doubt}: {_labels(headings, columns)}; choose with urls_columns, as in {by_age[0] + 1} for a plain list "
        f"or {by_age[0] + 1},{by_age[-1] + 1} for URLs and where they should redirect to"
    )


def _holds_urls(body: list[Row], column: int) -> bool:
    """Tell whether at least half its cells were meant as URLs. A note may hold one now and then."""
    cells = [row.cell(column) for row in body if row.cell(column)]
    meant = sum(bool(is_url(cell) or _FILE_NAME.fullmatch(cell) or re.match(r"\w+:/", cell)) for cell in cells)
    return bool(meant) and 2 * meant >= len(cells)


def _meant_as_targets(heading: str) -> bool:
    """Tell whether a heading names targets, as `New URL` does and `Time to first byte` does not."""
    words = [word for word in _words(heading) if not re.fullmatch(r"ur[li]s?|redirects?|address|link|page|path", word)]
    return len(words) == 1 and bool(_TARGET.fullmatch(words[0]))


def _age(heading: str) -> int:
    """Return -1 for a heading of old URLs, 1 for one of new URLs, and 0 for any other."""
    return -1 if _has_word(heading, _SOURCE) else int(_has_word(heading, _TARGET))


def _has_word(heading: str, pattern: re.Pattern[str]) -> bool:
    return any(map(pattern.fullmatch, _words(heading)))


def _words(heading: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(heading)]


def _plain(heading: str) -> str:
    return re.sub(r"[\s_-]+", "", heading).casefold()


def _label(headings: list[str], column: int) -> str:
    return f"{column + 1} ({shown(headings[column])})" if headings[column] else str(column + 1)


def _labels(headings: list[str], columns: Sequence[int]) -> str:
    more = f" and {len(columns) - _MOST_NAMED} more" if len(columns) > _MOST_NAMED else ""
    return ", ".join(_label(headings, column) for column in columns[:_MOST_NAMED]) + more
