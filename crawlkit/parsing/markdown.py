"""Markdown as GitHub shows it, with each block on the line that it has in the source."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from markdown_it import MarkdownIt

FRONT_MATTER = re.compile(
    r"(?s)\A[\ufeff ]?(?P<fence>---|\+\+\+)[ \t]*\r?\n(?P<fields>\S.*?\n)(?P=fence)[ \t]*(?=\r?\n|\Z)"
)

_FILTERED_TAG = re.compile(r"(?i)<(?=/?(?:title|textarea|style|xmp|iframe|noembed|noframes|script|plaintext)[\s/>])")
_FOOTNOTE = re.compile(r"(?m)^([ \t]*)\[(?=\^[^\]\s]+\]:)")


class _GitHubMarkdown(MarkdownIt):
    """A parser that leaves every link as it is."""

    def normalizeLink(self, url: str) -> str:
        """Keep a link as it was written."""
        return url

    def validateLink(self, url: str) -> bool:
        """Keep `file:` links too, so that they are reported."""
        return True


@cache
def _parser() -> MarkdownIt:
    parser = _GitHubMarkdown("gfm-like")
    assert parser.linkify
    parser.linkify.set({"fuzzy_link": False, "fuzzy_email": False})  # or `README.md` would be a host in Moldova
    parser.linkify.add("//", None)
    return parser


def to_html(source: str) -> str:
    """Render a Markdown file, without its front matter."""
    source = FRONT_MATTER.sub(lambda match: "\n" * match[0].count("\n"), source)
    parser = _parser()
    pieces = []
    line = 0
    environment: dict[str, Any] = {}
    for token in parser.parse(with_plain_footnotes(source), environment):
        piece = parser.renderer.render([token], parser.options, environment)
        piece = piece.strip("\n") if token.type != "inline" else piece
        if token.map and token.map[0] > line:
            piece = "\n" * (token.map[0] - line) + piece
        pieces.append(piece)
        line += piece.count("\n")
    return with_tags_filtered("".join(pieces))


def with_tags_filtered(html: str) -> str:
    """Escape the tags that GitHub shows as text (GFM, "Disallowed Raw HTML"), which could swallow the page."""
    return _FILTERED_TAG.sub("&lt;", html)


def with_plain_footnotes(source: str) -> str:
    """Escape the definitions of footnotes. CommonMark would read `[^1]: Word` as a link to `Word`."""
    return _FOOTNOTE.sub(r"\1\\[", source)


def heading_ids(headings: Iterable[str]) -> Iterator[str]:
    """The ids that GitHub gives to headings with these texts."""
    repeats: dict[str, int] = {}
    for heading in headings:
        slug = unique = "".join(filter(_is_kept, heading.lower())).replace(" ", "-")
        while unique in repeats:
            repeats[slug] += 1
            unique = f"{slug}-{repeats[slug]}"
        repeats[unique] = 0
        yield unique


def _is_kept(character: str) -> bool:
    category = unicodedata.category(character)
    return character in " -" or category[0] in "LM" or category in ("Nd", "Nl", "Pc")
