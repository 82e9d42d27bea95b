"""Finding the page of a new crawl that has the text of an old one, without comparing every pair.

Each page comes as a set of hashes. A hash counts for less the more pages of one crawl have it, and for nothing if many
do, so templates and stock phrases pair no pages. Two pages are compared only if they share a hash that counts. All of
it happens in temporary tables.
"""

import weakref
from collections.abc import Collection, Iterable
from pathlib import Path
from tempfile import gettempdir
from typing import NamedTuple

from crawlkit.store.database import as_storage_error, dumps
from crawlkit.store.scratch import connect_scratch

EVERY_HASH = 2**32

# Likeness is the share of both texts that they have in common, and overlap is that of the shorter one. Pages of one
# series each have something of their own, while a page that was cut or added to still holds its other version.
_LEAST_LIKENESS = 0.45
_LEAST_MEAN = 0.7  # of likeness and overlap
_LEAST_MEAN_OF_COARSE_HASHES = 0.8
_LEAD = 0.1  # by which the closest page must be ahead of the next
_LEAD_OF_THE_SAME_TEXT = 0.03
_MOST_PAGES_WITH_A_HASH = 8
_FEWEST_PAGES_WITH_A_TEMPLATE = 3

_TABLES = """
CREATE TABLE page (id INTEGER PRIMARY KEY, url TEXT, is_new INTEGER, is_copy INTEGER, ceiling INTEGER, size REAL);
CREATE TABLE hash (value INTEGER, page_id INTEGER, is_new INTEGER, is_copy INTEGER);
CREATE TABLE weight (value INTEGER PRIMARY KEY, weight REAL);
CREATE TABLE pair (old_id INTEGER, new_id INTEGER, likeness REAL, overlap REAL);
"""
# A page's size is the weight of its whole text, as estimated from its sample, for each possible hash.
_PAIRING = """
CREATE INDEX hash_by_value ON hash (value, is_new, is_copy, page_id);
INSERT INTO weight
    SELECT value, 1.0 / max(old_pages, new_pages, 1)
    FROM (SELECT value, sum(NOT is_new AND NOT is_copy) AS old_pages, sum(is_new AND NOT is_copy) AS new_pages
          FROM hash GROUP BY value)
    WHERE old_pages <= {most_old} AND new_pages <= {most_new};
UPDATE page SET size = total / ceiling
    FROM (SELECT page_id, sum(weight) AS total FROM weight CROSS JOIN hash USING (value) GROUP BY +page_id)
    WHERE page_id = id;
INSERT INTO pair
    SELECT old_id, new_id, min(1, 2 * shared / ((old.size + new.size) * min(old.ceiling, new.ceiling))) AS likeness,
           min(1, shared / (min(old.size, new.size) * min(old.ceiling, new.ceiling)))
    FROM (SELECT old.page_id AS old_id, new.page_id AS new_id, sum(weight) AS shared FROM weight
          CROSS JOIN hash old ON old.value = weight.value AND old.is_new = 0
          CROSS JOIN hash new ON new.value = weight.value AND new.is_new = 1 GROUP BY 1, 2)
    CROSS JOIN page old ON old.id = old_id CROSS JOIN page new ON new.id = new_id
    WHERE likeness >= {least};
DROP TABLE hash;
DROP TABLE weight;
CREATE INDEX page_by_url ON page (url);
CREATE INDEX pair_by_old ON pair (old_id, likeness);
CREATE INDEX pair_by_new ON pair (new_id, likeness);
"""
_CLOSEST_NEW = """SELECT id, url, likeness, overlap FROM pair JOIN page ON id = new_id WHERE old_id = ?
                  ORDER BY likeness DESC, url LIMIT 2"""
_CLOSEST_OTHER_OLD = """SELECT url, likeness FROM pair JOIN page ON id = old_id
                        WHERE new_id = ? AND old_id != ? AND NOT is_copy ORDER BY likeness DESC, url LIMIT 1"""


