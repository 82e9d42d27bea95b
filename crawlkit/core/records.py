"""What is known about one answer: how it came, and what was read from it."""

from dataclasses import dataclass, field
from typing import Any

from crawlkit.core.links import Link

NO_ANSWER = -1
REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})

# Faults beside those of `net.Fault`: robots.txt would not say, the page came but defeated a parser, or anything else.
ROBOTS_FAULT = "robots"
UNREADABLE = "unreadable"
OWN_FAULT = "other"


@dataclass(slots=True)
class Outcome:
    status: int = NO_ANSWER
    content_type: str | None = None
    internal: bool = True
    fault: str | None = None
    error: str | None = None
    seconds: float = 0.0
    tries: int = 1
    lane: int = 1
    size: int = 0
    etag: str | None = None
    last_modified: str | None = None


@dataclass(slots=True)
class Document:
    """Everything taken from a response's headers and body. The body itself is not kept."""

    links: list[Link] = field(default_factory=list)
    is_html: bool = False
    charset: str | None = None
    noindex: bool = False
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
