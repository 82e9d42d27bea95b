"""Finding the links in the files that a site is built from. One syntax a file, and here what they share."""

import re
from collections.abc import Callable
from dataclasses import dataclass

# A template expression, as Go, Jinja and Liquid write it.
EXPRESSION = r"\{\{[^\n]{0,300}?\}\}|\{%[^\n]{0,300}?%\}"
# A URL in running text. Punctuation at its end belongs to the sentence.
BARE_URL = re.compile(r"""\bhttps?://(?:[^\s<>()\[\]{}"`|\\]|\([^\s<>()]*+\))*(?<![.,:;!?*_~'])""")

_QUOTED = r"""[^"'\n]*+(?P<quote>["'])(?P<literal>[^"'\n]*+)(?P=quote)[^"'\n]*?"""
_TEMPLATED = [
    re.compile(rf"\{{[{{%]{_QUOTED}[}}%]\}}(?P<fragment>#[^{{]*)?"),  # {{ "a/" | relURL }}, {{< ref "a.md" >}}#b
    re.compile(r"(?:\{\{[^{}]*\}\})?\{%-? *link +(?P<literal>\S+) *-?%\}(?P<fragment>#[^{]*)?"),  # {% link a.md %}
    re.compile(rf"(?:{EXPRESSION})(?P<literal>[^{{]+)"),  # {{ base_url }}/a/
]


@dataclass(frozen=True, slots=True)
class SourceLink:
    """A link as a source file spells it."""

    start: int
    end: int
    """The characters that an edit replaces."""
    value: str
    """The address, with the syntax's escapes undone."""
    text: str | None = None
    """None if the source does not show it."""
    from_root: bool = False
    """The generator puts the site's own address before it."""
    repeats: bool = False
    """It can stand in a page any number of times, as a logo or a named target does."""
    is_menu_entry: bool = False
    """It stands in one page's source, but every page may show it."""
    doubtful: bool = False
    """Some generators do not take it for a link."""
    is_html: bool = False
    """It is an attribute's value, which generators copy as it is."""
    gap: str = ""
    """The end of an expression that stands between the path and the fragment."""


def link_at(source: str, start: int, end: int, unescape: Callable[[str], str] = str) -> SourceLink | None:
    """Read the link that `source[start:end]` spells. Of a template expression it is the literal part, if any."""
    spelled = source[start:end]
    if "{{" not in spelled and "{%" not in spelled:
        return SourceLink(start, end, unescape(spelled)) if spelled else None
    for pattern in _TEMPLATED:
        match = pattern.fullmatch(source, start, end)
        if match and match["literal"]:
            start, literal_end = match.span("literal")
            if fragment := match.groupdict().get("fragment"):
                gap = source[literal_end : match.start("fragment")]
                return SourceLink(start, end, match["literal"] + fragment, from_root=True, gap=gap)
            return SourceLink(start, literal_end, match["literal"], from_root=True)
    return None


def blanked(source: str, pattern: re.Pattern[str]) -> str:
    """Put spaces in place of each match, so that positions stay the same."""
    return pattern.sub(lambda match: re.sub(r"[^\r\n]", " ", match[0]), source)


def without_overlaps(links: list[SourceLink]) -> list[SourceLink]:
    """Sort links by position, and drop each that begins inside another. Of two that start alike, the first stays."""
    kept: list[SourceLink] = []
    for link in sorted(links, key=lambda link: link.start):
        if not kept or link.start >= kept[-1].end:
            kept.append(link)
    return kept
