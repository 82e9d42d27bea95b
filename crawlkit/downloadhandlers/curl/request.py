"""Check a `FetchRequest`, and put it in the forms that libcurl takes."""

import re
from functools import lru_cache
from typing import NamedTuple

from crawlkit.urls.outcomes import Fault, FetchError

_URL = re.compile(r"([^:/?#]+://[^/?#]*)([!-\"$-~]*)(?:#|\Z)")
_ORIGIN = re.compile(
    r"(https?)://(?:.*@)?((\[[0-9a-f:.]+\]|[\w!$&'()*+,;=~{}`\".-]+)(?::(\d{0,5}))?)", re.IGNORECASE | re.ASCII
)
_TOKEN = re.compile(rb"[\w!#$%&'*+.^`|~-]+")
# libcurl leaves out a header of its own that is given with no value.
_DEFAULTS = {
    b"accept": b"Accept:",
    b"accept-encoding": b"Accept-Encoding: gzip, deflate, br, zstd",
    b"content-type": b"Content-Type:",
    b"expect": b"Expect:",
}


class Origin(NamedTuple):
    url: str
    scheme: str
    host: str  # without the brackets of an IPv6 literal
    port: int


def split_url(url: str) -> tuple[Origin, str]:
    """The server that a URL names, and its path and query exactly as written."""
    match = _URL.match(url)
    origin = match and _parse_origin(match[1])
    if not match or not origin:
        raise _unsendable("not a valid http or https URL")
    target = match[2]
    return origin, target if target.startswith("/") else "/" + target


def header_lines(headers: list[tuple[bytes, bytes]], tunnelled: bool) -> tuple[list[bytes], list[bytes]]:
    """The lines for the site, and those for an HTTP proxy alone."""
    for_site, for_proxy, defaults = [], [], _DEFAULTS.copy()
    for name, value in headers:
        key = _header_key(name)
        if 10 in value or 13 in value or 0 in value:
            raise _unsendable(f"the {name.decode()} header holds a line break or a null byte")
        line = name + b": " + value if value else name + b";"
        defaults.pop(key, None)
        if key == b"proxy-authorization" or (tunnelled and key == b"user-agent"):
            for_proxy.append(line)
        if key not in (b"proxy-authorization", b"content-length", b"transfer-encoding"):
            for_site.append(line)
    return [*for_site, *defaults.values()], for_proxy


def checked_method(method: str) -> str:
    if not _TOKEN.fullmatch(method.encode(errors="replace")):
        raise _unsendable("the method holds a character that HTTP forbids")
    return method


def bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


@lru_cache(maxsize=4096)
def _parse_origin(text: str) -> Origin | None:
    match = _ORIGIN.fullmatch(text.lower())
    if not match:
        return None
    scheme, authority, host, digits = match.groups()
    port = int(digits or (443 if scheme == "https" else 80))
    return Origin(f"{scheme}://{authority.rstrip(':')}", scheme, host.strip("[]"), port) if port < 65536 else None


@lru_cache(maxsize=256)
def _header_key(name: bytes) -> bytes:
    if not _TOKEN.fullmatch(name):
        raise _unsendable("a header name holds a character that HTTP forbids")
    return name.lower()


def _unsendable(message: str) -> FetchError:
    return FetchError(Fault.PROTOCOL, message, transient=False)
