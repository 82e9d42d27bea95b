"""Links in reStructuredText. Roles such as `:doc:` are left out: Sphinx makes no link of one that leads nowhere."""

import re
from dataclasses import replace

from crawlkit.fixing.syntaxes import BARE_URL, SourceLink, blanked, template, without_overlaps

_BODY = r"[^\n]*+(?:\n(?:[ \t\r]*+(?=\n)|(?P=indent)[ \t][^\n]*+))*+"
_CODE_OR_COMMENT = re.compile(
    rf"""^(?P<indent>[ \t]*+)\.\.
    (?: [ ]+(?:code|code-block|sourcecode|literalinclude|doctest|math):: | (?=\s)(?![ ]+(?:[_\[|]|[\w:.-]+::)) ){_BODY}
    """,
    re.MULTILINE | re.VERBOSE,
)
_LITERAL_BLOCK = re.compile(rf"(?m)^(?P<indent>[ \t]*+)(?!\.\. )[^\n]*::(?=[ \t\r]*\n)(?P<body>{_BODY})")
_INLINE_LITERAL = re.compile(r"``(?:[^\n]|\n(?![ \t\r]*\n)){1,2000}?``")
_TOCTREE = re.compile(rf"(?m)^(?P<indent>[ \t]*+)\.\. +toctree::{_BODY}")
_TOCTREE_ENTRY = re.compile(r"(?m)^[ \t]*+(?P<text>[^\n<]*+)<(?P<value>\w+://[^\s<>]++)>")
_EMBEDDED = re.compile(r"`(?P<text>[^`<]*+)<(?P<value>[^\s`<>]++)(?<!_)>`_")
_TARGET = re.compile(
    r"(?m)^[ \t]*+(?:\.\. +_`?(?P<text>[^\n:`]++)`?:|__(?= ))(?:[ \t]*\r?\n)?[ \t]++(?P<value>\S++)(?<!_)"
)
_IMAGE = re.compile(r"(?m)^[ \t]*+\.\. +(?:\|[^|\n]+\| +)?(?:image|figure):: +(?P<value>\S++)")
_OPTION = re.compile(r"(?m)^[ \t]++:(?:target|link): +(?P<value>\S++)")


def links_in(source: str) -> list[SourceLink]:
    source = blanked(source.replace("\ufeff", " "), _CODE_OR_COMMENT)
    source = _LITERAL_BLOCK.sub(lambda block: block[0].removesuffix(block["body"]) + " " * len(block["body"]), source)
    source = blanked(source, _INLINE_LITERAL)
    entries = (entry for tree in _TOCTREE.finditer(source) for entry in _TOCTREE_ENTRY.finditer(source, *tree.span()))
    links = [replace(_link(entry), repeats=True, is_menu_entry=True) for entry in entries]
    links += [replace(_link(target), repeats=True) for target in _TARGET.finditer(source)]
    links += [_link(match) for pattern in (_EMBEDDED, _OPTION) for match in pattern.finditer(source)]
    links += [replace(_link(image), repeats=True) for image in _IMAGE.finditer(source)]
    links += [link for link in template.links_in(source) if link.is_html]
    links += [SourceLink(*match.span(), match[0], match[0]) for match in BARE_URL.finditer(source)]
    return without_overlaps(links)


def _link(match: re.Match[str]) -> SourceLink:
    text = (match.groupdict().get("text") or "").strip()
    return SourceLink(*match.span("value"), match["value"], text if text.strip("_") else None)
