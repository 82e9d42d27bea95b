"""Telling whether pages show one text, as they do behind a maintenance page."""

from zlib import crc32

from crawlkit.links import urls

_IN_NUMBERS = b"0123456789abcdefABCDEF-"  # hexadecimal ones too, for the id that such a page gives each request


def text_digest(url: str, title: str | None, text: bytes) -> int:
    """A digest of a page's title and main text, without numbers and without the path that it was asked for."""
    shown = (title or "").encode(errors="replace") + text
    if len(path := urls.path(url)) > 1:
        shown = shown.replace(path.encode(), b"/")
    return crc32(shown.translate(None, _IN_NUMBERS))
