"""A `Document` as bytes, for a page that another process has read. It is JSON, and never names code to run."""

from dataclasses import fields
from operator import attrgetter

import orjson

from crawlkit.parsing.document import Document
from crawlkit.urls.link import Link

_facts_of = attrgetter(*(field.name for field in fields(Document)[1:]))  # all but the links
_row_of = attrgetter(*(field.name for field in fields(Link)))


def pack(document: Document) -> bytes:
    """Raises `TypeError` for text that JSON cannot hold, such as half a surrogate pair."""
    columns = list(zip(*map(_row_of, document.links), strict=True))  # they load faster than rows
    return orjson.dumps([columns, _facts_of(document)])


def unpack(packed: bytes) -> Document:
    """Raises `ValueError` or `TypeError` for what `pack` did not write."""
    columns, facts = orjson.loads(packed)
    document = Document(list(map(Link, *columns)) if columns else [], *facts)
    if document.markup_errors:
        document.markup_errors = [(line, text) for line, text in document.markup_errors]
    return document
