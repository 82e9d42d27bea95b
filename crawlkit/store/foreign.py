"""The record of another spider's crawl, whose answers, links and items arrive piecemeal and in any order."""

from itertools import groupby
from operator import itemgetter

from crawlkit.core.links import NO_TARGET, Link
from crawlkit.core.records import Document, Outcome
from crawlkit.store import batch as sql
from crawlkit.store.database import Database
from crawlkit.store.ledger import Ledger

_SCRATCH = """
CREATE TEMP TABLE piece (source_id, from_item, url, text, written);
CREATE TEMP TABLE item (url_id PRIMARY KEY, status, content_type, publish);
"""


class ForeignLedger:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._ledger = Ledger(database)
        self._base_url: str | None = None
        for statement in filter(str.strip, _SCRATCH.split(";")):
            database.execute(statement)

    def commit(self) -> None:
        self._ledger.commit()

    def add_request(self, url: str, is_start: bool) -> None:
        self._ledger.accept(url)
        if is_start:
            self._ledger.add_start(url, False, None)
            self._base_url = self._base_url or url

    def add_link(self, source: str, link: Link, from_item: bool = False) -> None:
        if source_id := self._ledger.id_of(source):
            self._ledger.accept(link.url)
            row = (source_id, from_item, link.url, " ".join(link.text.split()), link.written)
            self._database.execute("INSERT INTO piece VALUES (?, ?, ?, ?, ?)", row)

    def add_answer(self, url: str, outcome: Outcome, document: Document) -> None:
        for link in document.links:
            self._ledger.accept(link.url)
        self._ledger.record(self._ledger.accept(url), outcome, document)

    def add_item(self, url: str, outcome: Outcome, links: list[Link], publish: bool) -> None:
        row = (self._ledger.accept(url), outcome.status, outcome.content_type, publish)
        is_new = self._database.execute("INSERT OR IGNORE INTO item VALUES (?, ?, ?, ?)", row).rowcount
        if publish:
            self._database.execute("UPDATE item SET publish = 1 WHERE url_id = ?", row[:1])
        for link in links if is_new else ():
            if not link.flags & NO_TARGET:
                self.add_link(url, link, from_item=True)

    def close(self, reason_not_requested: str | None) -> None:
        """Put the pieces together. What was never answered is skipped for the reason given, or else pending."""
        ledger, execute = self._ledger, self._database.execute
        ledger.commit()
        unanswered = "SELECT url_id, status, content_type FROM item WHERE url_id NOT IN (SELECT url_id FROM answer)"
        for url_id, status, content_type in execute(unanswered).fetchall():
            ledger.record(url_id, Outcome(status, content_type), Document())
        ledger.commit()
        self._join_links()
        with self._database.transaction():
            execute(
                "UPDATE url SET skipped = ? WHERE id NOT IN (SELECT url_id FROM answer)",
                (reason_not_requested,),
            )
            execute("INSERT INTO chosen SELECT url_id FROM item WHERE publish")
            first = self._base_url or self._database.value("SELECT url FROM url WHERE id = 1")
            self._database.set(base_url=first or "", chooses_pages=True)
            self._database.set(moved={first: self._end_of(first)} if first else {})

    def _join_links(self) -> None:
        """An item's own `links` are the page's links. Without them, the requests made from the page are."""
        query = """SELECT source_id, from_item, piece.url, text, written FROM piece JOIN answer ON url_id = source_id
                   WHERE redirect_id ISNULL ORDER BY source_id, from_item DESC, piece.rowid"""
        for count, (source_id, pieces) in enumerate(groupby(self._database.execute(query), itemgetter(0)), 1):
            rows = list(pieces)
            links = [Link(url, text, written=written) for _, own, url, text, written in rows if own == rows[0][1]]
            self._ledger.batch.add(sql.SET_LINKS, source_id, *self._ledger.encode(links))
            if not count % 1000:
                self._ledger.commit()
        self._ledger.commit()

    def _end_of(self, url: str) -> str:
        seen = set()
        while url not in seen:
            seen.add(url)
            url = self._database.value("SELECT redirects_to FROM resources WHERE url = ?", url) or url
        return url
