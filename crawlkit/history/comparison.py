"""What differs between two crawls. Both are only read, and what is looked up waits in a temporary file."""

import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from tempfile import gettempdir
from typing import NamedTuple

from crawlkit import urls
from crawlkit.store.database import Database, as_storage_error, dumps
from crawlkit.store.listings import Listings
from crawlkit.store.results import FOUND_ON_LIMIT, Finding, Referrer
from crawlkit.text.masking import comparable

_SCRATCH = """
PRAGMA journal_mode = OFF;
CREATE TABLE old_finding (kind, url, id, PRIMARY KEY (kind, url, id)) WITHOUT ROWID;
CREATE TABLE old_referrer (id, url, PRIMARY KEY (id, url)) WITHOUT ROWID;
CREATE TABLE new_finding (kind, url, PRIMARY KEY (kind, url)) WITHOUT ROWID;
CREATE TABLE old_page (key PRIMARY KEY, url, status) WITHOUT ROWID;
CREATE TABLE new_page (key PRIMARY KEY, status) WITHOUT ROWID;
"""
_PAGES = "SELECT url, status FROM url CROSS JOIN answer ON url_id = id WHERE internal ORDER BY url"


class PageChange(NamedTuple):
    url: str
    old_status: int | None  # None: the crawl did not request it
    new_status: int | None


def mark_known(database: Database, baseline: Database) -> None:
    """Clear `is_new` on the referrers that the baseline has, and on each finding that has no others."""
    with closing(Comparison(baseline, database)) as comparison, database.transaction():
        for id, new_positions in comparison.known():
            database.execute("UPDATE finding SET is_new = ? WHERE id = ?", (bool(new_positions), id))
            database.execute("UPDATE referrer SET is_new = 0 WHERE finding_id = ?", (id,))
            still_new = ((id, position) for position in new_positions)
            database.write("UPDATE referrer SET is_new = 1 WHERE finding_id = ? AND position = ?", still_new)


def mark_uncompared(database: Database, kinds: Collection[str]) -> None:
    """Record the kinds that the baseline did not check. Their findings are neither new nor known."""
    of_these_kinds = "SELECT id FROM finding WHERE kind IN (SELECT value FROM json_each(?))"
    with database.transaction():
        database.execute(f"UPDATE finding SET is_new = 0 WHERE id IN ({of_these_kinds})", (dumps(kinds),))
        database.execute(f"UPDATE referrer SET is_new = 0 WHERE finding_id IN ({of_these_kinds})", (dumps(kinds),))
        database.set(uncompared_kinds=sorted(kinds))


