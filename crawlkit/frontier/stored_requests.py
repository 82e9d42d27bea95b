"""What crawl.db keeps of the requests that a user's code has made or changed."""

from collections.abc import Iterator

from crawlkit.store import batch as sql
from crawlkit.store.batch import Batch
from crawlkit.store.database import Database

_QUEUE_COLUMNS = "id, site, url, row_id, depth, details, request"


class StoredRequests:
    """The tables `own_request` and `held_page`, and the queue's column `request`. Reads see the last commit."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._database = batch.database

    def last_id(self) -> int:
        return int(self._database.value("SELECT coalesce(max(id), 0) FROM own_request"))

    def finished_count(self) -> int:
        return int(self._database.value("SELECT count(*) FROM own_request WHERE request ISNULL"))

    def fingerprints(self) -> set[bytes]:
        rows = self._database.execute("SELECT fingerprint FROM own_request WHERE fingerprint NOTNULL")
        return {fingerprint for (fingerprint,) in rows}

    def unfinished(self) -> list[tuple[int, bytes | None, bytes]]:
        """Return the id, the fingerprint and the packed form of each, oldest first."""
        query = "SELECT id, fingerprint, request FROM own_request WHERE request NOTNULL ORDER BY id"
        return self._database.execute(query).fetchall()

    def add(self, request_id: int, fingerprint: bytes | None, packed: bytes) -> None:
        self._batch.add(sql.SET_OWN_REQUEST, request_id, fingerprint, packed)

    def finish(self, request_id: int, fingerprint: bytes | None) -> None:
        self._batch.add(sql.SET_OWN_REQUEST, request_id, fingerprint, None)

    def changed(self) -> Iterator[tuple[int, bytes]]:
        """Yield the id and the packed request of each entry of the queue that has one."""
        return self._database.execute("SELECT id, request FROM queue WHERE request NOTNULL")

    def add_changed(self, queue_id: int, packed: bytes) -> None:
        self._batch.add(sql.SET_QUEUED_REQUEST, packed, queue_id)

    def hold_page(self, queue_id: int) -> None:
        """Have the page requested again on a resume, although it is about to leave the queue."""
        self._batch.add(sql.HOLD_PAGE, queue_id)

    def release_page(self, queue_id: int) -> None:
        self._batch.add(sql.RELEASE_PAGE, queue_id)


def requeue_held_pages(database: Database) -> None:
    """Put back into the queue the pages whose callbacks have to make their requests again."""
    with database.transaction():
        database.execute(f"INSERT OR IGNORE INTO queue ({_QUEUE_COLUMNS}) SELECT {_QUEUE_COLUMNS} FROM held_page")
        database.execute("DELETE FROM held_page")
