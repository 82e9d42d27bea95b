"""What report.html reads: totals over a whole crawl, and the rows that most deserve a place in it."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from crawlkit.store.database import Database, dumps

_LONGEST_TEXT = 300
_LONGEST_MESSAGE = 5000  # room for a URL of the greatest length that is crawled
_EDITED_PAGES_PER_FINDING = 10

# A URL, its answer and its place in the site. No two of the tables share a column that is used here.
_RESOURCES = "answer a CROSS JOIN url u ON u.id = a.url_id CROSS JOIN reach r ON r.url_id = a.url_id"
# About how many bytes a row takes in the report.
_WEIGHT = f"""length(u.url) + min(coalesce(length(CAST(title AS BLOB)), 0), 4 * {_LONGEST_TEXT})
              + min(coalesce(length(error), 0), {_LONGEST_TEXT})
              + coalesce((SELECT length(url) FROM url WHERE id = redirect_id), 0)"""

# Where a link stands: the id (negative for a sitemap) and URL of its source, and its text, tag and line.
Place = tuple[int, str, str, str, int | None]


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
        query = f"""SELECT u.url, status, depth, {_clipped("content_type", _LONGEST_TEXT)} AS type, internal,
                           CAST(seconds * 1000 + 0.5 AS INTEGER) AS ms, size, times_linked AS linked,
                           coalesce(parent_id, 0) AS parent, {_clipped("title", _LONGEST_TEXT)} AS title,
                           (SELECT url FROM url WHERE id = redirect_id) AS redirect,
                           {_clipped("error", _LONGEST_TEXT)} AS error
                    FROM json_each(?) wanted CROSS JOIN {_RESOURCES} WHERE a.url_id = wanted.value"""
        cursor = self._execute(query, (dumps(list(ids)),))
        names = [column[0] for column in cursor.description]
        return dict(zip(names, zip(*cursor, strict=True), strict=True))

    def count_by_kind(self) -> dict[str, tuple[int, int]]:
        """Kind -> how many findings there are, and how many of those are new."""
        query = "SELECT kind, count(*), sum(is_new) FROM finding GROUP BY 1"
        return {kind: (count, new) for kind, count, new in self._execute(query)}

    def referrer_count(self, most_per_finding: int) -> int:
        query = "SELECT total(min(found_on_count, ?)) FROM finding"
        return int(self._database.value(query, most_per_finding))

    def findings(self, kind: str, limit: int) -> Iterator[tuple[int, str, str, str | None, int, int]]:
        """Id, URL, message, suggestion, referrer count and whether it is new: new ones first, then by URL."""
        query = f"""SELECT id, {_clipped("url", _LONGEST_MESSAGE)}, {_clipped("message", _LONGEST_MESSAGE)},
                           suggestion, found_on_count, is_new
                    FROM finding WHERE kind = ? ORDER BY is_new DESC, id LIMIT ?"""
        return self._execute(query, (kind, limit))

    def referrers(self, finding_id: int, limit: int) -> Iterator[Place]:
        query = f"""SELECT source_id, coalesce(u.url, s.url),
                           coalesce({_clipped("text", _LONGEST_TEXT)}, ''), coalesce(tag, 'sitemap'), line
                    FROM referrer LEFT JOIN url u ON u.id = source_id
                    LEFT JOIN side_file s ON s.id = -source_id LEFT JOIN link f ON f.id = link_id
                    WHERE finding_id = ? AND position < ? ORDER BY position"""
        return self._execute(query, (finding_id, limit))
