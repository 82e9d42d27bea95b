"""Small grammars in attributes and headers: srcset, refresh, robots directives, Link and policies."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple
from urllib.parse import quote_from_bytes

_SPACE = " \t\n\f\r"
_CANDIDATE = re.compile(rf"[{_SPACE},]*([^{_SPACE},][^{_SPACE}]*)")
_DESCRIPTORS = re.compile(r"(?:[^,(]|\([^)]*\)?)*")
_REFRESH = re.compile(r"\s*(?=[\d.])(\d*+)[\d.]*+(?=[\s;,]|$)\s*[;,]?\s*(?:url\s*=\s*)?(.*)", re.IGNORECASE | re.DOTALL)
_LINK_VALUE = re.compile(r'<([^<>]*)>((?:[^,"<]|"[^"]*")*)')
_REL = re.compile(r';\s*rel\s*=\s*(?:"([^"]*)"|([^\s;]*))', re.IGNORECASE)
_HREFLANG = re.compile(r';\s*hreflang\s*=\s*"?([^\s;"]*)', re.IGNORECASE)
_UPGRADE = re.compile(r"(?:^|[;,])\s*+upgrade-insecure-requests\s*+(?:[;,]|$)", re.IGNORECASE)
_LONGEST_DIRECTIVES = 1000
_TAKE_A_VALUE = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")


def header_text(value: bytes) -> str:
    """A header that holds a URL. Bytes that are not UTF-8 go back to the server as they came."""
    try:
        return value.decode()
    except UnicodeDecodeError:
        return quote_from_bytes(value, bytes(range(0x20, 0x7F)))


def srcset_urls(srcset: str) -> Iterator[str]:
    """HTML standard, "parse a srcset attribute": a URL ends at a space, so it may hold commas."""
    position = 0
    while candidate := _CANDIDATE.match(srcset, position):
        yield candidate[1].rstrip(",")
        position = candidate.end()
        if not candidate[1].endswith(",") and (descriptors := _DESCRIPTORS.match(srcset, position)):
            position = descriptors.end()


class Refresh(NamedTuple):
    url: str  # empty if the page only reloads itself
    is_instant: bool


def parse_refresh(content: str) -> Refresh | None:
    """HTML standard, "shared declarative refresh steps". A fraction of a second counts as none."""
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
            for_us, part = name.strip() in agents or name.strip() in ("robots", "*"), rest
        if for_us:
            words.update(re.sub(r"\S+\s*:\s*\S*", "", part).split())
    return words | {"noindex", "nofollow"} if "none" in words else words


def links_in_header(link_header: str) -> Iterator[tuple[str, set[str], list[str]]]:
    """RFC 8288: the target, the relations and the hreflang codes of each link."""
    for target, parameters in _LINK_VALUE.findall(link_header):
        if found := _REL.search(parameters):
            yield target, set((found[1] or found[2] or "").lower().split()), _HREFLANG.findall(parameters)


def names_a_page(rel: set[str], has_hreflang: bool) -> bool:
    """Whether search engines follow a `link` of these relations as they do a clickable link."""
    return not rel.isdisjoint(("canonical", "next", "prev")) or (has_hreflang and "alternate" in rel)


def upgrades_requests(content_security_policy: str) -> bool:
    return bool(_UPGRADE.search(content_security_policy))


def hides_referrer(policy: str) -> bool:
    """Whether a referrer policy tells other sites nothing. Of a list, the last counts."""
    return policy.rpartition(",")[2].strip().lower() in ("no-referrer", "never", "same-origin")
