"""Reading what a crawl recorded: its URLs, their responses and links, and its side files."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson

from crawlkit import urls
from crawlkit.store.database import Database
from crawlkit.text import status_text
from crawlkit.urls.outcomes import Fault, Meaning, meaning_of
from crawlkit.urls.routes import is_route


class StoredResponse(NamedTuple):
    """A URL with the stored response to it, if it was requested."""

    id: int
    url: str
    status: int | None  # None: not requested
    content_type: str | None
    internal: bool
    fault: str | None
    error: str | None
    is_html: bool
    noindex: bool
    canonical: str | None
    skipped: str | None
    refreshes: bool

    def describe(self) -> str:
        """Say in a few words how the URL responded."""
        if self.status is None:
            return f"not requested: {self.skipped or 'pending'}"
        return self.error or status_text(self.status)

    def why_not_indexable(self) -> str | None:
        """Say why a search engine would not list the URL, as far as its own response tells."""
        if self.status != 200 or self.fault:
            return self.describe()
        if is_route(self.url):
            return "a route after #, which search engines do not tell from its page"
        if self.refreshes:
            return "refreshes at once to another URL"
        if self.noindex:
            return "marked noindex"
        return f"canonical to {self.canonical}" if self.canonical not in (None, self.url) else None

    @property
    def meaning(self) -> Meaning | None:
        """What the response says of the URL, or None if it was not requested."""
        return None if self.status is None else meaning_of(self.status, self.fault, self.internal)

    def is_unverified(self) -> bool:
        """Tell whether it stays open if the URL works for a visitor. A body that is too large is a kind of its own."""
        return self.meaning in (Meaning.REFUSED, Meaning.OURS) and self.fault != Fault.TOO_LARGE


class SideFile(NamedTuple):
    """Something that is requested without being a resource: a sitemap file, a probe or a former page."""

    id: int
    url: str
    role: str
    named: bool  # false for a guess, which may well not exist
    parent_id: int | None  # the index that lists it
    status: int | None
    content_type: str | None
    error: str | None
    redirect: str | None
    sketch: str | None
    words: int | None  # in the main text of a former page
    has_entries: bool


_SIDE_FILES = "SELECT *, EXISTS (SELECT 1 FROM entry_list WHERE side_id = id) FROM side_file"
_RESPONSES = """SELECT id, url, status, content_type, internal, fault, error, is_html, noindex, canonical, skipped,
                     refreshes
              FROM url LEFT JOIN answer ON url_id = id"""


class CrawlReader:
    """The queries on a crawl's record that several features share."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._execute = database.execute

    def response(self, url_id: int) -> StoredResponse:
        return StoredResponse(*self._execute(f"{_RESPONSES} WHERE id = ?", (url_id,)).fetchone())

    def responses(self) -> Iterator[StoredResponse]:
        """Yield one for every URL, requested or not, in the order of ids."""
        return map(StoredResponse._make, self._execute(f"{_RESPONSES} ORDER BY id"))

    def reached_by_redirects(self, url_id: int) -> list[int]:
        """Return where the URL's redirects lead, hop by hop. The URL is among them only if it is part of a loop."""
        hops: list[int] = []
        query = "SELECT redirect_id FROM answer WHERE url_id = ?"
        hop = self._database.value(query, url_id)
        while hop and hop not in hops:
            hops.append(hop)
            hop = self._database.value(query, hop)
        return hops

    def is_html(self, url: str) -> bool:
        return bool(self._database.value("SELECT is_html FROM url JOIN answer ON url_id = id WHERE url = ?", url))

    def unsuccessful(self) -> Iterator[StoredResponse]:
        """Yield the responses that are neither the site's own 2xx nor a redirect that leads somewhere."""
        condition = "(status NOT BETWEEN 200 AND 299 OR fault NOTNULL) AND redirect_id IS NULL"
        return map(StoredResponse._make, self._execute(f"{_RESPONSES} WHERE {condition}"))

    def skipped(self, reason: str) -> Iterator[tuple[int, str]]:
        """Yield the id and URL of what was skipped for this reason."""
        return self._execute("SELECT id, url FROM url WHERE skipped = ?", (reason,))

    def external(self) -> Iterator[tuple[int, str]]:
        """Yield the id and URL of what was requested as out of scope."""
        return self._execute("SELECT id, url FROM answer JOIN url ON id = url_id WHERE NOT internal")

    def starts(self) -> dict[str, str | None]:
        """Return each start URL with where it should redirect to, in the order given."""
        return dict(self._execute("SELECT url, expected FROM start JOIN url ON id = url_id ORDER BY id"))

    def redirects_naming_a_fragment(self) -> set[int]:
        """Return the ids of the URLs that redirect to a fragment, which replaces that of a link to them."""
        query = """SELECT url_id FROM answer JOIN link_list USING (url_id)
                   JOIN link ON link.id = json_extract(link_ids, '$[0]')
                   WHERE redirect_id IS NOT NULL AND fragment != ''"""
        return {url_id for (url_id,) in self._execute(query)}

    def anchors(self, url_id: int) -> set[str]:
        names = self._database.value("SELECT names FROM anchor_list WHERE url_id = ?", url_id)
        return set(orjson.loads(names)) if names else set()

    def index_copies(self) -> Iterator[tuple[int, int]]:
        """Yield the id of each index file that shows what its folder's URL does, and the id of that URL."""
        query = "SELECT id, url, index_digest FROM answer JOIN url ON id = url_id WHERE index_digest NOTNULL"
        same = "SELECT id FROM url JOIN answer ON url_id = id WHERE url = ? AND index_digest = ?"
        for url_id, url, digest in self._execute(query):
            folder = urls.without_index(url)
            if folder == url:
                continue
            if folder_id := self._database.value(same, folder, digest):
                yield url_id, folder_id

    def pages(
        self, condition: str = "TRUE", columns: str = "", *parameters: object, order: str = "url"
    ) -> Iterator[tuple[Any, ...]]:
        """Yield id, URL and any columns of `answer`, `reach` and `page_fact`, for the HTML pages that qualify."""
        selected = f"id, url, {columns}" if columns else "id, url"
        query = f"""SELECT {selected} FROM url CROSS JOIN answer a ON a.url_id = id
                    CROSS JOIN reach r ON r.url_id = id LEFT JOIN page_fact f ON f.url_id = id
                    WHERE is_html AND {condition} ORDER BY {order}"""
        return self._execute(query, parameters)


def side_files(database: Database, role: str) -> list[SideFile]:
    """Return the side files that have this role, by URL."""
    return [SideFile(*row) for row in database.execute(f"{_SIDE_FILES} WHERE role = ? ORDER BY url", (role,))]


def side_file(database: Database, url: str) -> SideFile | None:
    """Return the side file at this URL, if the crawl has one."""
    row = database.execute(f"{_SIDE_FILES} WHERE url = ?", (url,)).fetchone()
    return SideFile(*row) if row else None


def shells(database: Database) -> Iterator[tuple[int, str]]:
    """Yield the id and URL of each page that was read while it showed nothing.

    One that has a fault or refreshes is left out, since it is reported for that.
    """
    query = """SELECT id, url FROM answer JOIN url ON id = url_id
               WHERE is_shell AND status = 200 AND fault ISNULL AND NOT refreshes"""
    return database.execute(query)
