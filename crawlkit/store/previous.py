"""What an earlier crawl read from a URL, for when the server says that nothing has changed."""

from typing import Any

import orjson

from crawlkit.links.link import Link
from crawlkit.outcomes import Outcome
from crawlkit.parsing.document import Document
from crawlkit.store.database import Database

_FORM_CACHE = 50_000


class Previous:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._forms: dict[int, tuple[Any, ...]] = {}

    def validators(self, url: str, internal: bool) -> tuple[str | None, str | None]:
        """ETag and Last-Modified. What was out of scope was not read, so it cannot stand in for a page."""
        query = """SELECT etag, last_modified FROM url JOIN answer ON url_id = id
                   WHERE url = ? AND status = 200 AND internal = ?"""
        return self.database.execute(query, (url, internal)).fetchone() or (None, None)

    def header_digest(self, url: str) -> int:
        query = "SELECT header_digest FROM url JOIN answer ON url_id = id WHERE url = ?"
        return int(self.database.value(query, url))

    def recall(self, url: str) -> tuple[Outcome, Document]:
        query = """SELECT content_type, etag, last_modified, forms, lines, names, fields, markup_errors, sketch,
                          other_schemes, header_digest, is_html, charset, noindex, canonical, title, description, h1
                   FROM url JOIN answer ON answer.url_id = id JOIN link_list ON link_list.url_id = id
                   LEFT JOIN anchor_list ON anchor_list.url_id = id WHERE url = ?"""
        content_type, etag, modified, *row = self.database.execute(query, (url,)).fetchone()
        forms, lines, anchors, fields, errors = (text and orjson.loads(text) for text in row[:5])
        document = Document(self._links(forms, lines), *row[8:])
        document.anchors, document.fields, document.markup_errors = anchors, fields, errors
        document.sketch, document.other_schemes, document.header_digest = row[5:8]
        return Outcome(200, content_type, etag=etag, last_modified=modified), document

    def _links(self, forms: list[int], lines: list[int | None]) -> list[Link]:
        if len(self._forms) > _FORM_CACHE:
            self._forms.clear()
        if missing := set(forms).difference(self._forms):
            query = """SELECT form.id, coalesce(url, written), text, tag, written, flags, fragment
                       FROM json_each(?) CROSS JOIN form ON form.id = value LEFT JOIN url ON url.id = target_id"""
            rows = self.database.execute(query, (orjson.dumps(list(missing)).decode(),))
            self._forms.update((row[0], row[1:]) for row in rows)
        return [
            Link(url, text, tag, line, written, flags, fragment)
            for (url, text, tag, written, flags, fragment), line in zip(
                map(self._forms.__getitem__, forms), lines, strict=True
            )
        ]
