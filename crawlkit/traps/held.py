"""The links that wait for the verdict on their series, and the pages that they are on, in crawl.db."""

from collections.abc import Iterable, Iterator

from crawlkit.store.database import Database, dumps
from crawlkit.store.queued_url import QueuedUrl
from crawlkit.store.writer import CrawlWriter
from crawlkit.traps.trail import Trail
from crawlkit.urls.outcomes import Reason

WANTED = ""  # in place of a series: the links of pages that turned out to be wanted

_ADD_PAGE = "REPLACE INTO empty_page VALUES (?, ?)"
_DROP_PAGE = "DELETE FROM empty_page WHERE url_id = ?"
_ADD_SERIES = "INSERT OR IGNORE INTO waiting_series (name) VALUES (?)"
_HOLD = """INSERT OR IGNORE INTO held_link (url_id, series, is_same_kind, links, depth, details)
           VALUES (?, ?, ?, ?, ?, ?)"""
_HOLD_AS_WANTED = """INSERT OR IGNORE INTO held_link (url_id, series, is_same_kind, links, depth, details)
                     SELECT url_id, '', 0, 0, depth, json_remove(details, '$.trail') FROM held_link WHERE url_id = ?"""
_IS_UNCUT = "series NOT IN (SELECT value FROM json_each(?))"


class HeldLinks:
    """The tables `held_link`, `waiting_series` and `empty_page`.

    A held URL counts as skipped, so any other link to it can still have it requested.
    """

    def __init__(self, writer: CrawlWriter) -> None:
        self._writer = writer
        self._database = writer.database

    def add_empty_page(self, url_id: int, series: str | None) -> None:
        """Record a page that shows nothing new, with the series that it is part of, if any."""
        self._writer.batch.add(_ADD_PAGE, url_id, series)

    def hold(self, queued: QueuedUrl) -> None:
        """Keep an entry from the queue until its series has a turn."""
        trail = Trail.of(queued)
        self._writer.skip(queued.url, Reason.TRAP)
        url_id = self._writer.id_of(queued.url)
        batch = self._writer.batch
        batch.add(_ADD_SERIES, trail.series)
        batch.add(_HOLD, url_id, trail.series, trail.is_same_kind, trail.links, queued.depth, queued.details())

    def mark_wanted(self, url_id: int, held: Iterable[str]) -> None:
        """Take a page out of its series, and have the URLs that it held requested whatever becomes of that."""
        self._writer.batch.add(_DROP_PAGE, url_id)
        for url in held:
            self._writer.batch.add(_ADD_SERIES, WANTED)
            self._writer.batch.add(_HOLD_AS_WANTED, self._writer.id_of(url))

    # The rest reads and writes crawl.db directly, so everything must have been committed.

    def series(self) -> Iterator[tuple[str, int]]:
        """Yield each series that may have links waiting, and how many turns it has had."""
        query = "SELECT rowid, name, turns FROM waiting_series WHERE rowid > ? ORDER BY rowid LIMIT 1"
        last = 0
        while row := self._database.execute(query, (last,)).fetchone():
            last, name, turns = row
            yield name, turns

    def take(self, series: str, count: int, *, same_kind: bool, farthest_first: bool) -> list[QueuedUrl]:
        """Take up to `count` entries. Each stays in the table until the next turn, so that a stop loses none."""
        order = "links DESC, held_link.rowid DESC" if farthest_first else "links, held_link.rowid"
        query = f"""SELECT held_link.rowid, skipped, url, url_id, depth, details
                    FROM held_link CROSS JOIN url ON id = url_id
                    WHERE series = ? AND is_same_kind = ? AND NOT is_taken ORDER BY {order} LIMIT ?"""
        taken: list[QueuedUrl] = []
        while rows := self._database.execute(query, (series, same_kind, count - len(taken))).fetchall():
            self._database.write("UPDATE held_link SET is_taken = 1 WHERE rowid = ?", (row[:1] for row in rows))
            for _, skipped, url, url_id, depth, details in rows:
                if skipped == Reason.TRAP:
                    taken.append(QueuedUrl.restore(url, url_id, depth, 0, details))
        return taken

    def end_turn(self, series: str, took_any: bool) -> None:
        """Count a series' turn, or forget the series if it had no links left."""
        if took_any:
            self._database.execute("UPDATE waiting_series SET turns = turns + 1 WHERE name = ?", (series,))
        else:
            self._database.execute("DELETE FROM waiting_series WHERE name = ?", (series,))

    def forget_taken(self) -> None:
        self._database.execute("DELETE FROM held_link WHERE is_taken")

    def leave_pending(self, cut: Iterable[str]) -> int:
        """Mark as pending what a crawl that stops early still holds in series that are not cut. Return how many."""
        query = f"""UPDATE url SET skipped = NULL
                    WHERE skipped = ? AND id IN (SELECT url_id FROM held_link WHERE {_IS_UNCUT})"""
        with self._database.transaction():
            return self._database.execute(query, (Reason.TRAP, dumps(list(cut)))).rowcount

    def hold_again(self) -> None:
        """Undo `leave_pending` for a resumed crawl, and take back what never got as far as the queue."""
        query = """UPDATE url SET skipped = :held
                   WHERE id IN (SELECT url_id FROM held_link) AND coalesce(skipped, :offered) = :offered
                     AND id NOT IN (SELECT url_id FROM answer) AND url NOT IN (SELECT url FROM queue)"""
        with self._database.transaction():
            self._database.execute(query, {"held": Reason.TRAP, "offered": Reason.MIDDLEWARE})
            self._database.execute("UPDATE held_link SET is_taken = 0 WHERE is_taken")

    def signatures(self) -> Iterator[tuple[str, str]]:
        """Yield the URL and signature of each page that has been judged, with the empty ones last."""
        query = """SELECT url, signature FROM answer CROSS JOIN url ON id = url_id
                   WHERE signature NOTNULL AND (id IN (SELECT url_id FROM empty_page)) = ?"""
        for is_empty in (False, True):
            yield from self._database.execute(query, (is_empty,))


def stored_targets(database: Database, url: str) -> list[str]:
    """Return the URLs that a page links to, as of the last commit."""
    query = """SELECT target.url FROM url CROSS JOIN link_list ON url_id = url.id, json_each(link_ids)
               CROSS JOIN link ON link.id = value CROSS JOIN url target ON target.id = target_id
               WHERE url.url = ?"""
    return [target for (target,) in database.execute(query, (url,))]