class Fingerprint(NamedTuple):
    """A page's text, as hashes."""

    url: str
    hashes: Collection[int]
    ceiling: int = EVERY_HASH  # these are all of its hashes up to this one
    is_copy: bool = False  # it may only repeat another page of its crawl, so it makes no hash common


class Match(NamedTuple):
    """The new page that has an old one's text, and the evidence. If there is none, `evidence` says why."""

    url: str | None
    evidence: str


class Pairing:
    """The pages of two crawls, paired by their fingerprints."""

    def __init__(self, old: Iterable[Fingerprint], new: Iterable[Fingerprint], evidence: str, coarse: bool) -> None:
        """`evidence` is a template for `Match.evidence`, with the field `likeness`.

        Hashes that are `coarse` leave something of a text out. Then pages must be closer, and old pages that seem the
        same cannot share a new one.
        """
        self._evidence = evidence
        self._is_coarse = coarse
        self._least_mean = _LEAST_MEAN_OF_COARSE_HASHES if coarse else _LEAST_MEAN
        self._tables = connect_scratch()
        weakref.finalize(self, self._tables.close)
        with as_storage_error(Path(gettempdir())):
            self._tables.executescript(_TABLES)
            old_count = self._add(old, is_new=False)
            new_count = self._add(new, is_new=True)
            least = _LEAST_LIKENESS - _LEAD
            script = _PAIRING.format(most_old=_most_pages(old_count), most_new=_most_pages(new_count), least=least)
            self._tables.executescript(script)

    def match(self, url: str) -> Match | None:
        """Find the new page for an old one. None if that has no fingerprint."""
        old = self._tables.execute("SELECT id, size, is_copy FROM page WHERE url = ? AND NOT is_new", (url,)).fetchone()
        if old is None:
            return None
        old_id, size, is_copy = old
        if not size:
            return Match(None, "it has no text of its own")
        closest = self._tables.execute(_CLOSEST_NEW, (old_id,)).fetchall()
        new_id, new_url, likeness, overlap = closest[0] if closest else (0, "", 0, 0)
        if likeness < _LEAST_LIKENESS or (likeness + overlap) / 2 < self._least_mean:
            return Match(None, "no new page has its text")
        for _, next_url, next_likeness, _ in closest[1:]:
            if not _is_ahead(likeness, next_likeness):
                return Match(None, f"two pages are as close: {new_url} and {next_url}")
        for rival_url, rival_likeness in self._tables.execute(_CLOSEST_OTHER_OLD, (new_id, old_id)):
            if _is_ahead(rival_likeness, likeness):
                return Match(None, f"the closest page, {new_url}, is closer to the old {rival_url}")
            may_share = is_copy or (not self._is_coarse and abs(likeness - rival_likeness) < _LEAD_OF_THE_SAME_TEXT)
            if not may_share and not _is_ahead(likeness, rival_likeness):
                return Match(None, f"the closest page, {new_url}, is as close to the old {rival_url}")
        return Match(new_url, self._evidence.format(likeness=likeness))

    def _add(self, pages: Iterable[Fingerprint], is_new: bool) -> int:
        """Store the pages of one crawl, and count those that are no copies."""
        count = 0
        for page in pages:
            row = (page.url, is_new, page.is_copy, page.ceiling)
            page_id = self._tables.execute("INSERT INTO page VALUES (NULL, ?, ?, ?, ?, NULL)", row).lastrowid
            hashes = (page_id, is_new, page.is_copy, dumps(list(page.hashes)))
            self._tables.execute("INSERT INTO hash SELECT value, ?, ?, ? FROM json_each(?)", hashes)
            count += not page.is_copy
        return count


def _most_pages(page_count: int) -> int:
    """Return on how many pages of a crawl a hash may be before it is taken for the template."""
    return min(_MOST_PAGES_WITH_A_HASH, max(page_count // 2, _FEWEST_PAGES_WITH_A_TEMPLATE - 1))


def _is_ahead(likeness: float, other: float) -> bool:
    """Tell whether a page is clearly closer than another. The less it differs itself, the less of a lead it needs."""
    return likeness - other >= min(_LEAD, max(1 - likeness, _LEAD_OF_THE_SAME_TEXT))
