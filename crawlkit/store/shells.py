"""The pages that were read while they showed nothing."""

from collections.abc import Iterator

from crawlkit.store.database import Database

# One that has a fault or redirects is reported for that.
_SHELLS = """SELECT id, url FROM answer JOIN url ON id = url_id
             WHERE is_shell AND status = 200 AND fault ISNULL AND NOT refreshes"""


def shells(database: Database) -> Iterator[tuple[int, str]]:
    """Yield the id and URL of each."""
    return database.execute(_SHELLS)


def is_shell(database: Database, url_id: int) -> bool:
    return bool(database.value("SELECT is_shell FROM answer WHERE url_id = ?", url_id))
