"""Complete rows for the exports. Nothing is cut short and nothing is gathered in memory."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from crawlkit.store.database import Database
from crawlkit.store.results import PAGE_FACTS, Finding, Referrer, bare_findings, referrers_of

URL_COLUMNS = (
    *("url", "fate", "reason", "status_code", "error", "depth", "content_type", "redirects_to", "internal"),
    *("times_linked", "parent", "seconds", "size", "title", "description", "h1", "canonical", "indexable"),
    *("in_sitemap", *PAGE_FACTS),
)


class Listings:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._execute = database.execute

    def findings(self, kind: str | None = None) -> Iterator[tuple[int, Finding]]:
        return bare_findings(self._database, kind)

    def referrers(self, finding_id: int, new: bool | None = None) -> Iterator[Referrer]:
        return referrers_of(self._database, finding_id, new)

    def referrers_new_first(self, finding_id: int) -> Iterator[Referrer]:
        return chain(self.referrers(finding_id, new=True), self.referrers(finding_id, new=False))

    def finding_groups(self) -> list[tuple[str, bool, bool, bool, int]]:
        """Kind, whether in scope, whether new, whether in grace, and how many findings are all four."""
        query = "SELECT kind, internal, is_new, in_grace, count(*) FROM finding GROUP BY 1, 2, 3, 4"
        return self._execute(query).fetchall()

    def fixed(self) -> Iterator[tuple[str, str, str]]:
        """Kind, URL and former message of what was fixed since the baseline."""
        return self._execute("SELECT kind, url, message FROM fixed_finding ORDER BY kind, url")

    def fixed_count(self) -> int:
        return int(self._database.value("SELECT count(*) FROM fixed_finding"))

    def urls(self) -> Iterator[tuple[Any, ...]]:
        """`URL_COLUMNS` for every URL that was met, requested or not."""
        return self._execute(
            """SELECT u.url,
                      CASE WHEN status = -1 OR status >= 400 THEN 'failed' WHEN status NOTNULL THEN 'fetched'
                           WHEN u.skipped NOTNULL THEN 'skipped' ELSE 'pending' END,
                      u.skipped, status, error, depth, content_type, t.url, internal, times_linked, p.url,
                      round(seconds, 4), size, title, description, h1, canonical,
                      CASE WHEN status NOTNULL THEN indexable END, publish,
                      why_not_indexable, words, linking_pages, link_score
               FROM url u LEFT JOIN answer a ON a.url_id = u.id LEFT JOIN reach r ON r.url_id = u.id
               LEFT JOIN page_fact f ON f.url_id = u.id
               LEFT JOIN url t ON t.id = redirect_id LEFT JOIN url p ON p.id = parent_id ORDER BY u.url"""
        )

    def titles(self) -> Iterator[str | None]:
        """One for each of `Results.resources`, in the same order."""
        query = "SELECT title FROM url CROSS JOIN answer ON url_id = id ORDER BY url"
        return (title for (title,) in self._execute(query))

    def markup_errors(self, url: str) -> list[tuple[int, str]]:
        query = """SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]')
                   FROM url JOIN answer ON url_id = url.id JOIN json_each(markup_errors) WHERE url = ?"""
        return self._execute(query, (url,)).fetchall()
