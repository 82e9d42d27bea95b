"""The record of a running crawl: which URLs are known, their responses and their links.

Recent URLs and links are cached, up to a fixed number, so memory does not grow with the site.
"""

from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from orjson import loads

from crawlkit.parsing.document import Document
from crawlkit.store import batch as sql
from crawlkit.store.batch import Batch
from crawlkit.store.database import Database, dumps
from crawlkit.store.reader import SideFile, side_file
from crawlkit.urls import without_login
from crawlkit.urls.link import MALFORMED, REDIRECT, Link
from crawlkit.urls.outcomes import Outcome, Reason, outweighs

URL_CACHE = 150_000
LINK_CACHE = 100_000  # less one for every two URLs, which take as much memory

# Decided when the request was about to be sent: no other link to the URL would fare better.
_FINAL = (None, Reason.ROBOTS, Reason.PRIVATE)
_outcome_of = attrgetter(*sql.OUTCOME_COLUMNS)
_plain_facts_of = attrgetter(*sql.PLAIN_COLUMNS)
_json_facts_of = attrgetter(*sql.JSON_COLUMNS)


class CrawlWriter:
    """Gives URLs and links their ids, and adds them and the responses to the batch."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.batch = Batch(database)
        self.url_count: int = database.value("SELECT coalesce(max(id), 0) FROM url")
        self._link_count: int = database.value("SELECT coalesce(max(id), 0) FROM link")
        self._accepted: dict[str, int] = {}  # URL -> id
        self._skipped: dict[str, tuple[int, str]] = {}  # URL -> id and reason
        self._links: dict[tuple[Any, ...], int] = {}  # what a link is apart from its place -> id
        self._all_cached = not self.url_count  # so a URL that is in neither cache was never met

    def commit(self) -> None:
        """Write the batch, and empty the caches that are full."""
        self.batch.commit()
        url_count = len(self._accepted) + len(self._skipped)
        if url_count > URL_CACHE:
            self.forget()
        elif len(self._links) + url_count // 2 > LINK_CACHE:
            self._links.clear()

    def forget(self) -> None:
        """Empty the caches. Everything in them must have been committed."""
        self._accepted = {}
        self._skipped = {}
        self._links = {}
        self._all_cached = False

    def unaccepted(self, urls: Iterable[str]) -> list[str]:
        """Return those of the URLs that were never queued."""
        accepted = self._accepted
        missing = [url for url in urls if url not in accepted]
        return missing if self._all_cached else [url for url in missing if not self.is_accepted(url)]

    def is_accepted(self, url: str) -> bool:
        return self.id_of(url) is not None and url in self._accepted

    def id_of(self, url: str) -> int | None:
        """Return the URL's id, or None if the crawl has not met it."""
        if url in self._accepted:
            return self._accepted[url]
        if url in self._skipped:
            return self._skipped[url][0]
        return None if self._all_cached else self._load(url)

    def accept(self, url: str) -> int:
        """Note that the URL is to be requested."""
        url_id = self.id_of(url)
        if url_id is None:
            url_id = self._add(url, None, None)
        elif self._skipped.pop(url, None):
            self.set_reason(url_id, None)
        self._accepted[url] = url_id
        return url_id

    def skip(self, url: str, reason: str, queued: str | None = None) -> bool:
        """Note why a link is not followed. Returns whether that became the URL's reason."""
        url_id = self.id_of(url)
        if url_id is None:
            url_id = self._add(url, reason, queued)
        elif url in self._skipped and outweighs(reason, self._skipped[url][1]):
            self.set_reason(url_id, reason, queued)
        else:
            return False
        self._skipped[url] = (url_id, reason)
        return True

    def withdraw(self, url: str, reason: str, queued: str | None) -> None:
        """Skip a URL that may have been accepted. Another link can have it accepted again."""
        if self.is_accepted(url):
            self._skipped[url] = (self._accepted.pop(url), Reason.RULE)
        self.skip(url, reason, queued)

    def reopen(self, url: str) -> None:
        """Let whatever reason is given next for a skipped URL replace the one it has."""
        self._skipped[url] = (self.id_of(url) or 0, Reason.RULE)

    def set_reason(self, url_id: int, reason: str | None, queued: str | None = None) -> None:
        """Change the stored reason alone, as for a URL that was queued and may not be requested after all."""
        unwritten = self.batch.rows[sql.ADD_URL]
        if unwritten and url_id >= unwritten[0][0]:  # the ids in a batch are consecutive
            index = url_id - unwritten[0][0]
            url = unwritten[index][1]
            unwritten[index] = (url_id, url, reason, queued)
        else:
            self.batch.add(sql.SET_SKIPPED, reason, queued, url_id)

    def add_start(self, url: str, from_file: bool, expected: str | None) -> None:
        self.batch.add(sql.ADD_START, self.id_of(url), from_file, expected)

    def choose(self, url: str, wanted: bool) -> None:
        """Note that an item for the URL has reached the sitemap's pipeline, or was dropped on the way."""
        if url_id := self.id_of(url):
            self.batch.add(sql.CHOOSE if wanted else sql.WITHHOLD, url_id)

    def record(self, url_id: int, outcome: Outcome, document: Document) -> None:
        """Store a response. The target of each of its links must have been accepted or skipped."""
        links = document.links
        redirect_id = self.id_of(links[0].url) if links and links[0].flags & REDIRECT else None
        facts = [*_plain_facts_of(document), *(dumps(fact) if fact else None for fact in _json_facts_of(document))]
        self.batch.add(sql.SET_RESPONSE, url_id, redirect_id, *_outcome_of(outcome), *facts)
        self.batch.add(sql.SET_LINKS, url_id, *self.encode(links))
        if document.anchors:
            self.batch.add(sql.SET_ANCHORS, url_id, dumps(document.anchors))

    def encode(self, links: list[Link]) -> tuple[str, str]:
        """Return the links' ids and lines, as two JSON arrays. A link that is not in the cache is stored."""
        link_ids = []
        for link in links:
            key = (link.url, link.fragment, link.written, link.text, link.tag, link.spelling, link.flags)
            link_id = self._links.get(key)
            if link_id is None:
                link_id = self._add_link(link)
                self._links[key] = link_id
            link_ids.append(link_id)
        return dumps(link_ids), dumps([link.line for link in links])

    def add_links(self, url_id: int | None, links: list[Link]) -> None:
        """Add links to a page whose response has been committed. Any other URL is left as it is."""
        row = self.database.execute("SELECT link_ids, lines FROM link_list WHERE url_id = ?", (url_id,)).fetchone()
        if row:
            joined = (dumps(loads(old) + loads(new)) for old, new in zip(row, self.encode(links), strict=True))
            self.batch.add(sql.SET_LINKS, url_id, *joined)

    def remember(self, key: str, value: Any) -> None:
        """Have a fact stored in `meta` at the next commit, as it then stands."""
        self.batch.facts[key] = value

    def _add(self, url: str, reason: str | None, queued: str | None) -> int:
        self.url_count += 1
        self.batch.add(sql.ADD_URL, self.url_count, url, reason, queued)
        return self.url_count

    def _add_link(self, link: Link) -> int:
        self._link_count += 1
        target_id = 0 if link.flags & MALFORMED else self.id_of(link.url)
        written = without_login(link.written) if "@" in link.written else link.written
        row = (self._link_count, target_id, link.fragment, written, link.text, link.tag, link.flags, link.spelling)
        self.batch.rows[sql.ADD_LINK].append(row)
        return self._link_count

    def _load(self, url: str) -> int | None:
        """Bring a stored URL into the caches, and return its id."""
        row = self.database.execute("SELECT id, skipped FROM url WHERE url = ?", (url,)).fetchone()
        if row is None:
            return None
        url_id, reason = row
        if reason in _FINAL:
            self._accepted[url] = url_id
        else:
            self._skipped[url] = (url_id, reason)
        return int(url_id)


