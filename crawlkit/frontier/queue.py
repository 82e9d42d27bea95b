"""The URLs that wait to be requested: a first-in, first-out queue for each site.

The head of each queue is in memory, and all of it in crawl.db.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from crawlkit import urls
from crawlkit.store import batch as sql
from crawlkit.store.batch import Batch
from crawlkit.store.queued_url import QueuedUrl

HEAD = 2000

_SELECT = "SELECT url, row_id, depth, id, details FROM queue"


@dataclass(slots=True)
class _Queue:
    """One site's queue."""

    head: deque[QueuedUrl] = field(default_factory=deque)
    last_id: int = 0  # of the newest entry that has been in `head`
    on_disk: int = 0  # how many wait behind `head`


class UrlQueue:
    """The queues of all sites."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._database = batch.database
        self._last_id: int = self._database.value("SELECT coalesce(max(id), 0) FROM queue")
        counts = self._database.execute("SELECT site, count(*) FROM queue GROUP BY site ORDER BY min(id)")
        self._queues = {site: _Queue(on_disk=count) for site, count in counts}
        self.unfinished = sum(queue.on_disk for queue in self._queues.values())
        self.on_push: Callable[[str], None] = lambda site: None

    def sites(self) -> list[str]:
        return list(self._queues)

    def push(self, queued: QueuedUrl, urgent: bool = False) -> None:
        """Queue an entry: at the front if it is urgent and the queue has room in memory."""
        queued.id = self._last_id = self._last_id + 1
        site = urls.site(queued.url)
        self._batch.add(sql.ENQUEUE, queued.id, site, queued.url, queued.row_id, queued.depth, queued.details())
        self.unfinished += 1
        queue = self._queues.get(site) or self._queues.setdefault(site, _Queue())
        if queue.on_disk or len(queue.head) >= HEAD:
            queue.on_disk += 1
        else:
            queue.head.insert(0 if urgent else HEAD, queued)
            queue.last_id = queued.id
        self.on_push(site)

    def pop(self, site: str) -> QueuedUrl | None:
        """Take the site's next entry. It stays in crawl.db until it is finished."""
        queue = self._queues.get(site)
        if queue is None:
            return None
        if not queue.head:
            self._refill(site, queue)
        queued = queue.head.popleft()
        if not queue.head and not queue.on_disk:
            del self._queues[site]
        return queued

    def finish(self, queued: QueuedUrl) -> None:
        self._batch.add(sql.DEQUEUE, queued.id)
        self.unfinished -= 1

    def set_aside(self) -> None:
        """Stop counting an entry that was taken, and leave it in crawl.db for a resume."""
        self.unfinished -= 1

    def answered_count(self) -> int:
        """Return how many pages a crawl that was killed had stored and not finished. They are requested again."""
        query = """SELECT count(*) FROM queue JOIN answer ON url_id = row_id
                   WHERE coalesce(json_extract(details, '$.role'), json_extract(details, '$.again')) ISNULL"""
        return int(self._database.value(query))

    def second_requests(self) -> list[QueuedUrl]:
        """Return the unfinished entries of URLs that count as requested already, as of the last commit."""
        rows = self._database.execute(f"{_SELECT} WHERE json_extract(details, '$.again')")
        return [QueuedUrl.restore(*row) for row in rows]

    def _refill(self, site: str, queue: _Queue) -> None:
        self._batch.commit()
        query = f"{_SELECT} WHERE site = ? AND id > ? ORDER BY id LIMIT ?"
        rows = self._database.execute(query, (site, queue.last_id, HEAD))
        queue.head.extend(QueuedUrl.restore(*row) for row in rows)
        queue.last_id = queue.head[-1].id
        queue.on_disk -= len(queue.head)
