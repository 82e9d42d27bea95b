"""The text of a sitemap, as the sitemaps.org schema wants it."""

import re
from datetime import datetime
from functools import lru_cache
from urllib.parse import quote, unquote

from crawlkit.parsing.headers import http_date

SHORTEST_LOC = 12  # the schema
LONGEST_LOC = 2047  # the protocol: "less than 2,048 characters"

_NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"
MARK_LENGTH = 8

# Nearly every URL has nothing to escape, either for a URI or for XML.
_is_plain = re.compile(r"[A-Za-z0-9._~:/?@!$()*+,;=-]*").fullmatch
_NOT_URI = re.compile(r"[^A-Za-z0-9._~:/?@!$&'()*+,;=%-]|%(?![0-9A-Fa-f]{2})")
# The escapes that `loc_of` adds. With one of them, two URLs (`/a|b`, `/a%7Cb`) can give the same loc.
ADDED_ESCAPE = re.compile("%(?:25|5[B-E]|60|7[B-D])")

# Builds that must be reproducible date their files 1970, 1980 or 1985. No page is older than the web.
_EARLIEST_LASTMOD = "1991"
_LASTMOD = re.compile(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-](?:0\d|1[0-3]):\d\d)?)?", re.ASCII)


def loc_of(url: str) -> str:
    """Percent-encode what a browser sends as it is, but RFC 3986 forbids."""
    if _is_plain(url):
        return url
    # The brackets of an IPv6 address are the only ones allowed.
    start = url.index("]") + 1 if url.startswith(("http://[", "https://[")) else 0
    return url[:start] + _NOT_URI.sub(lambda match: quote(match[0], safe=""), url[start:])


def url_of(loc: str) -> str:
    """Undo `loc_of`, for a URL that had none of those escapes itself."""
    return ADDED_ESCAPE.sub(lambda escape: unquote(escape[0]), loc)


def escaped(loc: str) -> str:
    """Escape a loc for XML. Of the five characters that the protocol wants as entities, `loc_of` leaves two."""
    return loc.replace("&", "&amp;").replace("'", "&apos;")


def url_element(loc: str, tags: dict[str, str]) -> str:
    details = "".join([f"<{name}>{value}</{name}>" for name, value in tags.items()])
    return f"<url><loc>{escaped(loc)}</loc>{details}</url>\n"


@lru_cache(maxsize=1024)
def lastmod_of(header: str, crawled_at: str) -> str | None:
    """Turn a Last-Modified header into a W3C time in UTC, or None if the page cannot have changed then."""
    date = http_date(header)
    moment = date.isoformat() if date else ""
    return moment if _EARLIEST_LASTMOD <= moment <= crawled_at else None


def checked_lastmod(text: str | None) -> str | None:
    """Return the `lastmod` that a published file gives, if the schema allows it."""
    if not (text and _LASTMOD.fullmatch(text)):
        return None
    try:
        datetime.fromisoformat(text)
    except ValueError:
        return None
    return text


def prologue(mark: str) -> bytes:
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!-- crawlkit {mark} -->\n'.encode()


def opening(root: str) -> bytes:
    return f'<{root} xmlns="{_NAMESPACE}">\n'.encode()


def closing(root: str) -> bytes:
    return f"</{root}>\n".encode()


FRAME_BYTES = len(prologue("0" * MARK_LENGTH) + opening("urlset") + closing("urlset"))
