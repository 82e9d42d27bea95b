"""What the URLs of a series have in common, and the numbers that tell them apart."""

import re
from urllib.parse import unquote

EXPORT_EXTENSION = re.compile(r"\.(?:csv|tsv|xlsx?|ods|jsonl?|xml)$")

_NUMBERED_SEGMENT = re.compile(r"/[^/\d]*+\d[^/]*")
_ESCAPE = re.compile("%[0-9A-F]{2}")
_PART = re.compile(r"[^/?&;]+")
_DIGITS = re.compile(r"\d{1,18}", re.ASCII)
_YEAR = r"(?:1[89]|2[01])\d\d"
_DATE = re.compile(
    rf"(?<!\d)(?:{_YEAR}\D{{1,8}}\d\d?|(?<![a-z])\d\d?\D{{1,8}}{_YEAR}|{_YEAR}(?:0[1-9]|1[0-2])(?:[0-3]\d)?)(?!\d)"
)


def pattern_of(url: str) -> str:
    """The URL with `*` for each segment that holds a digit, and with only the `?` of its query.

    The names of parameters are no part of it, since filters and sort orders have too many sets of them. Nor is the
    extension of an export, which has as many variants as its listing.
    """
    bare, mark, _ = url.partition("?")
    bare = EXPORT_EXTENSION.sub("", bare) if mark else bare
    start = bare.index("/", 8)
    path = _ESCAPE.sub("%", bare[start:]) if "%" in bare else bare[start:]
    return bare[:start] + _NUMBERED_SEGMENT.sub("/*", path) + mark


def numbers_in(url: str) -> list[tuple[int, ...]]:
    """The numbers of each segment and parameter that has any."""
    parts = (_DIGITS.findall(unquote(part)) for part in _PART.findall(url, url.index("/", 8)))
    return [tuple(map(int, digits)) for digits in parts if digits]


def is_dated(url: str) -> bool:
    """Whether the URL seems to name a month, a week or a day."""
    return bool(_DATE.search(unquote(url[url.index("/", 8) :])))
