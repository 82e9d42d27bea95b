"""What the logs ask of an analysed crawl. URLs come sorted."""

from collections.abc import Iterator
from typing import NamedTuple

import orjson

from crawlkit.store.database import Database, dumps
from crawlkit.urls.outcomes import REDIRECT_STATUSES, Reason


class LoggedUrl(NamedTuple):
    id: int
    url: str
    skipped: str | None
    parent_id: int | None
    parent: str | None
    written: str | None
    times_linked: int
    status: int | None  # None: not requested
    error: str | None
    seconds: float | None
    tries: int
    is_html: int
    charset: str | None
    lane: int | None


# Each hop of a loop answered well enough: only the finding knows that the chain failed.
_URLS = """
    WITH chain_error AS MATERIALIZED (
        SELECT url_id, message FROM finding JOIN url USING (url) JOIN answer ON url_id = url.id
        WHERE kind = 'broken' AND redirect_id NOTNULL)
    SELECT u.id, u.url, u.skipped, parent_id, p.url, written, times_linked, status,
           coalesce(error, message) AS failure, seconds,
           coalesce(tries, 0), coalesce(is_html, 0), charset, lane
    FROM url u CROSS JOIN reach r ON r.url_id = u.id
    LEFT JOIN answer a ON a.url_id = u.id LEFT JOIN chain_error c ON c.url_id = u.id
    LEFT JOIN url p ON p.id = parent_id LEFT JOIN link f ON f.id = link_id"""


class LogRows:
    def __init__(self, database: Database) -> None:
        self._execute = database.execute

    def every_url(self) -> Iterator[LoggedUrl]:
        return self._urls("TRUE")

    def failed(self) -> Iterator[LoggedUrl]:
        return self._urls("status = -1 OR status >= 400 OR failure NOTNULL")

    def redirected(self) -> Iterator[LoggedUrl]:
        return self._urls("status IN (SELECT value FROM json_each(?))", dumps(sorted(REDIRECT_STATUSES)))

    def listed_only(self) -> Iterator[LoggedUrl]:
        return self._urls("u.skipped = ?", Reason.LISTED)

    def malformed_links(self) -> Iterator[tuple[int, str]]:
        """Link id and the link as written."""
        return self._execute("SELECT id, written FROM link WHERE target_id = 0")

    def filtered_links(self) -> Iterator[tuple[int, str]]:
        """Likewise for links dropped by the `filters` rules, or by a user's filter under its own name."""
        others = [reason for reason in Reason if reason != Reason.FILTER]
        query = """SELECT link.id, written FROM link CROSS JOIN url ON url.id = target_id
                   WHERE skipped NOTNULL AND skipped NOT IN (SELECT value FROM json_each(?))"""
        return self._execute(query, (dumps(others),))

    def markup_errors(self) -> Iterator[tuple[int, str, int, str]]:
        """Id and URL of the page, line and message."""
        query = """SELECT id, url, markup_errors FROM answer CROSS JOIN url ON id = url_id
                   WHERE markup_errors NOTNULL ORDER BY url"""
        for url_id, url, errors in self._execute(query):
            for line, message in orjson.loads(errors):
                yield url_id, url, line, message

    def _urls(self, condition: str, *parameters: str) -> Iterator[LoggedUrl]:
        return map(LoggedUrl._make, self._execute(f"{_URLS} WHERE {condition} ORDER BY u.url", parameters))
