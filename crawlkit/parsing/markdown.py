"""Markdown as GitHub shows it, with each block and link on the line that it has in the source."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache

import comrak

from crawlkit.parsing import exemptions
from crawlkit.parsing.markdown_extras import Dialect, as_commonmark
from crawlkit.parsing.references import with_undefined_marked

FRONT_MATTER = re.compile(
    r"(?s)\A[\ufeff ]?(?P<fence>---|\+\+\+)[ \t]*\r?\n(?P<fields>\S.*?\n)(?P=fence)[ \t]*(?=\r?\n|\Z)"
)

_FILTERED_TAG = r"(?i)<(?=/?(?:title|textarea|style|xmp|iframe|noembed|noframes|script|plaintext)[\s/>])"
_FOOTNOTE = r"(?m)^([ \t]*)\[(?=\^[^\]\s]+\]:)"
_BREAK_AFTER_A_BLOCK = re.compile(r"(</?(?:[uo]l|li|p|t(?:able|head|body|r|d|h)|blockquote|h[1-6r]|pre)\b[^<>\n]*>)\n")
_POSITIONED_TAG = re.compile(r'(<[\w-]+) data-sourcepos="(\d+):[^"]*"')
_DEFINITION = r"(?m)^[ \t>]*\[[^\[\]\n]+\]:[ \t]*\n?[ \t]*<?[^\s>]+"
_EXEMPT_MARK = "\ue000"  # for private use
_EXEMPT_MARK_IN_URL = "%EE%80%80"

_JOINERS = "\u200c\u200d"
# Unicode calls these symbols alphabetic: the letters in circles and squares.
_ENCLOSED_LETTERS = ((0x24B6, 0x24E9), (0x1F130, 0x1F149), (0x1F150, 0x1F169), (0x1F170, 0x1F189))


def to_html(source: str, dialect: Dialect = Dialect.GITHUB) -> str:
    """Render a Markdown file without its front matter, and mark its exempt links and undefined references."""
    source = FRONT_MATTER.sub(lambda match: "\n" * match[0].count("\n"), source)
    text = exemptions.with_comments_numbered(as_commonmark(source, dialect))
    html = _rendered(text)
    lines = exemptions.exempt_lines(html, source)
    if lines:
        html = _rendered(_with_definitions_marked(text, lines))
        html = html.replace(f'{_EXEMPT_MARK_IN_URL}"', f'" {exemptions.ATTRIBUTE}').replace(_EXEMPT_MARK, "")
    return exemptions.with_links_exempted(with_undefined_marked(html), source)


def _rendered(text: str) -> str:
    html = comrak.render_markdown(text + "\n", *_options())  # or a definition on the last line may be lost
    return _on_source_lines(_BREAK_AFTER_A_BLOCK.sub(r"\1", html))


@cache
def _options() -> tuple[comrak.ExtensionOptions, None, comrak.RenderOptions]:
    extensions = comrak.ExtensionOptions()
    extensions.autolink = extensions.strikethrough = extensions.table = extensions.tagfilter = True
    extensions.tasklist = True
    rendering = comrak.RenderOptions()
    rendering.sourcepos = rendering.escaped_char_spans = True
    rendering.unsafe_ = True  # keeps HTML and `file:` links, which are read and never shown
    return extensions, None, rendering


def _on_source_lines(html: str) -> str:
    """Put line breaks before each tag that says where it stands in the source."""
    first, *rest = _POSITIONED_TAG.split(html)
    pieces = [first]
    line = 1 + first.count("\n")
    for tag, number, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        breaks = max(int(number) - line, 0)
        pieces += ["\n" * breaks, tag, after]
        line += breaks + after.count("\n")
    return "".join(pieces)


def _with_definitions_marked(text: str, lines: set[int]) -> str:
    """End the address of each definition in these lines with a mark, which the links that use it then have."""
    numbered = enumerate(text.split("\n"), 1)
    return "\n".join(
        re.sub(_DEFINITION, rf"\g<0>{_EXEMPT_MARK}", line) if number in lines else line for number, line in numbered
    )


def with_tags_filtered(html: str) -> str:
    """Escape the tags that GitHub shows as text (GFM, "Disallowed Raw HTML"), which could swallow the page."""
    return re.sub(_FILTERED_TAG, "&lt;", html)


def with_plain_footnotes(source: str) -> str:
    """Escape the definitions of footnotes. CommonMark would read `[^1]: Word` as a link to `Word`."""
    return re.sub(_FOOTNOTE, r"\1\\[", source)


def heading_ids(headings: Iterable[str], keeps_joiners: bool = True) -> Iterator[str]:
    """Yield the ids that GitHub gives to headings with these texts.

    GitHub keeps the zero-width joiner of an emoji. github-slugger, which makes tables of contents, does not.
    """
    also_kept = " -" + _JOINERS if keeps_joiners else " -"
    repeats: dict[str, int] = {}
    for heading in headings:
        slug = "".join(each for each in heading.lower() if each in also_kept or _is_in_a_word(each)).replace(" ", "-")
        unique = slug
        while unique in repeats:
            repeats[slug] += 1
            unique = f"{slug}-{repeats[slug]}"
        repeats[unique] = 0
        yield unique


def heading_anchors(headings: list[str]) -> list[str]:
    """Return every spelling of the ids of these headings."""
    ids = list(heading_ids(headings))
    if any(joiner in name for name in ids for joiner in _JOINERS):
        ids += heading_ids(headings, keeps_joiners=False)
    return list(dict.fromkeys(ids))


def _is_in_a_word(character: str) -> bool:
    category = unicodedata.category(character)
    if category == "So":
        return any(first <= ord(character) <= last for first, last in _ENCLOSED_LETTERS)
    return category[0] in "LM" or category in ("Nd", "Nl", "Pc")
