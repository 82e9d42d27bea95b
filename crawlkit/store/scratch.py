"""Temporary SQLite tables, for what may outgrow memory.

SQLite keeps a temporary database in its cache, and moves it to a file only once that is full.
"""

import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from crawlkit.store.database import as_storage_error


class ScratchTable:
    """Pairs of a key and a value, in the order in which they were added. A key may have several values.

    Keys and values are numbers, text or bytes.
    """

    def __init__(self, pairs: Iterable[tuple[Any, Any]] = ()) -> None:
        self._connection = connect_scratch()
        weakref.finalize(self, self._connection.close)
        self._connection.execute("CREATE TABLE pair (key, value)")
        self._is_indexed = False
        self._count = 0
        self.extend(pairs)

    def __len__(self) -> int:
        return self._count

    def __contains__(self, key: object) -> bool:
        return bool(self.all(key))

    def add(self, key: Any, value: Any) -> None:
        self.extend([(key, value)])

    def extend(self, pairs: Iterable[tuple[Any, Any]]) -> None:
        with as_storage_error(Path(gettempdir())):
            self._count += self._connection.executemany("INSERT INTO pair VALUES (?, ?)", pairs).rowcount

    def get(self, key: Any) -> Any:
        """Return the key's first value, or None."""
        row = self._select(key).fetchone()
        return row[0] if row else None

    def all(self, key: Any) -> list[Any]:
        """Return every value of the key."""
        return [value for (value,) in self._select(key)]

    def values(self) -> Iterator[Any]:
        """Yield the values of all keys."""
        return (value for (value,) in self._connection.execute("SELECT value FROM pair ORDER BY rowid"))

    def _select(self, key: Any) -> sqlite3.Cursor:
        if not self._is_indexed:  # made late, since that is quicker than keeping it up while the table is filled
            with as_storage_error(Path(gettempdir())):
                self._connection.execute("CREATE INDEX pair_by_key ON pair (key)")
            self._is_indexed = True
        return self._connection.execute("SELECT value FROM pair WHERE key = ? ORDER BY rowid", (key,))


def in_order(rows: Iterable[tuple[Any, ...]], keys: int = 1) -> Iterator[tuple[Any, ...]]:
    """Sort rows of numbers, text or bytes by their first `keys` columns. Equal rows keep their order."""
    rest = iter(rows)
    first = next(rest, None)
    if first is None:
        return
    columns = [f"c{number}" for number in range(len(first))]
    with as_storage_error(Path(gettempdir())), closing(connect_scratch()) as scratch:
        scratch.execute(f"CREATE TABLE row ({', '.join(columns)})")
        scratch.executemany(f"INSERT INTO row VALUES ({', '.join('?' * len(columns))})", chain([first], rest))
        ordered = scratch.execute(f"SELECT * FROM row ORDER BY {', '.join(columns[:keys])}, rowid")
        # Not `yield from ordered`: that would close the cursor of a generator that is dropped, on a closed database.
        yield from iter(ordered.fetchone, None)


def connect_scratch() -> sqlite3.Connection:
    """Open a private database that is deleted when it is closed. Its one transaction is never committed."""
    connection = sqlite3.connect("", check_same_thread=False)
    connection.execute("PRAGMA journal_mode = OFF")
    return connection
