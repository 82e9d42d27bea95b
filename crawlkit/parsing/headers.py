"""The small grammars of HTTP headers, and of the `meta` elements that stand in for them."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote_from_bytes

Headers = Mapping[bytes, Sequence[bytes]]  # the names are in title case

_SPACE = " \t\n\f\r"
_REFRESH = re.compile(r"\s*(?=[\d.])(\d*+)[\d.]*+(?=[\s;,]|$)\s*[;,]?\s*(?:url\s*=\s*)?(.*)", re.IGNORECASE | re.DOTALL)
_LINK_VALUE = re.compile(r'<([^<>]*)>((?:[^,"<]|"[^"]*")*)')
_REL = re.compile(r';\s*rel\s*=\s*(?:"([^"]*)"|([^\s;]*))', re.IGNORECASE)
_HREFLANG = re.compile(r';\s*hreflang\s*=\s*"?([^\s;"]*)', re.IGNORECASE)
_UPGRADE = re.compile(r"(?:^|[;,])\s*+upgrade-insecure-requests\s*+(?:[;,]|$)", re.IGNORECASE)
_LONGEST_DIRECTIVES = 1000
_TAKE_A_VALUE = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MONTH_NUMBERS = {name: f"{number:02}" for number, name in enumerate(_MONTHS, 1)}
_USUAL_DATE = re.compile(
    rf"\w{{3}}, (\d\d) ({'|'.join(_MONTHS)}) ([12]\d{{3}}) ((?:[01]\d|2[0-3]):\d\d:\d\d) GMT", re.ASCII
)
_SAME_MOMENT = 2  # seconds
_LONGEST_AGE = 12  # digits


def header_text(value: bytes) -> str:
    """Decode a header that holds a URL. Bytes that are not UTF-8 go back to the server as they came."""
    try:
        return value.decode()
    except UnicodeDecodeError:
        return quote_from_bytes(value, bytes(range(0x20, 0x7F)))


def joined(headers: Headers, name: bytes) -> str:
    """All the values of a header, as one list with commas."""
    return ", ".join(map(header_text, headers.get(name, ())))


class Refresh(NamedTuple):
    """Where a `Refresh` header or its `meta` sends the visitor."""

    url: str  # empty if the page only reloads itself
    is_instant: bool


def parse_refresh(content: str) -> Refresh | None:
    """Read a refresh by the HTML standard's "shared declarative refresh steps". Under a second is instant."""
    if not (match := _REFRESH.match(content)):
        return None
    seconds, url = match.groups()
    if url.startswith(("'", '"')):
        url = url[1:].partition(url[0])[0]
    return Refresh(url.strip(_SPACE), not seconds.strip("0"))


def robots_directives(value: str, agents: Container[str]) -> set[str]:
    """The words of a meta robots or X-Robots-Tag value, less those addressed to a bot other than `agents`."""
    words: set[str] = set()
    for_us = True
    for part in re.split("[,;]", value[:_LONGEST_DIRECTIVES].lower()):
        name, colon, rest = part.partition(":")
        if colon and name.strip() not in _TAKE_A_VALUE and len(name.split()) == 1:
            for_us = name.strip() in agents or name.strip() in ("robots", "*")
            part = rest
        if for_us:
            words.update(re.sub(r"\S+\s*:\s*\S*", "", part).split())
    return words | {"noindex", "nofollow"} if "none" in words else words


class HeaderLink(NamedTuple):
    """One link of a `Link` header (RFC 8288)."""

    target: str  # as written
    rel: set[str]
    hreflang: list[str]


def links_in_header(link_header: str) -> Iterator[HeaderLink]:
    """The links of a `Link` header that have a relation."""
    for target, parameters in _LINK_VALUE.findall(link_header):
        if found := _REL.search(parameters):
            rel = set((found[1] or found[2] or "").lower().split())
            yield HeaderLink(target, rel, _HREFLANG.findall(parameters))


def names_a_page(rel: set[str], has_hreflang: bool) -> bool:
    """Whether search engines follow a `link` of these relations as they do a clickable link."""
    return not rel.isdisjoint(("canonical", "next", "prev")) or (has_hreflang and "alternate" in rel)


def upgrades_requests(content_security_policy: str) -> bool:
    """Whether the policy has a browser load every resource over https."""
    return bool(_UPGRADE.search(content_security_policy))


def hides_referrer(policy: str) -> bool:
    """Whether a referrer policy tells other sites nothing. Of a list, the last counts."""
    return policy.rpartition(",")[2].strip().lower() in ("no-referrer", "never", "same-origin")


@lru_cache(maxsize=1024)
def http_date(header: str) -> datetime | None:
    """The moment in UTC, or None if the text is no HTTP date."""
    try:
        if usual := _USUAL_DATE.fullmatch(header):
            day, month, year, time = usual.groups()
            return datetime.fromisoformat(f"{year}-{_MONTH_NUMBERS[month]}-{day}T{time}+00:00")
        from email.utils import parsedate_to_datetime  # slow to load and to run, and seldom needed

        parsed = parsedate_to_datetime(header)
        return parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)
    except (ValueError, OverflowError, IndexError):
        return None


def modified_is_clock(headers: Headers) -> bool:
    """Whether Last-Modified is just when the response was made, for us or for a cache on the way, or is later."""
    if not (headers.get(b"Last-Modified") and headers.get(b"Date")):
        return False
    modified, date = (http_date(headers[name][0].decode("latin-1")) for name in (b"Last-Modified", b"Date"))
    if not (modified and date):
        return False
    seconds = (date - modified).total_seconds()
    age = (headers.get(b"Age") or [b""])[0][:_LONGEST_AGE]
    return seconds <= _SAME_MOMENT or (age.isdigit() and abs(seconds - int(age)) <= _SAME_MOMENT)
