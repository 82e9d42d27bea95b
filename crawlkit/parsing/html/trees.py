"""Parsing a page in bounded time and memory.

An HTML5 parser searches its stack of open elements at many tags, so it takes quadratic time on very deep
markup, and its tree takes about twenty times the size of dense markup. Such pages are parsed in slices.
"""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

_WINDOW, _SAMPLING = 16384, 8
_MAX_DEPTH = 4000
_MAX_WHOLE = 4_000_000
_TAGS_IN_A_SLICE = 1500

_REST_OF_TAG = r"""(?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?+)*+"""
_RAW_TEXT = "script|style|textarea|title|xmp|iframe|noembed|noframes"
_TOKEN = re.compile(
    rf"<!--.*?(?:-->|$)|<({_RAW_TEXT}|template)[\s/>].*?(?:</\1|$)|<[a-z]{_REST_OF_TAG}", re.I | re.DOTALL
)
_SELF_CLOSED = re.compile(rf"<({_RAW_TEXT}|a|template)((?:\s[^<>]*?)?)/>")
_CDATA = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|$)", re.DOTALL)


def pieces(text: str) -> list[str]:
    """The page whole, or in slices if it is unwieldy."""
    return list(_slices(text)) if _is_unwieldy(text) else [text]


def parse(piece: str | bytes) -> LexborHTMLParser:
    return LexborHTMLParser(piece, options=LexborDocumentOptions.WO_EVENTS)


def xhtml_as_html(text: str) -> str:
    """Rewrite what an HTML parser would misread: `<script/>` would swallow the page, and CDATA is text."""
    text = _CDATA.sub(lambda section: section[0][9:-3].replace("<", "&lt;"), text)
    return _SELF_CLOSED.sub(r"<\1\2></\1>", text)


def _is_unwieldy(text: str) -> bool:
    if len(text) < 4 * _WINDOW:
        return False
    if len(text) > _MAX_WHOLE:
        return True
    depth = 0  # estimated from the start of each window; void elements and omitted end tags count too
    for start in range(0, len(text), _WINDOW):
        sample = text[start : start + _WINDOW // _SAMPLING]
        depth += _SAMPLING * (sample.count("<") - 2 * sample.count("</"))
        if depth > _MAX_DEPTH:
            return True
    return False


def _slices(text: str) -> Iterator[str]:
    """Cut before start tags that stand outside comments and raw text, and if possible before a link."""
    start = tags = 0
    for token in _TOKEN.finditer(text):
        tags += 1
        if tags > _TAGS_IN_A_SLICE and (tags > 2 * _TAGS_IN_A_SLICE or token[0][:3].lower() == "<a "):
            yield text[start : token.start()]
            start, tags = token.start(), 0
    yield text[start:]