class Comparison:
    """URLs on a start origin that only the old crawl has are read as if on the new crawl's."""

    def __init__(self, old: Database, new: Database) -> None:
        self._old, self._new = old, new
        self._old_rows, self._new_rows = Listings(old), Listings(new)
        self.origins = moved_origins(start_origins(old), start_origins(new))
        self._prefixes = tuple(origin + "/" for origin in self.origins)
        self._scratch = sqlite3.connect("")  # on disk once it outgrows the cache, and deleted on closing
        self._scratch.executescript(_SCRATCH)

    def close(self) -> None:
        self._scratch.close()

    def known(self) -> Iterator[tuple[int, list[int]]]:
        """Ids of the findings whose kind and URL the old crawl has too, and the positions of their new referrers."""
        for id, finding in self._new_rows.findings():
            if old_ids := self._old_ids(finding):
                yield id, [position for position, _ in self._new_referrers(id, old_ids)]

    def new_findings(self) -> Iterator[Finding]:
        """The findings that are not known, each with only the referrers that are new."""
        for id, finding in self._new_rows.findings():
            old_ids = self._old_ids(finding)
            referrers = (referrer for _, referrer in self._new_referrers(id, old_ids))
            first = list(islice(referrers, FOUND_ON_LIMIT))
            if first or not old_ids:
                count = len(first) + sum(1 for _ in referrers)
                yield replace(finding, found_on=first, found_on_count=count, is_new=True)

    def fixed_findings(self) -> Iterator[Finding]:
        """The old crawl's findings whose kind and URL the new one does not have."""
        findings = self._new.execute("SELECT kind, url FROM finding")
        self._fill("new_finding VALUES (?, ?)", ((kind, self._key(url)) for kind, url in findings))
        query = "SELECT 1 FROM new_finding WHERE kind = ? AND url = ?"
        for id, finding in self._old_rows.findings():
            if not self._scratch.execute(query, (finding.kind, self._key(finding.url))).fetchone():
                yield replace(finding, found_on=list(islice(self._old_rows.referrers(id), FOUND_ON_LIMIT)))

    def pages_added(self) -> Iterator[PageChange]:
        query = "SELECT key, NULL, status FROM new_page WHERE key NOT IN (SELECT key FROM old_page) ORDER BY 1"
        return map(PageChange._make, self._with_pages.execute(query))

    def pages_removed(self) -> Iterator[PageChange]:
        query = "SELECT url, status, NULL FROM old_page WHERE key NOT IN (SELECT key FROM new_page) ORDER BY 1"
        return map(PageChange._make, self._with_pages.execute(query))

    def pages_changed(self) -> Iterator[PageChange]:
        query = """SELECT key, o.status, n.status FROM new_page n JOIN old_page o USING (key)
                   WHERE o.status != n.status ORDER BY 1"""
        return map(PageChange._make, self._with_pages.execute(query))

    def _key(self, url: str) -> str:
        url = comparable(url)
        if not url.startswith(self._prefixes):
            return url
        origin = urls.origin(url)
        return self.origins[origin] + url[len(origin) :]

    def _old_ids(self, finding: Finding) -> list[int]:
        """More than one only if the old crawl has the URL on both origins."""
        query = "SELECT id FROM old_finding WHERE kind = ? AND url = ?"
        return [id for (id,) in self._with_findings.execute(query, (finding.kind, self._key(finding.url)))]

    def _new_referrers(self, finding_id: int, old_ids: list[int]) -> Iterator[tuple[int, Referrer]]:
        execute, query = self._with_findings.execute, "SELECT 1 FROM old_referrer WHERE id = ? AND url = ?"
        for position, referrer in enumerate(self._new_rows.referrers(finding_id)):
            key = self._key(referrer.url)
            if not any(execute(query, (old_id, key)).fetchone() for old_id in old_ids):
                yield position, referrer

    @cached_property
    def _with_findings(self) -> sqlite3.Connection:
        # What was in grace has not failed a crawl yet, and would never do so if it became known.
        findings = self._old.execute("SELECT kind, url, id FROM finding WHERE NOT in_grace")
        self._fill("old_finding VALUES (?, ?, ?)", ((kind, self._key(url), id) for kind, url, id in findings))
        referrers = self._old.execute(
            """SELECT finding_id, coalesce(u.url, s.url) FROM referrer
               LEFT JOIN url u ON u.id = source_id LEFT JOIN side_file s ON s.id = -source_id"""
        )
        self._fill("old_referrer VALUES (?, ?)", ((id, self._key(url)) for id, url in referrers))
        return self._scratch

    @cached_property
    def _with_pages(self) -> sqlite3.Connection:
        # Where the old crawl has a path on both origins, the one on its own origin goes in first and stays.
        for own in (True, False) if self.origins else (False,):
            pages = (row for row in self._old.execute(_PAGES) if row[0].startswith(self._prefixes) == own)
            self._fill("old_page VALUES (?, ?, ?)", ((self._key(url), url, status) for url, status in pages))
        self._fill("new_page VALUES (?, ?)", ((comparable(url), status) for url, status in self._new.execute(_PAGES)))
        return self._scratch

    def _fill(self, table: str, rows: Iterator[tuple[object, ...]]) -> None:
        with as_storage_error(Path(gettempdir())):
            self._scratch.executemany(f"INSERT OR IGNORE INTO {table}", rows)


def moved_origins(before: list[str], after: list[str]) -> dict[str, str]:
    """Each start origin that only the old crawl has, with the one that stands in its place."""
    gone, come = [o for o in before if o not in after], [o for o in after if o not in before]
    return dict(zip(gone, come, strict=False))


def on_new_origin(url: str, moved: Mapping[str, str]) -> str:
    return next((new + url.removeprefix(old) for old, new in moved.items() if url.startswith(old + "/")), url)


def start_origins(database: Database) -> list[str]:
    """Where the start URLs' redirects end, in the order in which they were given."""
    moved = database.get("moved") or {}
    starts = [database.get("base_url"), *(database.get("options", {}).get("url") or ())]
    return list(dict.fromkeys(urls.origin(moved.get(url, url)) for url in starts if url))
