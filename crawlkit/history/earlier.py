"""Reading an earlier crawl, for `baseline`, `incremental`, `crawlkit diff` and the checks of changes."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import orjson

from crawlkit import urls
from crawlkit.parsing.document import FACTS, JSON_FACTS, Document
from crawlkit.store.database import PREVIOUS_NAME, Database, dumps
from crawlkit.store.opening import open_database
from crawlkit.store.reader import CrawlReader
from crawlkit.text.masking import has_secret
from crawlkit.urls.link import Link
from crawlkit.urls.outcomes import Outcome

if TYPE_CHECKING:
    from crawlkit.history.fingerprints import Method
    from crawlkit.history.pairing import Pairing

_MOST_CACHED_LINKS = 50_000


class MovedOrigins:
    """Pairs each start origin that only an earlier crawl has with the one in its place, as production with staging."""

    def __init__(self, earlier: list[str], current: list[str]) -> None:
        gone = [origin for origin in earlier if origin not in current]
        added = [origin for origin in current if origin not in earlier]
        self.pairs = list(zip(gone, added, strict=False))

    def url_now(self, url: str) -> str:
        """Return the URL that the current crawl has for one of the earlier crawl."""
        for then, now in self.pairs:
            if url.startswith(f"{then}/"):
                return now + url.removeprefix(then)
        return url

    def url_then(self, url: str) -> str:
        """Return the URL that the earlier crawl had for one of the current crawl."""
        for then, now in self.pairs:
            if url.startswith(f"{now}/"):
                return then + url.removeprefix(now)
        return url


class EarlierPage(NamedTuple):
    """A page or document that an earlier crawl found fit for a sitemap."""

    url: str  # where the current crawl would find it
    title: str | None
    depth: int | None
    is_html: bool
    words: int | None  # in the main text


class EarlierCrawl:
    """An earlier crawl, as seen from the current one. It is only read."""

    def __init__(self, database: Database, current: Database) -> None:
        self.database = database
        self.reader = CrawlReader(database)
        self.origins = MovedOrigins(start_origins(database), start_origins(current))
        self.pairings: dict[Method, Pairing | None] = {}  # slow to make, so every `Moves` shares them
        self._cached_links: dict[int, tuple[Any, ...]] = {}

    @classmethod
    def open(cls, path: Path, current: Database) -> Self:
        """Open a crawl, given its folder or its database. Raises `CrawlkitError` if there is none."""
        return cls(open_database(path), current)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.database.close()

    # What it found. These take and give the current crawl's URLs.

    def checked(self, kind: str) -> bool:
        """Tell whether it looked for this kind of finding."""
        return kind in self.database.get("checked", ())

    def published(self) -> Iterator[EarlierPage]:
        """Yield the pages of its sitemap, by URL."""
        query = """SELECT url, title, depth, is_html, words FROM reach JOIN answer USING (url_id)
                   JOIN url ON id = url_id WHERE publish ORDER BY url"""
        for url, *facts in self.database.execute(query):
            if not has_secret(url):  # such a URL is not to be requested again, or reported as lost
                yield EarlierPage(self.origins.url_now(url), *facts)

    def had(self, url: str) -> bool:
        """Tell whether the URL answered 200."""
        query = "SELECT status_code = 200 FROM resources WHERE url = ?"
        return bool(self.database.value(query, self.url_then(url)))

    def anchors(self, url: str) -> set[str]:
        """Return the ids and names that the page had."""
        url_id = self.database.value("SELECT id FROM url WHERE url = ?", self.url_then(url))
        return self.reader.anchors(url_id) if url_id else set()

    def url_then(self, url: str) -> str:
        """Return the URL as the earlier crawl had it."""
        return self.origins.url_then(url)

    # What it read, for a response that says that nothing has changed. Only the very same URL will do.

    def validators(self, url: str, internal: bool) -> tuple[str | None, str | None]:
        """Return the URL's ETag and Last-Modified.

        What was out of scope was not read, so it cannot stand in for a page.
        """
        query = """SELECT etag, last_modified FROM url JOIN answer ON url_id = id
                   WHERE url = ? AND status = 200 AND internal = ?"""
        return self.database.execute(query, (url, internal)).fetchone() or (None, None)

    def header_digest(self, url: str) -> int:
        """Return the digest of the headers that went into reading the page."""
        query = "SELECT header_digest FROM url JOIN answer ON url_id = id WHERE url = ?"
        return int(self.database.value(query, url))

    def recall(self, url: str) -> tuple[Outcome, Document]:
        """Return how a URL that has validators answered, and what was read from it."""
        query = f"""SELECT content_type, size, content_length, etag, last_modified, link_ids, lines, names,
                           {", ".join(FACTS)}
                    FROM url JOIN answer ON answer.url_id = id JOIN link_list ON link_list.url_id = id
                    LEFT JOIN anchor_list ON anchor_list.url_id = id WHERE url = ?"""
        row = self.database.execute(query, (url,)).fetchone()
        content_type, size, length, etag, modified, link_ids, lines, anchors, *stored_facts = row
        facts = {
            name: orjson.loads(fact) if fact and name in JSON_FACTS else fact
            for name, fact in zip(FACTS, stored_facts, strict=True)
        }
        links = self._links(orjson.loads(link_ids), orjson.loads(lines))
        outcome = Outcome(200, content_type, size=size, content_length=length, etag=etag, last_modified=modified)
        return outcome, Document(links, anchors=anchors and orjson.loads(anchors), **facts)

    def _links(self, link_ids: list[int], lines: list[int | None]) -> list[Link]:
        """Look up a page's links. Most are on other pages too, so they are cached."""
        if len(self._cached_links) > _MOST_CACHED_LINKS:
            self._cached_links.clear()
        if missing := set(link_ids).difference(self._cached_links):
            query = """SELECT link.id, coalesce(url, written), text, tag, written, flags, fragment, link.spelling
                       FROM json_each(?) CROSS JOIN link ON link.id = value LEFT JOIN url ON url.id = target_id"""
            for row in self.database.execute(query, (dumps(missing),)):
                self._cached_links[row[0]] = row[1:]
        links = []
        for link_id, line in zip(link_ids, lines, strict=True):
            url, text, tag, written, flags, fragment, spelling = self._cached_links[link_id]
            links.append(Link(url, text, tag, line, written, flags, fragment, spelling=spelling))
        return links


def previous_path(database: Database) -> Path:
    """Return where a crawl's folder keeps the last crawl that finished before it."""
    return database.path.with_name(PREVIOUS_NAME)


def start_origins(database: Database) -> list[str]:
    """Return the origins at which the start URLs' redirects end, in the order in which they were given."""
    moved = database.get("moved") or {}
    starts = [database.get("base_url"), *(database.get("options", {}).get("url") or ())]
    return list(dict.fromkeys(urls.origin(moved.get(url, url)) for url in starts if url))
