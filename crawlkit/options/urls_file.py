"""Reads `urls_file`: a plain list of URLs, or a table of URLs and where each should redirect to."""

import re
from pathlib import Path

from crawlkit.errors import OptionError
from crawlkit.links import urls
from crawlkit.options import addresses
from crawlkit.options.sheet import FILE_NAME, Row, is_url, rows_of
from crawlkit.options.values import shown
from crawlkit.textfile import read_text

# Above the first URL, this tells a mistyped URL from a title or a heading.
_MEANT_AS_URL = re.compile(r"\S*(?::/|//)|https?:|www\.|[a-z][^\s/]*/\S*$|\S+\.(?!csv|xls|txt)[a-z]{2,}$")
_URL_WORD = r"[\W_]*(?:ur[li]|address|link|page|path|location)?s?\W*"
_SOURCE_HEADING = re.compile(rf"(?i)(?:redirect[\W_]*)?(?:old|from|source|original){_URL_WORD}")
_TARGET_HEADING = re.compile(rf"(?i)(?:redirects?[\W_]*)?(?:new|to|target|destination|expected){_URL_WORD}")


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
        entries = _entries(rows_of(text), base)
    except ValueError as error:
        raise OptionError(f"urls_file: {path}, {error}") from None
    if not entries:
        raise OptionError(f"urls_file: {path} holds no URL, such as https://example.com/page")
    return entries


def _entries(rows: list[Row], base: str | None) -> list[tuple[str, str | None]]:
    start = next((index for index, row in enumerate(rows) if row.url_columns()), len(rows))
    headings, body = rows[:start], rows[start:]
    for row in headings:
        if mistyped := next(filter(_MEANT_AS_URL.match, row.cells), None):
            raise ValueError(f"line {row.line}: {_not_a_url(mistyped)}")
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
    """The columns of the URLs and of their targets: the first two of URLs, unless headings say otherwise."""
    width = max(len(row.cells) for row in body)
    columns = [column for column in range(width) if _holds_urls(body, column)] or body[0].url_columns()
    source = next((c for c, name in enumerate(header) if _SOURCE_HEADING.fullmatch(name)), None)
    target = next((c for c, name in enumerate(header) if _TARGET_HEADING.fullmatch(name)), None)
    others = [column for column in columns if column != target]
    if target is not None and others:
        return source if source in others else others[0], target
    return columns[0], next(iter(columns[1:]), None)


def _holds_urls(body: list[Row], column: int) -> bool:
    """Whether at least half its cells were meant as URLs. A note may hold one now and then."""
    cells = [cell for row in body if (cell := row.cell(column))]
    meant = sum(bool(is_url(cell) or FILE_NAME.fullmatch(cell) or re.match(r"\w+:/", cell)) for cell in cells)
    return bool(meant) and 2 * meant >= len(cells)


def _url(cell: str, base: str | None) -> str:
    cell = re.sub(r"\s+#.*", "", cell)
    if not is_url(cell):
        raise ValueError(_not_a_url(cell))
    if re.search(r"\t|\s(?:https?:/)?/", cell):
        raise ValueError(f"{shown(cell)} is more than a URL; use one separator between all columns")
    if cell.startswith("/") and base:
        return addresses.url(urls.identity(cell, base) or cell)
    if cell.startswith("/") and not cell.startswith("//"):
        raise ValueError(f"{shown(cell)} is a path; give url too, to say which site it is on")
    return addresses.url(cell)


def _not_a_url(cell: str) -> str:
    found = shown(cell) if cell else "an empty cell"
    return f"{found} is not a URL like https://example.com/page or a path like /page"
