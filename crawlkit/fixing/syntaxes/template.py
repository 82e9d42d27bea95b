"""Links in HTML, templates and stylesheets. A template is no valid HTML, so patterns take the place of a parser."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace

from crawlkit.fixing.syntaxes import EXPRESSION, SourceLink, blanked, link_at, without_overlaps

_COMMENT = re.compile(r"(?s)<!--.*?(?:-->|\Z)|\{#\s.{0,5000}?#\}|\{\{-? ?/\*.{0,5000}?\*/ ?-?\}\}")
_ATTRIBUTE = re.compile(
    rf"""(?<=[\s"'])(?P<name>href|xlink:href|src|srcset|poster|data|data-src|action|cite|content|to|link|url)\s*=\s*
    (?: "(?P<double>(?:{EXPRESSION}|[^"\n])*+)" | '(?P<single>(?:{EXPRESSION}|[^'\n])*+)'
      | \{{["'](?P<jsx>[^"'\n]*+)["']\}} | (?P<bare>(?:{EXPRESSION}|[^\s"'<>`{{])++) )""",
    re.IGNORECASE | re.VERBOSE,
)
_CANDIDATE = re.compile(rf"(?:^|,)\s*((?:{EXPRESSION}|[^\s,])++)")  # of a srcset
_CSS_URL = re.compile(rf"""(?:\burl\(\s*["']?|@import\s+["'])((?:{EXPRESSION}|[^\s"'()])++)""")
_CONTENT = re.compile(rf"(?is)(?:{EXPRESSION}|[^<>]){{0,1000}}+>(.{{0,1000}}?)</a\s*>")
_ANCHOR_TAG = re.compile(r"<a\s", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w+;")  # without its semicolon, as in `?a=1&copy=2`, it is none in an attribute


def links_in(source: str) -> list[SourceLink]:
    source = blanked(source, _COMMENT)
    links = [replace(link, text=_text_after(source, attribute)) for attribute, link in attributes_in(source)]
    links += filter(None, (link_at(source, *match.span(1)) for match in _CSS_URL.finditer(source)))
    return without_overlaps(links)


def attributes_in(source: str) -> Iterator[tuple[re.Match[str], SourceLink]]:
    """Yield each link in an attribute, with the match of that attribute."""
    for attribute in _ATTRIBUTE.finditer(source):
        start, end = attribute.span(attribute.lastindex or 0)
        name = attribute["name"].lower()
        spans = [(start, end)]
        if name == "srcset":
            spans = [(start + each.start(1), start + each.end(1)) for each in _CANDIDATE.finditer(source[start:end])]
        elif name in ("content", "data") and "/" not in source[start:end]:
            continue
        for span in spans:
            if link := link_at(source, *span, _unescape):
                yield attribute, replace(link, is_html=True)


def _unescape(value: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), value)


def _text_after(source: str, attribute: re.Match[str]) -> str | None:
    """Return the text of the `a` element that has the attribute, unless a template computes it."""
    tag_start = source.rfind("<", 0, attribute.start())
    content = _CONTENT.match(source, attribute.end()) if _ANCHOR_TAG.match(source, max(tag_start, 0)) else None
    if not content or "{" in content[1] or "<%" in content[1] or "<?" in content[1]:
        return None
    return html.unescape(re.sub(r"<[^<>]*>", "", content[1])).strip() or None
