"""Readers for the options that hold URLs, hosts and addresses."""

import os
import re
from collections.abc import Iterable
from ipaddress import ip_address
from urllib.parse import unquote

from crawlkit import urls
from crawlkit.options import values
from crawlkit.options.values import shown

SITEMAP_WORDS = ("robots", "hierarchical")

_USERINFO = re.compile(r"(?i)(https?://|(?!mailto:)(?=[^/?#@]*:))([^/?#\\]*)@")
_HOST = re.compile(r"\[.+\]|(?:[a-z0-9_-]+\.)*[a-z0-9_-]+\.?")
# A comma may be part of a URL, so it separates only beside a plain word.
_SOURCE_SEPARATOR = r"(?i),*\s[\s,]*|,$|,(?=(?:robots|hierarchical)(?:[,\s]|$))"
_LEADING_WORDS = re.compile(r"(?:[A-Za-z]*,)*")
_RESOLVE_ENTRY = re.compile(r"([^:/@*\[\]]+):(\d{1,5}):(.+)")
_BETWEEN_ENTRIES = r",?\s+|,$|,(?=[^:,\[\]]+:\d+:(?:\d+\.|\[))"  # a comma also separates the addresses of one entry
_LAST_PORT = 65535


def url(value: object) -> str:
    """Read one URL as a person types it, in normal form."""
    return urls.resolve(written_url(value)).url


def written_url(value: object) -> str:
    """Read a URL as `url` does, but keep the escapes as they were typed."""
    text = values.text(value)
    login = _USERINFO.match(text)
    typed = login[1] + text[login.end() :] if login else text
    try:
        normal = urls.start_url(typed)
    except ValueError as error:
        raise ValueError(f"{shown(text)}: {error}; {_advice(text)}") from None
    site = urls.site(normal)
    # WHATWG takes nearly any word for a host. Without a scheme, a lone word is more likely a mistake.
    lone_word = not re.match("(?i)https?://", typed) and not re.search("[.:]|^localhost$", site)
    if lone_word or not _HOST.fullmatch(urls.hostname(normal)):
        raise ValueError(f"{shown(text)}: not a valid URL; {_advice(text)}")
    return urls.as_written(normal, urls.spelling(urls.with_scheme(typed)))


def spellings(name: str, value: object) -> dict[str, str]:
    """Return URL -> spelling, for those in the option `url` or `sitemap_sources` that were not typed in normal form."""
    typed = _typed_urls(value) if name == "url" else _sources(value)
    found = (urls.resolve_with_spelling(written_url(each)) for each in typed if "%" in each)
    return {url: spelling for url, _, spelling in found if spelling}


def _advice(typed: str) -> str:
    if typed and os.path.isdir(typed):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        return "to crawl that folder, give it as the option `folder`"
    return "write it like https://example.com/"


def start_urls(value: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(url, _typed_urls(value))))


def login_in(value: object) -> str | None:
    """Return the `user:password` that the start URLs carry, if any."""
    logins: dict[str, set[str]] = {}
    for typed in _typed_urls(value):
        found = logins.setdefault(urls.site(url(typed)), set())
        match = _USERINFO.match(typed)
        if match and match[2]:
            user, _, password = match[2].partition(":")
            found.add(f"{unquote(user)}:{unquote(password)}")
    distinct = set().union(*logins.values())
    if len(distinct) > 1 or (distinct and not all(logins.values())):
        raise ValueError("one user:password goes to every start host; give it as auth if that is meant")
    return distinct.pop() if distinct else None


def folder_url(value: object) -> str:
    return url(value).partition("?")[0].removesuffix("/") + "/"


def sitemap_sources(value: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(_sitemap_source, _sources(value))))


def resolve_entries(value: object) -> tuple[str, ...]:
    """Read entries `HOST:PORT:ADDRESS[,ADDRESS]`, as curl's --resolve takes them."""
    entries = values.split(value, _BETWEEN_ENTRIES)
    return tuple(f"{host}:{port}:{','.join(found)}" for (host, port), found in fixed_addresses(entries).items())


def fixed_addresses(entries: Iterable[str]) -> dict[tuple[str, int], list[str]]:
    """Return the addresses that `resolve` entries give each host and port."""
    table: dict[tuple[str, int], list[str]] = {}
    for entry in entries:
        match = _RESOLVE_ENTRY.fullmatch(entry)
        home = match and urls.identity(f"http://{match[1]}/")
        if not (match and home and 0 < int(match[2]) <= _LAST_PORT):
            raise ValueError(f"{shown(entry)} is not HOST:PORT:ADDRESS, such as example.com:443:203.0.113.7")
        found = table.setdefault((urls.hostname(home), int(match[2])), [])
        for address in match[3].split(","):
            try:
                found.append(str(ip_address(address.strip("[]"))))
            except ValueError:
                raise ValueError(f"{shown(address)} in {shown(entry)} is not an IP address") from None
    return table


def unmatched_starts(entries: Iterable[str], starts: Iterable[str]) -> tuple[str, ...]:
    """Return a notice for each start host that `resolve` misses, since the live site would be crawled instead."""
    table = fixed_addresses(entries)
    if not table:
        return ()
    notices = []
    for url in starts:
        host, digits = urls.split_site(urls.site(url))
        port = int(digits or (443 if url.startswith("https:") else 80))
        if (host, port) not in table:
            notices.append(f"resolve has no entry for {host}:{port}, so that host is looked up as usual")
    return tuple(dict.fromkeys(notices))


def _sources(value: object) -> list[str]:
    if value is False:
        return []
    sources: list[str] = []
    for piece in values.split(value, _SOURCE_SEPARATOR):
        rest = _LEADING_WORDS.sub("", piece, count=1)
        sources += filter(None, [*piece.removesuffix(rest).split(","), rest])
    return [] if [source.lower() for source in sources] == ["none"] else sources


def _sitemap_source(source: str) -> str:
    if source.lower() == "robots.txt" or not re.search("[./:]", source):
        return values.one_of(source, SITEMAP_WORDS)
    if "/" not in source:
        raise ValueError(f"{shown(source)} is not a whole URL, such as https://example.com/sitemap.xml")
    return url(source)


def _typed_urls(value: object) -> list[str]:
    if isinstance(value, str) and not value.lstrip().startswith('["'):
        return values.split(value, r",?\s+")
    # A member of a real list is one URL, even with a space in its path.
    return values.split(value, r",?\s+(?=https?://)")
