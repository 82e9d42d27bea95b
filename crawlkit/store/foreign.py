"""The record of another spider's crawl, whose answers, links and items arrive piecemeal and in any order."""

from itertools import groupby
from operator import itemgetter

import orjson

from crawlkit.links.link import MALFORMED, Link
from crawlkit.outcomes import Outcome, Reason
from crawlkit.parsing.document import Document
from crawlkit.store import batch as sql
from crawlkit.store.database import Database, as_storage_error, dumps
from crawlkit.store.writer import CrawlWriter


class ForeignCrawlWriter:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._writer = CrawlWriter(database)
        self._base_url: str | None = None
        self._got: set[int | None] = set()  # URLs that have answered a GET
        self._made_from: dict[int, int] = {}  # URL -> the page whose callback first asked for it
        self._items: dict[int, int] = {}  # URL -> the status to assume if it is never requested
        self._to_publish: set[int] = set()

    def commit(self) -> None:
        self._writer.commit()

    def was_got(self, url: str) -> bool:
        return self._writer.id_of(url) in self._got

    def add_request(self, url: str, source: str | None, is_start: bool) -> None:
        url_id = self._writer.accept(url)
        if is_start and not (source and self.was_got(source)):
            self._writer.add_start(url, False, None)
            self._base_url = self._base_url or url
        elif source and (source_id := self._writer.id_of(source)):
            self._made_from.setdefault(url_id, source_id)

    def add_answer(self, url: str, outcome: Outcome, document: Document, got: bool = True) -> None:
        url_id = self._writer.accept(url)
        for link in document.links:
            if not link.flags & MALFORMED:
                self._writer.skip(link.url, Reason.RULE)  # until the spider asks for it
        self._writer.record(url_id, outcome, document)
        if got:
            self._got.add(url_id)

    def add_item(self, url: str, status: int, publish: bool) -> None:
        url_id = self._writer.accept(url)
        self._items.setdefault(url_id, status)
        if publish:
            self._to_publish.add(url_id)

    def close(self, reason_not_requested: str | None) -> None:
        """Put the pieces together. What was never answered is skipped for the reason given, or else pending."""
        writer, database = self._writer, self._database
        writer.commit()
        for url_id, status in self._items.items():
            if not database.value("SELECT 1 FROM answer WHERE url_id = ?", url_id):
                writer.record(url_id, Outcome(status, "text/html"), Document())
        writer.commit()
        with as_storage_error(database.path):
            self._link_the_unlinked()
        with database.transaction():
            database.execute(
                "UPDATE url SET skipped = ? WHERE skipped ISNULL AND id NOT IN (SELECT url_id FROM answer)",
                (reason_not_requested,),
            )
            database.write("INSERT INTO chosen VALUES (?)", zip(self._to_publish))
            first = self._base_url or database.value("SELECT url FROM url WHERE id = 1")
            database.set(base_url=first or "", chooses_pages=True)
            database.set(moved={first: self._end_of(first)} if first else {})

    def _link_the_unlinked(self) -> None:
        """A request that no link explains, such as a form's or an API's, hangs from the page that led to it."""
        database = self._database
        query = "SELECT id, url FROM url WHERE id NOT IN (SELECT target_id FROM link)"
        unlinked = [(self._made_from[id], url) for id, url in database.execute(query) if id in self._made_from]
        for source_id, group in groupby(sorted(unlinked), itemgetter(0)):
            if own := database.execute(
                "SELECT link_ids, lines FROM link_list WHERE url_id = ?", (source_id,)
            ).fetchone():
                more = self._writer.encode([Link(url, tag="request", written=url) for _, url in group])
                joined = (dumps(orjson.loads(old) + orjson.loads(new)) for old, new in zip(own, more, strict=True))
                self._writer.batch.add(sql.SET_LINKS, source_id, *joined)
        self._writer.commit()

    def _end_of(self, url: str) -> str:
        seen = set()
        while url not in seen:
            seen.add(url)
            url = self._database.value("SELECT redirects_to FROM resources WHERE url = ?", url) or url
        return url
