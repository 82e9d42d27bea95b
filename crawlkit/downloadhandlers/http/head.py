"""Read a response's status line and headers as leniently as a browser does.

llhttp is not used: even with every leniency on, it refuses answers that browsers show,
such as one with a repeated Content-Length or a header line without a colon.
"""

import re

from crawlkit.downloadhandlers.messages import Headers
from crawlkit.outcomes import Fault, FetchError

END_OF_HEAD = re.compile(rb"\n\r?\n")

# Browsers skip up to four bytes, a BOM for one, before the status line.
_STATUS_LINE = re.compile(rb".{0,4}?HTTP(/[\d.]+)?[ \t]+([1-9]\d\d)(?!\d)", re.IGNORECASE)
_OLD_VERSIONS = (None, b"/1.0", b"/0.9")


def check_start(start: bytes) -> None:
    """Refuse another protocol without waiting for a blank line that may never come."""
    if len(start) >= 8 and b"HTTP" not in start[:8].upper():
        raise _not_http()


def parse_head(head: bytes) -> tuple[int, Headers, bool]:
    """The status, the headers, and whether the server keeps the connection open."""
    first, *lines = head.splitlines()
    match = _STATUS_LINE.match(first)
    if not match:
        raise _not_http()
    headers: Headers = {}
    values: list[bytes] | None = None
    for line in lines:
        name, colon, value = line.partition(b":")
        if colon and name and name[0] > 32:
            values = headers.setdefault(name.rstrip().title(), [])
            values.append(value.strip())
        elif values and line.startswith((b" ", b"\t")):
            values[-1] = (values[-1] + b" " + line.strip()).strip()
        else:
            values = None
    connection = b",".join(headers.get(b"Connection") or headers.get(b"Proxy-Connection", ())).lower()
    keep_alive = b"close" not in connection and (match[1] not in _OLD_VERSIONS or b"keep-alive" in connection)
    return int(match[2]), headers, keep_alive


def tokens(values: list[bytes]) -> list[bytes]:
    """The lower-cased members of a comma-separated header that may be repeated."""
    return [token for member in b",".join(values).lower().split(b",") if (token := member.strip())]


def content_length(values: list[bytes]) -> int | None:
    """None if the header holds no number, in which case the body runs until the connection closes."""
    if len(values) == 1 and values[0].isdigit() and len(values[0]) < 20:
        return int(values[0])
    lengths = {int(token) for token in tokens(values) if token.isdigit() and len(token) < 20}
    if len(lengths) > 1:
        raise FetchError(Fault.PROTOCOL, "the answer has Content-Length headers that disagree")
    return lengths.pop() if lengths else None


def _not_http() -> FetchError:
    return FetchError(Fault.PROTOCOL, "the answer is not HTTP")
