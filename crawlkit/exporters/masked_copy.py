"""A copy of a crawl without the secrets in its URLs, so that no output has to mask for itself."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from crawlkit.store.database import Database
from crawlkit.text.masking import MASK, comparable, masked, numbered

# Every column of text, so that a column that is added later is not forgotten.
_TEXT_COLUMNS = """SELECT t.name, c.name FROM sqlite_master t JOIN pragma_table_info(t.name) c
                   WHERE t.type = 'table' AND c.type = 'TEXT' ORDER BY 1"""
_UNIQUE_URLS = ("url", "side_file")  # tables


def masked_copy(database: Database) -> Database | None:
    """Return a temporary database with the secrets masked, or None if the crawl has nothing to mask."""
    tables = _text_columns(database)
    if not any(masked(text) != text for table, columns in tables.items() for text in _texts(database, table, columns)):
        return None
    copy = database.snapshot()
    for function in (masked, comparable, numbered):
        copy.add_function(function)
    with copy.transaction():
        _mask_unique_urls(copy)
        for table, columns in tables.items():
            for column in columns:
                if column != "url" or table not in _UNIQUE_URLS:
                    _mask(copy, table, column)
    return copy


def _text_columns(database: Database) -> dict[str, list[str]]:
    tables = groupby(database.execute(_TEXT_COLUMNS), itemgetter(0))
    return {table: [column for _, column in rows] for table, rows in tables}


def _texts(database: Database, table: str, columns: list[str]) -> Iterator[str]:
    """Yield the texts that may hold a parameter. The table is read once, however many columns it has."""
    names = [f'"{column}"' for column in columns]
    condition = " OR ".join(f"{name} GLOB '*=*'" for name in names)
    for row in database.execute(f'SELECT {", ".join(names)} FROM "{table}" WHERE {condition}'):
        yield from (text for text in row if isinstance(text, str))


def _mask_unique_urls(copy: Database) -> None:
    """Mask the URLs that must be unique. Those that differ only in their secrets are numbered."""
    every_url = " UNION ".join(f"SELECT url FROM {table} WHERE url GLOB '*=*'" for table in _UNIQUE_URLS)
    copy.execute("CREATE TEMP TABLE mask (real TEXT PRIMARY KEY, shown TEXT) WITHOUT ROWID")
    copy.execute(
        f"""WITH pair AS MATERIALIZED (SELECT url, comparable(url) AS shown FROM ({every_url}))
            INSERT INTO mask SELECT url, numbered(shown, row_number() OVER (PARTITION BY shown ORDER BY url))
            FROM pair WHERE instr(shown, ?)""",
        (MASK,),
    )
    for table in _UNIQUE_URLS:
        # In two steps, since a page may link to a URL that has a mask in it already.
        copy.execute(f"UPDATE {table} SET url = ' ' || shown FROM mask WHERE real = url")
        copy.execute(f"UPDATE {table} SET url = substr(url, 2) WHERE url IN (SELECT ' ' || shown FROM mask)")


def _mask(copy: Database, table: str, column: str) -> None:
    text = f'"{table}"."{column}"'
    shown = f"coalesce((SELECT shown FROM mask WHERE real = {text}), masked({text}))"
    condition = f"{text} GLOB '*=*' AND typeof({text}) = 'text'"
    copy.execute(f'UPDATE OR REPLACE "{table}" SET "{column}" = {shown} WHERE {condition}')
