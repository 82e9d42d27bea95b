"""What is asked of a server, what it answers, and how that can fail."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

Headers = dict[bytes, list[bytes]]


class Read(Enum):
    """Which bodies are worth downloading."""

    NOTHING = auto()
    MARKUP = auto()  # 2xx HTML and XHTML, sniffed if the answer names no type
    PAGES = auto()  # the same, and CSS
    SUCCESS = auto()  # any 2xx
    EVERYTHING = auto()


@dataclass(slots=True)
class Ask:
    url: str
    """ASCII, and sent as written, less any fragment or userinfo."""
    method: str = "GET"
    headers: list[tuple[bytes, bytes]] = field(default_factory=list)
    body: bytes = b""
    read: Read = Read.EVERYTHING
    timeout: float = 30.0
    """Seconds for the whole response, connecting included."""
    max_bytes: int = 0
    """Counted after decompression. 0 is no limit."""
    truncate: bool = False
    """Give the first `max_bytes` of a larger body instead of failing."""
    keep_partial: bool = False
    """Give what came of a cut-off body instead of failing."""
    proxy: str | None = None
    fresh: bool = False
    """Use a new connection."""
    resend: bool = False
    """Send once more if a reused connection dies before the first byte of the answer."""
    on_sent: Callable[[], None] | None = None
    """Called each time the request has been written."""


@dataclass(slots=True)
class Answer:
    status: int
    headers: Headers = field(default_factory=dict)
    """Names are in `bytes.title()` case. Content-Encoding names only what was not undone."""
    body: bytes = b""
    body_read: bool = False
    partial: bool = False
    wire_bytes: int = 0
    seconds: float = 0.0
    ip: str | None = None
    """The address connected to, which is the proxy's if there is one."""


class Fault(StrEnum):
    DNS = auto()
    CONNECT = auto()
    TLS = auto()
    TIMEOUT = auto()
    CUT_OFF = auto()
    DECODING = auto()
    PROTOCOL = auto()
    PROXY = auto()
    TOO_LARGE = auto()
    PRIVATE = auto()


class FetchError(OSError):
    """No usable answer came. The message is for the site's owner, and the same from run to run.

    `status` is the site's, if its headers had arrived. `transient` says whether another try may help.
    """

    def __init__(self, kind: Fault, message: str, status: int | None = None, transient: bool | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.status = status
        self.transient = kind not in (Fault.TOO_LARGE, Fault.PRIVATE) if transient is None else transient

    def __reduce__(self) -> tuple[type["FetchError"], tuple[Fault, str, int | None, bool]]:
        return type(self), (self.kind, str(self), self.status, self.transient)
