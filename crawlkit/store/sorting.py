"""Sorting more rows than memory should hold."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from crawlkit.store.database import as_storage_error

IN_MEMORY = 20_000


def in_order(rows: Iterable[tuple[Any, ...]], keys: int = 1) -> Iterator[tuple[Any, ...]]:
    """A stable sort by the first `keys` columns. The values must be numbers, text or bytes."""
    rest = iter(rows)
    first = list(islice(rest, IN_MEMORY))
    if len(first) < IN_MEMORY:
        yield from sorted(first, key=itemgetter(*range(keys)))
        return
    columns = [f"c{number}" for number in range(len(first[0]))]
    with as_storage_error(Path(gettempdir())), closing(sqlite3.connect("")) as scratch:  # a temporary file
        scratch.execute(f"CREATE TABLE row ({', '.join(columns)})")
        scratch.executemany(f"INSERT INTO row VALUES ({', '.join('?' * len(columns))})", chain(first, rest))
        ordered = scratch.execute(f"SELECT * FROM row ORDER BY {', '.join(columns[:keys])}, rowid")
        yield from iter(ordered.fetchone, None)
