"""A set of more texts than memory should hold."""
# UNTIL-PATCHED: the whole file. See store/scratch.py.

import sqlite3
import weakref
from collections.abc import Iterable
from pathlib import Path
from tempfile import gettempdir

from crawlkit.store.database import as_storage_error


class TextSet:
    def __init__(self, texts: Iterable[str]) -> None:
        self._scratch = sqlite3.connect("", check_same_thread=False)  # a temporary file, once it outgrows the cache
        weakref.finalize(self, self._scratch.close)
        with as_storage_error(Path(gettempdir())):
            self._scratch.execute("CREATE TABLE member (text TEXT PRIMARY KEY) WITHOUT ROWID")
            self._scratch.executemany("INSERT OR IGNORE INTO member VALUES (?)", zip(texts))
            self._scratch.commit()

    def __contains__(self, text: str) -> bool:
        return bool(self._scratch.execute("SELECT 1 FROM member WHERE text = ?", (text,)).fetchone())
