"""Decoding a body as a browser does: by its BOM, its header, its own declaration, or a guess."""

import codecs
import re
from typing import NamedTuple

import webencodings

from crawlkit.parsing import media

_BOMS = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16le"), (codecs.BOM_UTF16_BE, "utf-16be"))
_LABEL = re.compile(rb"""charset\s*=\s*["']?\s*([^\s"';,>/]+)""", re.IGNORECASE)
_META = re.compile(rb"<!--.*?(?:-->|$)|<script\b.*?(?:</script|$)|<meta[\s/]([^>]{0,2000})", re.I | re.DOTALL)
_ATTRIBUTE = re.compile(rb"""([^\s=/]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S*)))?""")
_XML_DECLARATION = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["']([^"']+)""")
_CSS_DECLARATION = re.compile(rb'@charset "([^"]+)";')
# The standard's prescan stops at 1,024 bytes, but browsers start again when they meet a later declaration.
_PRESCAN = 65536
_NEVER_IN_URLS = ("utf-16le", "utf-16be", "replacement", "x-user-defined")


class Decoded(NamedTuple):
    text: str
    charset: str
    codec: str  # for the queries of the links in it


def decode(body: bytes, content_type: bytes | None, media_type: str | None = None) -> Decoded:
    for bom, name in _BOMS:
        if body.startswith(bom):
            return _decoded(body[len(bom) :], name)
    if charset := _known(_LABEL.search(content_type or b"")) or _declared(body, media_type):
        return _decoded(body, charset)
    try:
        return Decoded(body.decode(), "utf-8", "utf-8")
    except UnicodeDecodeError:
        return _decoded(body, "windows-1252")


def _decoded(body: bytes, charset: str) -> Decoded:
    codec = webencodings.lookup(charset).codec_info
    # The Encoding standard reads GBK with the decoder of its superset.
    decode_with = codecs.lookup("gb18030") if charset == "gbk" else codec
    text = decode_with.decode(body, "crawlkit.controls" if charset.startswith("windows-") else "replace")[0]
    return Decoded(text, charset, "utf-8" if charset in _NEVER_IN_URLS else codec.name)


def _as_control(error: UnicodeError) -> tuple[str, int]:
    """Where a Windows code page has a gap from 0x80 to 0x9F, the Encoding standard has the C1 control."""
    assert isinstance(error, UnicodeDecodeError)
    byte = error.object[error.start]
    return chr(byte) if byte < 0xA0 else "\ufffd", error.start + 1


codecs.register_error("crawlkit.controls", _as_control)


def _known(match: re.Match[bytes] | None) -> str | None:
    encoding = match and webencodings.lookup(match[1].decode("latin-1"))
    return encoding.name if encoding and encoding.name != "replacement" else None


def _declared(body: bytes, media_type: str | None) -> str | None:
    if media_type == media.CSS:
        charset = _known(_CSS_DECLARATION.match(body))
    elif media_type == media.XHTML:
        charset = _known(_XML_DECLARATION.match(body)) or _in_meta(body)
    else:
        charset = _in_meta(body) or _known(_XML_DECLARATION.match(body))
    # A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    return "utf-8" if charset and charset.startswith("utf-16") else charset


def _in_meta(body: bytes) -> str | None:
    for match in _META.finditer(body, 0, _PRESCAN):
        if not match[1] or b"charset" not in match[1].lower():
            continue
        found = _ATTRIBUTE.findall(match[1].lower())
        attributes = {name: b"".join(value) for name, *value in reversed(found)}
        if b"charset" in attributes:
            declaration = b"charset=" + attributes[b"charset"]
        elif attributes.get(b"http-equiv", b"").strip() == b"content-type":
            declaration = attributes.get(b"content", b"")
        else:
            continue
        if charset := _known(_LABEL.search(declaration)):
            return charset
    return None
