"""Opening crawl.db, its format version, and the small facts kept in `meta`."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from importlib.resources import files
from pathlib import Path
from tempfile import gettempdir
from typing import Any, Self

import orjson

from crawlkit.errors import CrawlkitError, OptionError, StorageError

NAME = "crawl.db"
PREVIOUS_NAME = "previous.db"
SUFFIXES = ("", "-wal", "-shm", "-journal")  # of a database and its side files
FORMAT = 3
LEAST_SQLITE = (3, 35)  # for AS MATERIALIZED
APPLICATION_ID = int.from_bytes(b"ckit")


class State(StrEnum):
    RUNNING = "running"  # or killed
    INTERRUPTED = "interrupted"
    FAILED = "failed"  # no start URL gave a 2xx
    FINISHED = "finished"


class Database:
    def __init__(self, path: Path, connection: sqlite3.Connection, file: sqlite3.Connection | None = None) -> None:
        self.path = path
        self._file = file or connection  # not the same while an older format is read through a copy
        self._connection = connection
        self.execute = connection.execute

    @classmethod
    def create(cls, path: Path, meta: dict[str, Any]) -> Self:
        """Make a new database. It appears whole or not at all."""
        temporary = path.with_name(f".{path.name}.new")
        remove(temporary)
        try:
            with as_storage_error(path), cls(temporary, _connect(temporary)) as database:
                database._connection.executescript(f"PRAGMA page_size = 8192; BEGIN; {_migration_from(0)}")
                database.set(**meta)
                database.execute("COMMIT")
            remove(path)
            temporary.replace(path)
        finally:
            remove(temporary)
        return cls.open(path)

    @classmethod
    def open(cls, path: Path) -> Self:
        """Open a crawl, given its database or its folder. An older format is read through a migrated copy."""
        path = path / NAME if path.is_dir() else path
        if not path.is_file():
            below = ", ".join(str(found.parent) for found in sorted(path.parent.glob(f"*/{NAME}"))[:3])
            hint = f"; did you mean {below}?" if below and path.name == NAME else ""
            raise OptionError(f"there is no crawl here: {path} does not exist{hint}")
        try:
            connection = _connect(path)
            application, version = connection.execute(
                "SELECT * FROM pragma_application_id, pragma_user_version"
            ).fetchone()
            if application == APPLICATION_ID and version <= FORMAT:
                connection.execute("SELECT * FROM meta").fetchall()
        except sqlite3.OperationalError as error:
            raise StorageError(f"cannot open {path}: {error}") from None
        except sqlite3.DatabaseError:
            raise OptionError(f"{path} is damaged, or is not a crawlkit database; move it away to start anew") from None
        if application != APPLICATION_ID or version > FORMAT:
            connection.close()
            if application != APPLICATION_ID:
                raise OptionError(f"{path} is not a crawlkit database")
            raise OptionError(f"{path} has format {version}, from a newer crawlkit; this one reads {FORMAT}")
        database = cls(path, connection)
        if version == FORMAT:
            return database
        copy = database.snapshot()._connection
        with as_storage_error(Path(gettempdir())):
            copy.executescript(_migration_from(version))
        return cls(path, copy, connection)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def start_writing(self) -> None:
        """With a write-ahead log, a commit survives `kill -9` without waiting for the disk."""
        with as_storage_error(self.path):
            if self._connection is not self._file:
                self.execute = self._file.execute
                self.execute("BEGIN EXCLUSIVE").execute("COMMIT")  # fails if it is in use, where `backup` would wait
                self._connection.backup(self._file)  # the migrated copy replaces the content in one transaction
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
        """A private, temporary copy, which later crawls into the same folder leave alone."""
        copy = _connect("")
        with as_storage_error(self.path):
            copy.execute(f"PRAGMA page_size = {self.value('PRAGMA page_size')}")
            self._connection.backup(copy)
        return type(self)(self.path, copy)

    def close(self) -> None:
        self._connection.close()
        self._file.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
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
        self._connection.executemany(statement, rows)

    def replace_rows(self, table: str, rows: Iterable[Sequence[Any]]) -> None:
        self.execute(f"DELETE FROM {table}")
        self.add_rows(table, rows)

    def add_rows(self, table: str, rows: Iterable[Sequence[Any]]) -> None:
        """Each row has all the table's columns."""
        width = self.value("SELECT count(*) FROM pragma_table_info(?)", table)
        self.write(f"INSERT INTO {table} VALUES ({', '.join('?' * width)})", rows)

    def value(self, query: str, *parameters: Any) -> Any:
        """The first column of the first row, or None."""
        row = self.execute(query, parameters).fetchone()
        return row and row[0]

    def get(self, key: str, default: Any = None) -> Any:
        value = self.value("SELECT value FROM meta WHERE key = ?", key)
        return default if value is None else orjson.loads(value)

    def set(self, **values: Any) -> None:
        with as_storage_error(self.path):
            self.write("REPLACE INTO meta VALUES (?, ?)", ((k, dumps(v)) for k, v in values.items()))

    def add_notice(self, message: str) -> None:
        with as_storage_error(self.path):
            self.execute("INSERT OR IGNORE INTO notice VALUES (?)", (message,))

    def notices(self) -> list[str]:
        return [message for (message,) in self.execute("SELECT message FROM notice ORDER BY 1")]


def dumps(value: Any) -> str:
    return orjson.dumps(value, default=list).decode()


def remove(path: Path) -> None:
    """Delete a database and its side files, which would corrupt another one of the same name."""
    for suffix in SUFFIXES:
        path.with_name(path.name + suffix).unlink(missing_ok=True)


@contextmanager
def as_storage_error(path: Path) -> Iterator[None]:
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
        raise StorageError(f"cannot write {path}: {error.strerror or error}") from None


def _migration_from(version: int) -> str:
    """The script that brings a database of this format, 0 for an empty one, up to date."""
    names = (*range(version + 1, FORMAT + 1), "views")
    scripts = (files(__package__).joinpath(f"schema/{name}.sql").read_text(encoding="utf-8") for name in names)
    return f"{''.join(scripts)} PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT};"


def _connect(path: Path | str) -> sqlite3.Connection:
    if sqlite3.sqlite_version_info < LEAST_SQLITE:
        least = ".".join(map(str, LEAST_SQLITE))
        raise CrawlkitError(f"crawlkit needs SQLite {least} or later, and this Python has {sqlite3.sqlite_version}")
    connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    connection.execute("PRAGMA cache_size = -8000")  # in kB. A sort may take as much again
    return connection
