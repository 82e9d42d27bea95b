"""What is read from one response."""

from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, get_args, get_origin

import orjson

from crawlkit.urls.link import Link


@dataclass(slots=True)
class Document:
    """Everything taken from a response's headers and body. The body itself is not kept.

    A new fact is a field here, a line in `facts.describe` that sets it, and a column of the same name in the table
    `answer`. A list or dict is stored as JSON.
    """

    links: list[Link] = field(default_factory=list)
    is_html: bool = False
    charset: str | None = None
    noindex: bool = False
    refreshes: bool = False  # at once, to another URL: that of the link flagged REFRESH
    is_markup: bool = False  # the body begins with a tag, whatever its type says
    has_scripts: bool = False
    is_shell: bool = False  # it shows nothing, and leaves its content to its scripts
    index_digest: int | None = None  # of what a folder's URL or an index file shows, to tell if they are one page
    text_digest: int | None = None  # of its title and main text, numbers aside
    canonical: str | None = None
    title: str | None = None
    description: str | None = None
    h1: str | None = None
    anchors: list[str] | None = None
    other_schemes: int = 0
    header_digest: int = 0  # of the headers that were read, so that a 304 can show them changed
    fields: dict[str, Any] | None = None
    markup_errors: list[tuple[int, str]] | None = None
    sketch: str | None = None
    words: int | None = None  # in the main text
    signature: str | None = None  # an encoded `Signature`, if traps are to be detected
    blocks: str | None = None  # its text, encoded, with `content`
    # The rest is read only if a check that is on needs it.
    text_signature: str | None = None
    canonical_fault: str | None = None
    absent: list[str] | None = None  # which of h1, lang, viewport and csp the markup lacks
    absent_headers: list[str] | None = None  # which security headers the response lacks
    alternates: list[list[str]] | None = None  # hreflang code and URL
    images_without_alt: list[str] | None = None  # as written, like `empty_links`
    empty_links: list[str] | None = None
    json_ld_faults: list[str] | None = None
    nofollow: bool | None = None  # for Googlebot
    tag_conflicts: dict[str, str] | None = None  # robots, titles or descriptions -> what is wrong
    scripted_links: list[str] | None = None  # the line and code of each


_IN_OWN_TABLES = ("links", "anchors", "blocks")
FACTS = tuple(each.name for each in fields(Document) if each.name not in _IN_OWN_TABLES)
JSON_FACTS = {each.name for each in fields(Document) if {list, dict} & set(map(get_origin, get_args(each.type)))}

_facts_of = attrgetter(*(field.name for field in fields(Document)[1:]))  # all but the links
_row_of = attrgetter(*(field.name for field in fields(Link)))


def pack(document: Document) -> bytes:
    """A document as JSON, for another machine. Raises `TypeError` for text such as half a surrogate pair."""
    columns = list(zip(*map(_row_of, document.links), strict=True))  # they load faster than rows
    return orjson.dumps([columns, _facts_of(document)])


def unpack(packed: bytes) -> Document:
    """The document that `pack` wrote. Raises `ValueError` or `TypeError` for anything else."""
    columns, facts = orjson.loads(packed)
    document = Document(list(map(Link, *columns)) if columns else [], *facts)
    if document.markup_errors:
        document.markup_errors = [(line, text) for line, text in document.markup_errors]
    return document
