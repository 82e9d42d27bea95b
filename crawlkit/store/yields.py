"""What each page added to the crawl. It tells an endless series from a large one."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple, Self

import orjson

from crawlkit.outcomes import Reason
from crawlkit.store.database import Database
from crawlkit.store.queued_url import QueuedUrl


class Yield(IntEnum):
    FILE = 0  # no HTML page
    EMPTY = 1
    COPY = 2  # one of the first copies of a new page, as in another version of a manual
    HIDDEN = 3  # it shows something new, but is not indexable
    VARIANT = 4  # as the next two, but with several parameters: it may be a listing under a filter
    LABELLED = 5  # it shows nothing new but the number in its URL
    FIGURES = 6  # it differs from other pages in its numbers
    NEW = 7

    @property
    def is_trusted(self) -> bool:
        """Whether the page's links are followed, whatever they have led to elsewhere."""
        return self >= Yield.LABELLED


class Trail(NamedTuple):
    """What led to a URL, if that was not a new page. `QueuedUrl.trail` holds it as a list."""

    depth: int
    distance: int  # in links, from the last new page
    is_doubtful: int  # 1 if the linking page is not trusted
    text: int  # of the linking page, like `figures`
    figures: int
    groups: list[int]  # those that the pages on the way were counted in

    @classmethod
    def of(cls, queued: QueuedUrl) -> Self | None:
        return cls(*queued.trail) if queued.trail else None


class YieldRow(NamedTuple):
    id: int
    url: str
    verdict: int
    text: int
    is_doubtful: bool


class Yields:
    """The queries on `page_yield`, as of the last commit."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def last_row(self) -> int:
        return int(self._database.value("SELECT coalesce(max(rowid), 0) FROM page_yield"))

    def history(self) -> Iterator[tuple[str, Trail | None, str | None, bool, str | None]]:
        """URL, trail, signature, noindex and canonical of each answer that was judged, in that order."""
        query = """SELECT url, trail, signature, noindex, canonical
                   FROM page_yield CROSS JOIN answer USING (url_id) CROSS JOIN url ON id = url_id
                   WHERE status = 200 ORDER BY page_yield.rowid"""
        for url, trail, signature, noindex, canonical in self._database.execute(query):
            yield url, trail and Trail(*orjson.loads(trail)), signature, noindex, canonical

    def pages(self) -> Iterator[YieldRow]:
        """A page that was requested twice has the better of its verdicts."""
        query = """SELECT id, url, max(verdict), text, json_extract(trail, '$[2]')
                   FROM page_yield CROSS JOIN url ON id = url_id WHERE verdict != ? GROUP BY id"""
        return map(YieldRow._make, self._database.execute(query, (Yield.FILE,)))

    def is_needless(self, url: str) -> bool:
        """For a URL that the sitemap lacks: whether that is because it is in a trap, or a copy of a sound page."""
        query = """SELECT skipped IN (?, ?) OR (indexable AND signature NOTNULL)
                   FROM url JOIN reach ON reach.url_id = id LEFT JOIN answer ON answer.url_id = id WHERE url = ?"""
        return bool(self._database.value(query, Reason.TRAP, Reason.ECHO, url))

    def cut(self) -> Iterator[QueuedUrl]:
        """The entries that were skipped because their group was closed, in the order in which they were found."""
        query = "SELECT url, id, queued FROM url WHERE skipped = ? AND queued NOTNULL ORDER BY id"
        for url, url_id, details in self._database.execute(query, (Reason.TRAP,)):
            queued = QueuedUrl.restore(url, url_id, 0, 0, details)
            queued.depth = Trail(*queued.trail or ()).depth
            yield queued

    def vouched_for(self, after_row: int) -> set[int]:
        """The ids of the cut URLs that a sitemap lists, or that a trusted page judged since that row links to."""
        query = """WITH cut AS (SELECT link.id FROM link CROSS JOIN url ON url.id = target_id
                                WHERE skipped = :trap AND queued NOTNULL),
                        list AS (SELECT link_ids FROM page_yield CROSS JOIN link_list USING (url_id)
                                 WHERE page_yield.rowid > :after AND verdict >= :trusted
                                 UNION ALL SELECT link_ids FROM entry_list)
                   SELECT target_id FROM list, json_each(link_ids) CROSS JOIN link ON link.id = value
                   WHERE +value IN cut"""
        parameters = {"trap": Reason.TRAP, "after": after_row, "trusted": Yield.LABELLED}
        return {url_id for (url_id,) in self._database.execute(query, parameters)}
