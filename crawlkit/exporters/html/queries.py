"""What report.html reads: totals over a whole crawl, and the rows that most deserve a place in it."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from crawlkit.store.database import Database, dumps

LONGEST_TEXT = 300
_EDITED_PAGES_PER_FINDING = 10

# A URL, its answer and its place in the site. No two of the tables share a column that is used here.
_RESOURCES = "answer a CROSS JOIN url u ON u.id = a.url_id CROSS JOIN reach r ON r.url_id = a.url_id"
# About how many bytes a row takes in the report.
_WEIGHT = f"""length(u.url) + min(coalesce(length(CAST(title AS BLOB)), 0), 4 * {LONGEST_TEXT})
              + min(coalesce(length(error), 0), {LONGEST_TEXT})
              + coalesce((SELECT length(url) FROM url WHERE id = redirect_id), 0)"""


class Totals(NamedTuple):
    urls: int
    pages: int
    external: int
    links: int  # between requested URLs, repeats included
    weight: int


class Candidate(NamedTuple):
    id: int
    parent_id: int | None
    weight: int


def _clipped(column: str, length: int) -> str:
    return f"iif(length({column}) > {length}, substr({column}, 1, {length}) || '…', {column})"


class Overview:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._execute = database.execute

    def totals(self) -> Totals:
        query = f"""SELECT count(*), total(is_html), total(NOT internal), total(times_linked),
                           total({_WEIGHT}) FROM {_RESOURCES}"""
        return Totals._make(map(int, self._execute(query).fetchone()))

    def count_by_status(self) -> list[tuple[int, int]]:
        return self._execute("SELECT status, count(*) FROM answer GROUP BY 1 ORDER BY 1").fetchall()

    def count_by_milliseconds(self) -> list[tuple[int, int]]:
        """Response times, of the URLs that answered."""
        query = """SELECT CAST(seconds * 1000 + 0.5 AS INTEGER), count(*) FROM answer
                   WHERE status != -1 GROUP BY 1 ORDER BY 1"""
        return self._execute(query).fetchall()

    def requested_ids(self) -> Iterator[int]:
        return (url_id for (url_id,) in self._execute("SELECT url_id FROM answer"))

    def faulty(self, limit: int) -> Iterator[Candidate]:
        """What failed, and then what has a finding other than `redirect`."""
        failed = "(status = -1 OR status >= 400)"
        found = "u.url IN (SELECT url FROM finding WHERE kind != 'redirect')"
        return self._candidates(f"{failed} OR {found}", limit, f"{failed} DESC,")

    def holding_faults(self, limit: int) -> Iterator[Candidate]:
        """The first pages that link to each finding."""
        condition = f"""a.url_id IN (SELECT source_id FROM finding CROSS JOIN referrer ON finding_id = id
                                     WHERE position < {_EDITED_PAGES_PER_FINDING})"""
        return self._candidates(condition, limit)

    def shallowest(self, limit: int) -> Iterator[Candidate]:
        return self._candidates("TRUE", limit)

    def candidate(self, url_id: int) -> Candidate | None:
        query = f"SELECT u.id, parent_id, {_WEIGHT} FROM {_RESOURCES} WHERE a.url_id = ?"
        row = self._execute(query, (url_id,)).fetchone()
        return Candidate._make(row) if row else None

    def _candidates(self, condition: str, limit: int, first: str = "") -> Iterator[Candidate]:
        query = f"""SELECT u.id, parent_id, {_WEIGHT} FROM {_RESOURCES} WHERE {condition}
                    ORDER BY {first} depth ISNULL, depth, u.url LIMIT ?"""
        return map(Candidate._make, self._execute(query, (limit,)))

    def columns(self, ids: Sequence[int]) -> dict[str, Sequence[Any]]:
        """The rows of these requested URLs, in the order given, as one sequence for each field."""
        query = f"""SELECT u.url, status, depth, {_clipped("content_type", LONGEST_TEXT)} AS type, internal,
                           CAST(seconds * 1000 + 0.5 AS INTEGER) AS ms, size, times_linked AS linked,
                           coalesce(parent_id, 0) AS parent, {_clipped("title", LONGEST_TEXT)} AS title,
                           (SELECT url FROM url WHERE id = redirect_id) AS redirect,
                           {_clipped("error", LONGEST_TEXT)} AS error, nullif(is_html, 0) AS page, words,
                           {_clipped("why_not_indexable", LONGEST_TEXT)} AS unindexable,
                           linking_pages AS inbound, link_score AS score
                    FROM json_each(?) wanted CROSS JOIN {_RESOURCES} LEFT JOIN page_fact f ON f.url_id = a.url_id
                    WHERE a.url_id = wanted.value"""
        cursor = self._execute(query, (dumps(list(ids)),))
        names = [column[0] for column in cursor.description]
        return dict(zip(names, zip(*cursor, strict=True), strict=True))

    def count_by_kind(self) -> dict[str, tuple[int, int]]:
        """Kind -> how many findings there are, and how many of those are new."""
        query = "SELECT kind, count(*), sum(is_new) FROM finding GROUP BY 1"
        return {kind: (count, new) for kind, count, new in self._execute(query)}

    def referrer_count(self, kinds: Collection[str], most_per_finding: int) -> int:
        query = "SELECT total(min(found_on_count, ?)) FROM finding WHERE kind IN (SELECT value FROM json_each(?))"
        return int(self._database.value(query, most_per_finding, dumps(kinds)))

    def new_referrer_count(self, finding_id: int) -> int:
        return int(self._database.value("SELECT total(is_new) FROM referrer WHERE finding_id = ?", finding_id))

    def url_id(self, url: str) -> int:
        """0 for a URL that the crawl did not meet as a link, such as a sitemap's."""
        return int(self._database.value("SELECT id FROM url WHERE url = ?", url) or 0)
