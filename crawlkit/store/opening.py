"""Making and opening crawl.db. This file and `schema/` are all that knows of earlier formats.

An earlier format is migrated as it is opened, in a private copy. The file itself changes only if the crawl is resumed.
"""

import sqlite3
from importlib.resources import files
from itertools import repeat
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from crawlkit.errors import OptionError, StorageError
from crawlkit.store.database import NAME, Database, as_storage_error, connect, remove, temporary_copy
from crawlkit.store.link_graph import LinkGraph
from crawlkit.store.reader import CrawlReader
from crawlkit.store.topology import Topology

FORMAT = 3
APPLICATION_ID = int.from_bytes(b"ckit")
_MOST_HINTS = 3  # folders that an error suggests


def create_database(path: Path, meta: dict[str, Any]) -> Database:
    """Make a new database with these facts in `meta`. It appears whole or not at all."""
    temporary = path.with_name(f".{path.name}.new")
    remove(temporary)
    try:
        with as_storage_error(path):
            connection = connect(temporary)
            with Database(temporary, connection) as database:
                connection.executescript(f"PRAGMA page_size = 8192; BEGIN; {_script_from(0)}")
                database.set(**meta)
                database.execute("COMMIT")
        remove(path)
        temporary.replace(path)
    finally:
        remove(temporary)
    return open_database(path)


def open_database(path: Path) -> Database:
    """Open a crawl of any format, given its database or its folder."""
    if path.is_dir():
        path /= NAME
    if not path.is_file():
        raise OptionError(f"there is no crawl here: {path} does not exist{_hint(path)}")
    try:
        file = connect(path)
        try:
            version = _format_of(file, path)
        except Exception:
            file.close()
            raise
    except sqlite3.OperationalError as error:
        raise StorageError(f"cannot open {path}: {error}") from None
    except sqlite3.DatabaseError:
        raise OptionError(f"{path} is damaged, or is not a crawlkit database; move it away to start anew") from None
    if version == FORMAT:
        return Database(path, file)
    return _migrated(file, path, version)


def _hint(path: Path) -> str:
    """Name the folders just below that do hold a crawl."""
    below = sorted(path.parent.glob(f"*/{NAME}"))[:_MOST_HINTS]
    if not below or path.name != NAME:
        return ""
    return f"; did you mean {', '.join(str(found.parent) for found in below)}?"


def _format_of(file: sqlite3.Connection, path: Path) -> int:
    application, version = file.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
    if application != APPLICATION_ID:
        raise OptionError(f"{path} is not a crawlkit database")
    if version > FORMAT:
        raise OptionError(f"{path} has format {version}, from a newer crawlkit; this one reads {FORMAT}")
    file.execute("SELECT * FROM meta").fetchall()  # raises if the file is damaged
    return int(version)


def _migrated(file: sqlite3.Connection, path: Path, version: int) -> Database:
    with as_storage_error(path):
        copy = temporary_copy(file)
    with as_storage_error(Path(gettempdir())):
        copy.executescript(_script_from(version))
    database = Database(path, copy, file)
    if version == 1:
        _add_page_facts(database)
    return database


def _script_from(version: int) -> str:
    """Return the script that brings a database of this format, 0 for an empty one, up to date."""
    names = [*range(version + 1, FORMAT + 1), "views"]
    scripts = [files(__package__).joinpath(f"schema/{name}.sql").read_text(encoding="utf-8") for name in names]
    return f"{''.join(scripts)} PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT};"


def _add_page_facts(database: Database) -> None:
    """Fill the table that format 1 lacked, which takes more than SQL. Its verdicts stay as they were stored."""
    reader = CrawlReader(database)
    topology = Topology(database)
    followed = LinkGraph(topology, (url_id for url_id, _ in reader.pages()), with_nofollow=False)
    page_ids = followed.page_ids
    every = LinkGraph(topology, page_ids, with_nofollow=True)
    reasons = (
        None if indexable else reader.response(url_id).why_not_indexable()
        for url_id, _, indexable in reader.pages(columns="indexable")
    )
    linking_pages = map(round, every.sums(repeat(1, len(page_ids))))
    rows = zip(page_ids, reasons, linking_pages, followed.scores(), strict=True)
    with database.transaction():
        columns = "url_id, why_not_indexable, linking_pages, link_score"
        database.write(f"INSERT INTO page_fact ({columns}) VALUES (?, ?, ?, ?)", rows)
