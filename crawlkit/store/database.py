"""The connection to crawl.db: queries, transactions, and the small facts kept in `meta`."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Any, Self

import orjson

from crawlkit.errors import CrawlkitError, StorageError

NAME = "crawl.db"
PREVIOUS_NAME = "previous.db"
SUFFIXES = ("", "-wal", "-shm", "-journal")  # of a database and its side files
_WINDOWS_FILE_IN_USE = (5, 32)  # Windows neither replaces nor deletes a file that is open, as one in Excel is
LEAST_SQLITE = (3, 35)  # for AS MATERIALIZED


class State(StrEnum):
    """How far a crawl has come."""

    RUNNING = "running"  # or killed
    INTERRUPTED = "interrupted"
    FAILED = "failed"  # no start URL gave a 2xx
    FINISHED = "finished"


class Database:
    """A connection to crawl.db. `crawlkit.store.opening` makes one."""

    def __init__(self, path: Path, connection: sqlite3.Connection, file: sqlite3.Connection | None = None) -> None:
        """`file` is the connection to crawl.db itself, if `connection` is to a private copy that stands in for it."""
        self.path = path
        self._connection = connection
        self._file = file or connection

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def start_writing(self) -> None:
        """Turn on the write-ahead log, with which a commit survives `kill -9` without waiting for the disk.

        A private copy that has stood in for the file replaces its content now, in one transaction.
        """
        with as_storage_error(self.path):
            if self._connection is not self._file:
                self._file.execute("BEGIN EXCLUSIVE")  # fails if the file is in use, where `backup` would wait
                self._file.execute("COMMIT")
                self._connection.backup(self._file)
                self._connection.close()
                self._connection = self._file
            self.execute("PRAGMA journal_mode = WAL")
            self.execute("PRAGMA synchronous = NORMAL")
            self.execute("PRAGMA wal_autocheckpoint = 4000")

    def stop_writing(self) -> bool:
        """Fold the log in, so that the crawl is one file that can be copied or read from a read-only place."""
        self._file.execute("PRAGMA busy_timeout = 0")
        try:
            self._file.execute("PRAGMA journal_mode = DELETE")
        except sqlite3.DatabaseError:
            return False  # someone is reading it, or the disk is full: the log stays, and is as good
        return True

    def snapshot(self) -> Self:
        """Make a private, temporary copy, which later crawls into the same folder leave alone."""
        with as_storage_error(self.path):
            return type(self)(self.path, temporary_copy(self._connection))

    def close(self) -> None:
        self._connection.close()
        self._file.close()

    def execute(self, statement: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> sqlite3.Cursor:
        return self._connection.execute(statement, parameters)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Commit what the block writes, or nothing of it if it raises."""
        with as_storage_error(self.path):
            self.execute("BEGIN")
            try:
                yield
                self.execute("COMMIT")
            finally:
                self._connection.rollback()

    def add_function(self, function: Callable[..., str]) -> None:
        """Let SQL call the function by its name."""
        self._connection.create_function(function.__name__, -1, function, deterministic=True)

    def write(self, statement: str, rows: Iterable[Sequence[Any]]) -> None:
        """Run the statement once for each row."""
        self._connection.executemany(statement, rows)

    def replace_rows(self, table: str, rows: Iterable[Sequence[Any]]) -> None:
        self.execute(f"DELETE FROM {table}")
        self.add_rows(table, rows)

    def add_rows(self, table: str, rows: Iterable[Sequence[Any]]) -> None:
        """Insert rows that have all the table's columns."""
        width = self.value("SELECT count(*) FROM pragma_table_info(?)", table)
        self.write(f"INSERT INTO {table} VALUES ({', '.join('?' * width)})", rows)

    def value(self, query: str, *parameters: Any) -> Any:
        """Return the first column of the first row, or None."""
        row = self.execute(query, parameters).fetchone()
        return row[0] if row else None

    def get(self, key: str, default: Any = None) -> Any:
        """Return a fact from `meta`."""
        value = self.value("SELECT value FROM meta WHERE key = ?", key)
        return default if value is None else orjson.loads(value)

    def set(self, **values: Any) -> None:
        """Store facts in `meta`, as JSON."""
        with as_storage_error(self.path):
            self.write("REPLACE INTO meta VALUES (?, ?)", ((key, dumps(value)) for key, value in values.items()))

    def add_notice(self, message: str) -> None:
        with as_storage_error(self.path):
            self.execute("INSERT OR IGNORE INTO notice VALUES (?)", (message,))

    def notices(self) -> list[str]:
        return [message for (message,) in self.execute("SELECT message FROM notice ORDER BY 1")]


def dumps(value: Any) -> str:
    """Write a value as JSON. A set becomes a list."""
    return orjson.dumps(value, default=list).decode()


def remove(path: Path) -> None:
    """Delete a database and its side files, which would corrupt another one of the same name."""
    for suffix in SUFFIXES:
        path.with_name(path.name + suffix).unlink(missing_ok=True)


@contextmanager
def as_storage_error(path: Path) -> Iterator[None]:
    """Turn a failure to write into an error for the user that names the path and the cause."""
    try:
        yield
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_ERROR:
            raise  # our own SQL is wrong
        cause = "the disk is full" if error.sqlite_errorcode == sqlite3.SQLITE_FULL else error
        hint = " (is the disk full?)" if error.sqlite_errorname.startswith("SQLITE_IOERR") else ""
        raise StorageError(f"cannot write {path}: {cause}{hint}") from None
    except sqlite3.DatabaseError as error:
        if type(error) is not sqlite3.DatabaseError:
            raise  # a broken constraint, which is our own fault too
        raise CrawlkitError(f"{path} is damaged; move it away to start anew") from None
    except OSError as error:
        is_held = getattr(error, "winerror", None) in _WINDOWS_FILE_IN_USE
        hint = " (is it open in another program?)" if is_held else ""
        raise StorageError(f"cannot write {path}: {error.strerror or error}{hint}") from None


def temporary_copy(connection: sqlite3.Connection) -> sqlite3.Connection:
    """Copy a database into one that is deleted when it is closed."""
    (page_size,) = connection.execute("PRAGMA page_size").fetchone()
    copy = connect("")
    copy.execute(f"PRAGMA page_size = {page_size}")
    connection.backup(copy)
    return copy


def connect(path: Path | str) -> sqlite3.Connection:
    """Connect to a database, in which every transaction has to be begun explicitly."""
    if sqlite3.sqlite_version_info < LEAST_SQLITE:
        least = ".".join(map(str, LEAST_SQLITE))
        raise CrawlkitError(f"crawlkit needs SQLite {least} or later, and this Python has {sqlite3.sqlite_version}")
    connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    connection.execute("PRAGMA cache_size = -8000")  # in kB. A sort may take as much again
    return connection