class SideFileWriter:
    """Records the side files: sitemap files, probes and former pages."""

    def __init__(self, writer: CrawlWriter) -> None:
        self._writer = writer
        self._batch = writer.batch
        self._ids: dict[str, int] = dict(writer.database.execute("SELECT url, id FROM side_file"))

    def __contains__(self, url: str) -> bool:
        return url in self._ids

    def id_of(self, url: str) -> int:
        return self._ids[url]

    def get(self, url: str) -> SideFile:
        """Return a side file as of the last commit."""
        found = side_file(self._writer.database, url)
        if found is None:
            raise KeyError(url)
        return found

    def add(self, url: str, role: str, named: bool = False, parent_id: int | None = None) -> bool:
        """Record a side file, and return whether it is new."""
        if url in self._ids:
            if named:
                self._batch.add(sql.NAME_SIDE_FILE, parent_id, self._ids[url])
            return False
        self._ids[url] = len(self._ids) + 1
        self._batch.add(sql.ADD_SIDE_FILE, self._ids[url], url, role, named, parent_id)
        return True

    def drop_entries(self, side_id: int) -> None:
        """Drop a sitemap's entries before it is read, since a crawl that was killed may have stored some."""
        self._batch.add(sql.DROP_ENTRIES, side_id)

    def add_entries(self, side_id: int, links: list[Link]) -> None:
        self._batch.add(sql.ADD_ENTRIES, side_id, *self._writer.encode(links))

    def add_alternate(self, url: str, code: str, target: str) -> None:
        self._batch.add(sql.ADD_ALTERNATE, url, code, target)

    def end(
        self,
        side_id: int,
        status: int | None,
        content_type: str | None = None,
        error: str | None = None,
        redirect: str | None = None,
        sketch: str | None = None,
        words: int | None = None,
    ) -> None:
        """Record the response. With no status, `error` says why the file was not requested."""
        self._batch.add(sql.END_SIDE_FILE, status, content_type, error, redirect, sketch, words, side_id)
