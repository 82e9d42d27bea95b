"""Reads `urls_file`: a plain list of URLs, a sitemap, or a table of URLs and where each should redirect to."""

import re
from collections.abc import Sequence
from pathlib import Path

from crawlkit import urls
from crawlkit.errors import OptionError
from crawlkit.inputs.url_table import Row, choose_columns, is_url, rows_of
from crawlkit.options import addresses
from crawlkit.options.values import shown
from crawlkit.text.files import read_bytes, read_text

# Above the first URL, this tells a mistyped URL from a title or a heading.
_MEANT_AS_URL = re.compile(r"\S*(?::/|//)|https?:|www\.|[a-z][^\s/]*/\S*$|\S+\.(?!csv|xls|txt)[a-z]{2,}$")
_SITEMAP = re.compile(r"<(?:\w+:)?(?:urlset|sitemapindex)[\s>]")

Entries = list[tuple[str, str | None]]


def read_urls_file(path: str | Path, base: str | None = None, columns: Sequence[str] = ()) -> Entries:
    """Return each URL once, with its escapes as written, and the URL in normal form that it should redirect to.

    A path such as `/old` resolves against `base`, and a target's against its own row's URL.
    `columns` is the option `urls_columns`. Raises `OptionError`.
    """
    try:
        text = None if Path(path).suffix.lower() == ".gz" else read_text(path, save_as="CSV")
    except ValueError as error:
        raise OptionError(f"urls_file: {error}") from None
    try:
        if text is None or _SITEMAP.search(text):
            entries = _sitemap_entries(read_bytes(path), base, columns)
        else:
            entries = _table_entries(rows_of(text), base, columns)
    except OSError as error:
        raise OptionError(f"urls_file: cannot read {path}: {error.strerror}") from None
    except ValueError as error:
        raise OptionError(f"urls_file: {path}, {error}") from None
    if not entries:
        raise OptionError(f"urls_file: {path} holds no URL, such as https://example.com/page")
    return entries


def _sitemap_entries(data: bytes, base: str | None, columns: Sequence[str]) -> Entries:
    from crawlkit.parsing.sitemaps import read_sitemap

    if columns:
        raise ValueError("a sitemap has no columns; leave out urls_columns")
    entries: dict[str, None] = {}
    for entry in read_sitemap(data):
        if entry.is_sitemap:
            raise ValueError("this is an index; give one of the sitemaps that it lists, or its URL as sitemap_sources")
        try:
            entries[_url(entry.loc, base)] = None
        except ValueError as error:
            raise ValueError(f"line {entry.line}: {error}") from None
    return list(entries.items())


def _table_entries(rows: list[Row], base: str | None, columns: Sequence[str]) -> Entries:
    start = next((index for index, row in enumerate(rows) if row.url_columns()), len(rows))
    body = rows[start:]
    for row in rows[:start]:
        if mistyped := next(filter(_MEANT_AS_URL.match, row.cells), None):
            raise ValueError(f"line {row.line}: {_not_a_url(mistyped)}")
    if not body:
        return []
    header = rows[start - 1].cells if start else []
    source, target = choose_columns(header, body, columns)

    entries: dict[str, str | None] = {}
    for row in body:
        if row.cells == header:  # repeated where two exports were joined
            continue
        try:
            url = _url(row.cell(source), base)
            expected = urls.identity(_url(row.cell(target), url)) if row.cell(target) else None
            if expected and entries.get(url) not in (None, expected):
                raise ValueError(f"{url} has another target on an earlier line, {entries[url]}")
        except ValueError as error:
            raise ValueError(f"line {row.line}: {error}") from None
        entries[url] = expected or entries.get(url)
    return list(entries.items())


def _url(cell: str, base: str | None) -> str:
    cell = re.sub(r"\s+#.*", "", cell)
    if not is_url(cell):
        raise ValueError(_not_a_url(cell))
    if re.search(r"\t|\s(?:https?:/)?/", cell):
        raise ValueError(f"{shown(cell)} is more than a URL; use one separator between all columns")
    if cell.startswith("/") and base:
        return addresses.written_url(urls.written(cell, base) or cell)
    if cell.startswith("/") and not cell.startswith("//"):
        raise ValueError(f"{shown(cell)} is a path; give url too, to say which site it is on")
    return addresses.written_url(cell)


def _not_a_url(cell: str) -> str:
    found = shown(cell) if cell else "an empty cell"
    return f"{found} is not a URL like https://example.com/page or a path like /page"
