"""What an earlier crawl read from a URL, for when the server says that nothing has changed."""

from typing import Any

import orjson

from crawlkit.parsing.document import FACTS, JSON_FACTS, Document
from crawlkit.store.database import Database
from crawlkit.urls.link import Link
from crawlkit.urls.outcomes import Outcome

_LINK_CACHE = 50_000


class Previous:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._cache: dict[int, tuple[Any, ...]] = {}

    def validators(self, url: str, internal: bool) -> tuple[str | None, str | None]:
        """ETag and Last-Modified. What was out of scope was not read, so it cannot stand in for a page."""
        query = """SELECT etag, last_modified FROM url JOIN answer ON url_id = id
                   WHERE url = ? AND status = 200 AND internal = ?"""
        return self.database.execute(query, (url, internal)).fetchone() or (None, None)

    def header_digest(self, url: str) -> int:
        query = "SELECT header_digest FROM url JOIN answer ON url_id = id WHERE url = ?"
        return int(self.database.value(query, url))

    def recall(self, url: str) -> tuple[Outcome, Document]:
        query = f"""SELECT content_type, size, content_length, etag, last_modified, link_ids, lines, names,
                           {", ".join(FACTS)}
                    FROM url JOIN answer ON answer.url_id = id JOIN link_list ON link_list.url_id = id
                    LEFT JOIN anchor_list ON anchor_list.url_id = id WHERE url = ?"""
        row = self.database.execute(query, (url,)).fetchone()
        content_type, size, length, etag, modified, link_ids, lines, anchors, *row = row
        facts = {
            name: orjson.loads(fact) if fact and name in JSON_FACTS else fact
            for name, fact in zip(FACTS, row, strict=True)
        }
        links = self._links(orjson.loads(link_ids), orjson.loads(lines))
        document = Document(links, anchors=anchors and orjson.loads(anchors), **facts)
        return Outcome(200, content_type, size=size, content_length=length, etag=etag, last_modified=modified), document

    def _links(self, link_ids: list[int], lines: list[int | None]) -> list[Link]:
        if len(self._cache) > _LINK_CACHE:
            self._cache.clear()
        if missing := set(link_ids).difference(self._cache):
            query = """SELECT link.id, coalesce(url, written), text, tag, written, flags, fragment, link.spelling
                       FROM json_each(?) CROSS JOIN link ON link.id = value LEFT JOIN url ON url.id = target_id"""
            rows = self.database.execute(query, (orjson.dumps(list(missing)).decode(),))
            self._cache.update((row[0], row[1:]) for row in rows)
        return [
            Link(url, text, tag, line, written, flags, fragment, spelling=spelling)
            for (url, text, tag, written, flags, fragment, spelling), line in zip(
                map(self._cache.__getitem__, link_ids), lines, strict=True
            )
        ]
