"""The record of a running crawl: which URLs are known, their answers and their links.

Recent URLs and link forms are cached, up to a fixed number, so memory does not grow with the site.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from crawlkit.links.link import MALFORMED, REDIRECT, Link
from crawlkit.links.urls import without_login
from crawlkit.outcomes import Outcome, Reason, outweighs
from crawlkit.parsing.document import Document
from crawlkit.store import batch as sql
from crawlkit.store.batch import Batch
from crawlkit.store.database import Database, dumps

URL_CACHE = 250_000
FORM_CACHE = 100_000

# Decided when the request was about to be sent: no other link to the URL would fare better.
_FINAL = (None, Reason.ROBOTS, Reason.PRIVATE)


class CrawlWriter:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.batch = Batch(database)
        self.url_count: int = database.value("SELECT coalesce(max(id), 0) FROM url")
        self._form_count: int = database.value("SELECT coalesce(max(id), 0) FROM form")
        self._accepted: dict[str, int] = {}
        self._skipped: dict[str, tuple[int, str]] = {}
        self._forms: dict[tuple[Any, ...], int] = {}
        self._all_cached = not self.url_count

    def commit(self) -> None:
        self.batch.commit()
        if len(self._accepted) + len(self._skipped) > URL_CACHE:
            self.forget()
        elif len(self._forms) > FORM_CACHE:
            self._forms.clear()

    def forget(self) -> None:
        """Empty the caches. Everything in them must have been committed."""
        self._accepted, self._skipped, self._forms = {}, {}, {}
        self._all_cached = False

    def unaccepted(self, urls: Iterable[str]) -> list[str]:
        """Those of the URLs that were never queued."""
        accepted = self._accepted
        missing = [url for url in urls if url not in accepted]
        return missing if self._all_cached else [url for url in missing if not self.is_accepted(url)]

    def is_accepted(self, url: str) -> bool:
        return self.id_of(url) is not None and url in self._accepted

    def id_of(self, url: str) -> int | None:
        if url not in self._accepted and url not in self._skipped and not self._all_cached:
            self._load(url)
        return self._accepted.get(url) or self._skipped.get(url, (None,))[0]

    def accept(self, url: str) -> int:
        """Note that the URL is to be requested."""
        url_id = self.id_of(url)
        if url_id is None:
            url_id = self._add(url, None, None)
        elif self._skipped.pop(url, None):
            self.batch.add(sql.SET_SKIPPED, None, None, url_id)
        self._accepted[url] = url_id
        return url_id

    def skip(self, url: str, reason: str, ticket: str | None = None) -> bool:
        """Note why a link is not followed. Returns whether that became the URL's reason."""
        url_id = self.id_of(url)
        if url_id is None:
            url_id = self._add(url, reason, ticket)
        elif url in self._skipped and outweighs(reason, self._skipped[url][1]):
            self.batch.add(sql.SET_SKIPPED, reason, ticket, url_id)
        else:
            return False
        self._skipped[url] = (url_id, reason)
        return True

    def reopen(self, url: str) -> None:
        """Let whatever reason is given next for a skipped URL replace the one it has."""
        self._skipped[url] = (self.id_of(url) or 0, Reason.RULE)

    def refuse(self, url_id: int, reason: str) -> None:
        """Note that a URL that was queued may not be requested after all."""
        self.batch.add(sql.SET_SKIPPED, reason, None, url_id)

    def add_start(self, url: str, from_file: bool, expected: str | None) -> int:
        url_id = self.accept(url)
        self.batch.add(sql.ADD_START, url_id, from_file, expected)
        return url_id

    def record(self, url_id: int, outcome: Outcome, document: Document) -> None:
        """Store an answer. The target of each of its links must have been accepted or skipped."""
        links, add = document.links, self.batch.add
        redirect_id = self.id_of(links[0].url) if links and links[0].flags & REDIRECT else None
        add(
            sql.SET_ANSWER,
            *(url_id, outcome.status, outcome.content_type, outcome.internal, outcome.fault, outcome.error),
            *(outcome.seconds, outcome.tries, outcome.lane, outcome.size),
            *(outcome.etag, outcome.last_modified, redirect_id),
            *(document.is_html, document.charset, document.noindex, document.canonical, document.title),
            *(document.description, document.h1, document.other_schemes, document.header_digest),
            dumps(document.fields) if document.fields else None,
            dumps(document.markup_errors) if document.markup_errors else None,
            document.sketch,
        )
        add(sql.SET_LINKS, url_id, *self.encode(links))
        if document.anchors:
            add(sql.SET_ANCHORS, url_id, dumps(document.anchors))

    def encode(self, links: list[Link]) -> tuple[str, str]:
        """The links' forms and lines, as two JSON arrays."""
        known = self._forms
        forms = [
            known.get(key := (link.url, link.fragment, link.written, link.text, link.tag, link.flags))
            or self._add_form(key)
            for link in links
        ]
        return dumps(forms), dumps([link.line for link in links])

    def remember(self, key: str, value: Any) -> None:
        self.batch.facts[key] = value

    def add_notice(self, message: str) -> None:
        self.batch.add(sql.ADD_NOTICE, message)

    def skipped_for(self, reason: str) -> Iterator[tuple[int, str, str | None]]:
        """Id, URL and stored ticket of what was skipped for this reason, as of the last commit."""
        return self.database.execute("SELECT id, url, ticket FROM url WHERE skipped = ? ORDER BY url", (reason,))

    def accepted_with_query(self) -> Iterator[str]:
        query = "SELECT url FROM url WHERE skipped IS NULL AND instr(url, '?')"
        return (url for (url,) in self.database.execute(query))

    def _add(self, url: str, reason: str | None, ticket: str | None) -> int:
        self.url_count += 1
        self.batch.add(sql.ADD_URL, self.url_count, url, reason, ticket)
        return self.url_count

    def _add_form(self, key: tuple[Any, ...]) -> int:
        target_id = 0 if key[-1] & MALFORMED else self._accepted.get(key[0]) or self.id_of(key[0])
        self._forms[key] = self._form_count = self._form_count + 1
        _, fragment, written, text, tag, flags = key
        written = without_login(written) if "@" in written else written
        self.batch.rows[sql.ADD_FORM].append((self._form_count, target_id, fragment, written, text, tag, flags))
        return self._form_count

    def _load(self, url: str) -> None:
        row = self.database.execute("SELECT id, skipped FROM url WHERE url = ?", (url,)).fetchone()
        if row and row[1] in _FINAL:
            self._accepted[url] = row[0]
        elif row:
            self._skipped[url] = row
