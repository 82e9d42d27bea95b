"""The record of what is requested without being a resource: sitemap files, probes and former pages."""

from typing import NamedTuple

from crawlkit.store import batch as sql
from crawlkit.store.database import Database
from crawlkit.store.writer import CrawlWriter
from crawlkit.urls.link import Link


class SideFile(NamedTuple):
    id: int
    url: str
    role: str
    named: bool
    parent_id: int | None
    status: int | None
    content_type: str | None
    error: str | None
    redirect: str | None
    sketch: str | None
    has_entries: bool


_SELECT = "SELECT *, EXISTS (SELECT 1 FROM entry_list WHERE side_id = id) FROM side_file"


def side_files(database: Database, role: str) -> list[SideFile]:
    return [SideFile(*row) for row in database.execute(f"{_SELECT} WHERE role = ? ORDER BY url", (role,))]


def side_file(database: Database, url: str) -> SideFile | None:
    row = database.execute(f"{_SELECT} WHERE url = ?", (url,)).fetchone()
    return SideFile(*row) if row else None


class SideFiles:
    def __init__(self, writer: CrawlWriter) -> None:
        self._writer = writer
        self._batch = writer.batch
        self._ids: dict[str, int] = dict(writer.database.execute("SELECT url, id FROM side_file"))

    def __contains__(self, url: str) -> bool:
        return url in self._ids

    def id_of(self, url: str) -> int:
        return self._ids[url]

    def get(self, url: str) -> SideFile:
        """As of the last commit."""
        return SideFile(*self._writer.database.execute(f"{_SELECT} WHERE url = ?", (url,)).fetchone())

    def add(self, url: str, role: str, named: bool = False, parent_id: int | None = None) -> bool:
        """Returns whether the file is new."""
        if url in self._ids:
            if named:
                self._batch.add(sql.NAME_SIDE_FILE, parent_id, self._ids[url])
            return False
        self._ids[url] = len(self._ids) + 1
        self._batch.add(sql.ADD_SIDE_FILE, self._ids[url], url, role, named, parent_id)
        return True

    def drop_entries(self, side_id: int) -> None:
        """Before a file is read: a crawl that was killed may have stored a part of it."""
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
    ) -> None:
        """Record the answer. With no status, `error` says why the file was not requested."""
        self._batch.add(sql.END_SIDE_FILE, status, content_type, error, redirect, sketch, side_id)
