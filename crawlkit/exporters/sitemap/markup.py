"""The text of a sitemap, as the sitemaps.org schema wants it."""

import re
from datetime import UTC, datetime
from functools import lru_cache
from urllib.parse import quote

SHORTEST_LOC = 12  # the schema
LONGEST_LOC = 2047  # the protocol: "less than 2,048 characters"

_NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"
MARK_LENGTH = 8

# Nearly every URL has nothing to escape, either for a URI or for XML.
is_plain = re.compile(r"[A-Za-z0-9._~:/?@!$()*+,;=-]*").fullmatch
_NOT_URI = re.compile(r"[^A-Za-z0-9._~:/?@!$&'()*+,;=%-]|%(?![0-9A-Fa-f]{2})")

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MONTH_NUMBERS = {name: f"{number:02}" for number, name in enumerate(_MONTHS, 1)}
_USUAL_DATE = re.compile(
    rf"\w{{3}}, (\d\d) ({'|'.join(_MONTHS)}) ([12]\d{{3}}) ((?:[01]\d|2[0-3]):\d\d:\d\d) GMT", re.ASCII
)


def loc_of(url: str) -> str:
    """The URL with what a browser sends as it is, but RFC 3986 forbids, percent-encoded."""
    if is_plain(url):
        return url
    # The brackets of an IPv6 address are the only ones allowed.
    start = url.index("]") + 1 if url.startswith(("http://[", "https://[")) else 0
    return url[:start] + _NOT_URI.sub(lambda match: quote(match[0], safe=""), url[start:])


def escaped(loc: str) -> str:
    """Of the five characters that the protocol wants as entities, `loc_of` leaves two."""
    return loc.replace("&", "&amp;").replace("'", "&apos;")


@lru_cache(maxsize=1024)
def lastmod_of(header: str) -> str | None:
    """A Last-Modified header as a W3C time in UTC, or None if it is no HTTP date."""
    try:
        if usual := _USUAL_DATE.fullmatch(header):
            day, month, year, time = usual.groups()
            moment = f"{year}-{_MONTH_NUMBERS[month]}-{day}T{time}+00:00"
            datetime.fromisoformat(moment)  # raises for 31 February
            return moment
        from email.utils import parsedate_to_datetime  # slow to load and to run, and seldom needed

        parsed = parsedate_to_datetime(header)
        return (parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)).isoformat()
    except (ValueError, OverflowError, IndexError):
        return None


def prologue(mark: str) -> bytes:
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!-- crawlkit {mark} -->\n'.encode()


def opening(root: str) -> bytes:
    return f'<{root} xmlns="{_NAMESPACE}">\n'.encode()


def closing(root: str) -> bytes:
    return f"</{root}>\n".encode()


FRAME_BYTES = len(prologue("0" * MARK_LENGTH) + opening("urlset") + closing("urlset"))
