"""Readers for the options that hold URLs."""

import os
import re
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


def url(value: object) -> str:
    """One URL as a person types it, in normal form."""
    return urls.resolve(written_url(value)).url


def written_url(value: object) -> str:
    """Like `url`, but with the escapes as they were typed."""
    text = values.text(value)
    typed = login[1] + text[login.end() :] if (login := _USERINFO.match(text)) else text
    try:
        normal = urls.start_url(typed)
    except ValueError as error:
        raise ValueError(f"{shown(text)}: {error}; {_advice(text)}") from None
    site = urls.site(normal)
    # WHATWG takes nearly any word for a host. Without a scheme, a lone word is more likely a slip.
    lone_word = not re.match("(?i)https?://", typed) and not re.search("[.:]|^localhost$", site)
    if lone_word or not _HOST.fullmatch(urls.hostname(normal)):
        raise ValueError(f"{shown(text)}: not a valid URL; {_advice(text)}")
    return urls.as_written(normal, urls.spelling(urls.with_scheme(typed)))


def spellings(name: str, value: object) -> dict[str, str]:
    """URL -> its spelling, for those in the option `url` or `sitemap_sources` that were not typed in normal form."""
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
    """The `user:password` that the start URLs carry, if any."""
    logins: dict[str, set[str]] = {}
    for typed in _typed_urls(value):
        found = logins.setdefault(urls.site(url(typed)), set())
        if (match := _USERINFO.match(typed)) and match[2]:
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


def _sources(value: object) -> list[str]:
    sources: list[str] = []
    for piece in [] if value is False else values.split(value, _SOURCE_SEPARATOR):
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
