"""Writes that wait in memory and reach crawl.db together, so that `kill -9` loses one batch at most."""

from collections import defaultdict
from dataclasses import fields
from typing import Any

from crawlkit.parsing.document import FACTS, JSON_FACTS
from crawlkit.store.database import Database
from crawlkit.urls.outcomes import Outcome

OUTCOME_COLUMNS = tuple(field.name for field in fields(Outcome))
PLAIN_COLUMNS = tuple(name for name in FACTS if name not in JSON_FACTS)
JSON_COLUMNS = tuple(name for name in FACTS if name in JSON_FACTS)  # NULL where the list or dict is empty
_RESPONSE_COLUMNS = ("url_id", "redirect_id", *OUTCOME_COLUMNS, *PLAIN_COLUMNS, *JSON_COLUMNS)

ADD_URL = "INSERT INTO url VALUES (?, ?, ?, ?)"
SET_SKIPPED = "UPDATE url SET skipped = ?, queued = ? WHERE id = ?"
ADD_START = "REPLACE INTO start VALUES (?, ?, ?)"
ADD_LINK = "INSERT INTO link VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
SET_RESPONSE = (
    f"REPLACE INTO answer ({', '.join(_RESPONSE_COLUMNS)}) VALUES ({', '.join('?' * len(_RESPONSE_COLUMNS))})"
)
SET_LINKS = "REPLACE INTO link_list VALUES (?, ?, ?)"
SET_ANCHORS = "REPLACE INTO anchor_list VALUES (?, ?)"
ADD_SIDE_FILE = "INSERT INTO side_file (id, url, role, named, parent_id) VALUES (?, ?, ?, ?, ?)"
NAME_SIDE_FILE = "UPDATE side_file SET named = 1, parent_id = ? WHERE id = ?"
END_SIDE_FILE = """UPDATE side_file SET status = ?, content_type = ?, error = ?, redirect = ?, sketch = ?, words = ?
                   WHERE id = ?"""
DROP_ENTRIES = "DELETE FROM entry_list WHERE side_id = ?"
ADD_ENTRIES = "INSERT INTO entry_list VALUES (?, ?, ?)"
ADD_ALTERNATE = "INSERT OR IGNORE INTO sitemap_alternate VALUES (?, ?, ?)"
ENQUEUE = "INSERT INTO queue (id, site, url, row_id, depth, details) VALUES (?, ?, ?, ?, ?, ?)"
SET_QUEUED_REQUEST = "UPDATE queue SET request = ? WHERE id = ?"
SET_OWN_REQUEST = "REPLACE INTO own_request VALUES (?, ?, ?)"
HOLD_PAGE = "REPLACE INTO held_page SELECT id, site, url, row_id, depth, details, request FROM queue WHERE id = ?"
RELEASE_PAGE = "DELETE FROM held_page WHERE id = ?"
DEQUEUE = "DELETE FROM queue WHERE id = ?"
ADD_NOTICE = "INSERT OR IGNORE INTO notice VALUES (?)"
CHOOSE = "REPLACE INTO chosen VALUES (?, 1)"
WITHHOLD = "INSERT OR IGNORE INTO chosen VALUES (?, 0)"

# The statements that must run in a fixed order, since they touch the rows of those before them.
_ORDER = (
    *(ADD_URL, SET_SKIPPED),
    *(ADD_SIDE_FILE, NAME_SIDE_FILE, END_SIDE_FILE),
    *(DROP_ENTRIES, ADD_ENTRIES),
    *(ENQUEUE, SET_QUEUED_REQUEST, HOLD_PAGE, RELEASE_PAGE, DEQUEUE),
)


class Batch:
    """The rows that wait to be written, by statement. They are committed in one transaction."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.rows: dict[str, list[tuple[Any, ...]]] = defaultdict(list, {statement: [] for statement in _ORDER})
        self.facts: dict[str, Any] = {}  # for `meta`, as they stand at the commit

    def add(self, statement: str, *row: Any) -> None:
        """Add a row. A statement that is not in `_ORDER` runs after those, in the order of its first use."""
        self.rows[statement].append(row)

    def commit(self) -> None:
        if not self.facts and not any(self.rows.values()):
            return
        try:
            self._write()
        except UnicodeEncodeError:  # half a surrogate pair, from a CSS escape or a user's extractor
            for rows in self.rows.values():
                rows[:] = [tuple(map(_storable, row)) for row in rows]
            self._write()
        self.facts.clear()
        for rows in self.rows.values():
            rows.clear()

    def _write(self) -> None:
        with self.database.transaction():
            for statement, rows in self.rows.items():
                if rows:
                    self.database.write(statement, rows)
            self.database.set(**self.facts)


def _storable(value: Any) -> Any:
    return value.encode(errors="replace").decode() if isinstance(value, str) else value
