"""The charset of a page or a stylesheet. turbohtml finds it as a browser does, given what was declared for it."""

import re
from typing import NamedTuple

import turbohtml
import turbohtml.detect  # registers the Encoding standard's decoders, as whatwg-*
import webencodings

from crawlkit.parsing import media

# The parser holds the interpreter while it runs, so it is given no more than this at once.
MOST_AT_ONCE = 512 * 1024

_IN_HEADER = re.compile(rb"""charset\s*=\s*["']?\s*([^\s"';,]+)""", re.IGNORECASE)
# turbohtml knows BOMs and `meta`, but neither of these.
_IN_XML = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["'](?!utf-16)([^"']+)""", re.IGNORECASE)
_IN_CSS = re.compile(rb'@charset "(?!utf-16)([^"]+)";', re.IGNORECASE)
_IN_META = re.compile(rb"<meta[^<>]+charset", re.IGNORECASE)
_NON_ASCII = bytes(range(0x80, 0x100))
_NEVER_IN_URLS = ("utf-16le", "utf-16be", "x-user-defined")


class Decoded(NamedTuple):
    """A body as text, with its charset and the `query_codec` of that."""

    text: str
    charset: str
    codec: str


def decode(body: bytes, content_type: bytes | None, media_type: str | None = None) -> Decoded:
    """Turn a body into text."""
    charset = charset_of(body, content_type, media_type)
    return Decoded(text_in(body, charset), charset, query_codec(charset))


def charset_of(body: bytes, content_type: bytes | None, media_type: str | None = None) -> str:
    """The charset of a body, for a caller that needs no tree of it."""
    start = body if len(body) <= MOST_AT_ONCE else body[:MOST_AT_ONCE].rstrip(_NON_ASCII)  # no half of a character
    tree = turbohtml.parse(start, encoding=declared(start, content_type, media_type), positions=False)
    return charset_used(tree, start)


def declared(body: bytes, content_type: bytes | None, media_type: str | None) -> str | None:
    """The charset that the header names, or else an `@charset` rule or an XML declaration."""
    if in_header := _known(_IN_HEADER.search(content_type or b"")):
        return in_header
    if media_type == media.CSS:
        return _known(_IN_CSS.match(body))
    in_xml = _known(_IN_XML.match(body))
    if in_xml and media_type != media.XHTML and _IN_META.search(body):
        return None  # in HTML, `meta` outranks it
    return in_xml


def charset_used(tree: turbohtml.Document, body: bytes) -> str:
    """The Encoding standard's name, in lower case, of the charset in which a body was parsed.

    ASCII that declares none is called UTF-8, which is what its author's next edit will most likely make it.
    """
    if not tree.encoding or (tree.encoding_confidence != "certain" and body.isascii()):
        return "utf-8"
    return tree.encoding.lower()


def text_in(body: bytes, charset: str) -> str:
    """Decode a body whose charset is known."""
    return body.decode(f"whatwg-{charset}").removeprefix("\ufeff")


def query_codec(charset: str) -> str:
    """The Python codec in which a page's links have their queries sent."""
    return "utf-8" if charset in _NEVER_IN_URLS else str(webencodings.lookup(charset).codec_info.name)


def _known(match: re.Match[bytes] | None) -> str | None:
    encoding = match and webencodings.lookup(match[1].decode("latin-1"))
    return encoding.name if encoding and encoding.name != "replacement" else None
