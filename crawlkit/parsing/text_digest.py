"""Telling whether pages show one text, as they do behind a maintenance page."""

from zlib import crc32

from crawlkit import urls

_DIGITS = frozenset(b"0123456789")
_WORDS_COMPARED = 200  # pages that differ only further on are taken to be alike, which costs just a probe


def text_digest(url: str, title: str | None, text: bytes) -> int:
    """A digest of how a page begins, without the words that hold a digit or the path that it was asked for."""
    shown = (title or "").encode(errors="replace") + b" " + text
    words = shown.split(maxsplit=_WORDS_COMPARED)[:_WORDS_COMPARED]
    path = urls.path(url).encode()
    return crc32(b" ".join(word for word in filter(_DIGITS.isdisjoint, words) if path == b"/" or path not in word))
