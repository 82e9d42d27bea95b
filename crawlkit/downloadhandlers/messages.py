"""A request and its response, as plain data between the download handler and whatever fetches."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto

Headers = dict[bytes, list[bytes]]
PARTIAL = "partial"  # the flag of a response whose body is not whole


class Read(Enum):
    """Which bodies are worth downloading. One that may be a bot challenge always is."""

    NOTHING = auto()
    MARKUP = auto()  # 2xx HTML and XHTML, sniffed if the response names no type
    PAGES = auto()  # the same, and CSS
    SUCCESS = auto()  # any 2xx
    EVERYTHING = auto()


@dataclass(slots=True)
class FetchRequest:
    """What to send, and how much of the response to read."""

    url: str
    """ASCII, and sent as written, less any fragment or userinfo."""
    method: str = "GET"
    headers: list[tuple[bytes, bytes]] = field(default_factory=list)
    body: bytes = b""
    read: Read = Read.EVERYTHING
    timeout: float = 30.0
    """Seconds for the whole response, connecting included. 0 is no limit."""
    max_bytes: int = 0
    """Counted after decompression. 0 is no limit."""
    truncate: bool = False
    """Give the first `max_bytes` of a larger body instead of failing."""
    keep_partial: bool = False
    """Give what came of a cut-off body instead of failing."""
    proxy: str | None = None
    """None leaves the choice to the client. An empty string asks for a direct connection."""
    fresh: bool = False
    """Use a new connection."""
    resend: bool = False
    """Send once more if a reused connection dies before the first byte of the response."""
    types: tuple[str, ...] = ()
    """Patterns for the media types of 2xx bodies that are wanted besides those that `read` names."""
    on_sent: Callable[[], None] | None = None
    """Called each time the request leaves."""


@dataclass(slots=True)
class FetchResponse:
    """What the server sent, decompressed."""

    status: int
    headers: Headers = field(default_factory=dict)
    """Names are in `bytes.title()` case. Content-Encoding names only what was not undone."""
    body: bytes = b""
    body_read: bool = False
    partial: bool = False
    wire_bytes: int = 0
    seconds: float = 0.0
    ip: str | None = None
    """The address connected to, unless that is a proxy's."""
    protocol: str | None = None
    """As the status line has it: `HTTP/1.1`, `HTTP/2`."""
    size: int | None = None
    """The body's length after decompression, or its Content-Length if it was not read."""
    certificate_expires: float | None = None
    """In seconds since the epoch."""
