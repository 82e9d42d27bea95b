"""Small grammars in attributes and headers: srcset, refresh, robots directives and Link."""

import re
from collections.abc import Iterator
from urllib.parse import quote_from_bytes

_SPACE = " \t\n\f\r"
_CANDIDATE = re.compile(rf"[{_SPACE},]*([^{_SPACE},][^{_SPACE}]*)")
_DESCRIPTORS = re.compile(r"(?:[^,(]|\([^)]*\)?)*")
_REFRESH = re.compile(r"\s*[\d.]+(?=[\s;,])\s*[;,]?\s*(?:url\s*=\s*)?(.*)", re.IGNORECASE | re.DOTALL)
_LINK_VALUE = re.compile(r'<([^<>]*)>((?:[^,"<]|"[^"]*")*)')
_REL = re.compile(r';\s*rel\s*=\s*(?:"([^"]*)"|([^\s;]*))', re.IGNORECASE)
_HREFLANG = re.compile(r';\s*hreflang\s*=\s*"?([^\s;"]*)', re.IGNORECASE)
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


def refresh_url(content: str) -> str | None:
    """HTML standard, "shared declarative refresh steps". None if the page only reloads itself."""
    match = _REFRESH.match(content)
    url = match[1] if match else ""
    if url.startswith(("'", '"')):
        url = url[1:].partition(url[0])[0]
    return url.strip(_SPACE) or None


def robots_directives(value: str, agent: str) -> set[str]:
    """The words of a meta robots or X-Robots-Tag value, less those addressed to another bot."""
    words: set[str] = set()
    for_us = True
    for part in re.split("[,;]", value[:_LONGEST_DIRECTIVES].lower()):
        name, colon, rest = part.partition(":")
        if colon and name.strip() not in _TAKE_A_VALUE and len(name.split()) == 1:
            for_us, part = name.strip() in (agent, "robots", "*"), rest
        if for_us:
            words.update(re.sub(r"\S+\s*:\s*\S*", "", part).split())
    return words | {"noindex", "nofollow"} if "none" in words else words


def links_in_header(link_header: str, rel: str) -> Iterator[tuple[str, list[str]]]:
    """RFC 8288: the target and the hreflang codes of each link whose `rel` includes this one."""
    for target, parameters in _LINK_VALUE.findall(link_header):
        found = _REL.search(parameters)
        if found and rel in (found[1] or found[2] or "").lower().split():
            yield target, _HREFLANG.findall(parameters)


def canonical_in(link_header: str) -> str | None:
    return next((target for target, _ in links_in_header(link_header, "canonical")), None)
