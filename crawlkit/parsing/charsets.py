"""The charset of a body, as a browser finds it: by its BOM, its header, its own declaration, or a guess."""

import re
from typing import NamedTuple

import turbohtml
import turbohtml.detect  # registers the Encoding standard's decoders, as whatwg-*
import webencodings

from crawlkit.parsing import media

_IN_HEADER = re.compile(rb"""charset\s*=\s*["']?\s*([^\s"';,]+)""", re.IGNORECASE)
# turbohtml knows BOMs and `meta`, but neither of these.
_IN_XML = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["'](?!utf-16)([^"']+)""", re.IGNORECASE)
_IN_CSS = re.compile(rb'@charset "(?!utf-16)([^"]+)";', re.IGNORECASE)
# Nearly every `meta` is within the first of these sizes, but browsers obey a later one too.
_HEAD_SIZES = (1024, 65536)
_NEVER_IN_URLS = ("utf-16le", "utf-16be", "x-user-defined")


class Decoded(NamedTuple):
    text: str
    charset: str
    codec: str


def decode(body: bytes, content_type: bytes | None, media_type: str | None = None) -> Decoded:
    charset = charset_of(body, content_type, media_type)
    return Decoded(text_in(body, charset), charset, query_codec(charset))


def charset_of(body: bytes, content_type: bytes | None, media_type: str | None = None) -> str:
    """Its name in the Encoding standard, in lower case."""
    declared = _known((_IN_CSS if media_type == media.CSS else _IN_XML).match(body))
    given = _known(_IN_HEADER.search(content_type or b""))
    if media_type in (media.CSS, media.XHTML):
        given = given or declared
    for size in _HEAD_SIZES:
        head = turbohtml.parse(body[:size], encoding=given, positions=False)
        if head.encoding and head.encoding_confidence == "certain":
            return head.encoding.lower()
    try:
        body.decode()
    except UnicodeDecodeError:
        return declared or "windows-1252"
    return declared or "utf-8"


def text_in(body: bytes, charset: str) -> str:
    return body.decode(f"whatwg-{charset}").removeprefix("\ufeff")


def query_codec(charset: str) -> str:
    """The Python codec in which a page's links have their queries sent."""
    return "utf-8" if charset in _NEVER_IN_URLS else str(webencodings.lookup(charset).codec_info.name)


def _known(match: re.Match[bytes] | None) -> str | None:
    encoding = match and webencodings.lookup(match[1].decode("latin-1"))
    return encoding.name if encoding and encoding.name != "replacement" else None
