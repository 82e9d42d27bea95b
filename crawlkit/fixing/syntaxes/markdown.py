"""Links in Markdown and MDX.

The parser knows what is a link but not where it stands. So patterns find everything that may be one, each of those
is replaced by a numbered mark, and the marks that come out of the parser as links are the real ones.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.common.utils import unescapeAll

from crawlkit.fixing.syntaxes import BARE_URL, EXPRESSION, SourceLink, blanked, config, link_at, without_overlaps
from crawlkit.fixing.syntaxes.template import attributes_in
from crawlkit.parsing.markdown import FRONT_MATTER, with_plain_footnotes, with_tags_filtered
from crawlkit.parsing.markdown_extras import without_non_links
from crawlkit.parsing.trees import parse

_INLINE = re.compile(
    rf"""\]\(\s*+(?:<([^<>\n]*+)>|((?:{EXPRESSION}|\\.|[^\s()]|\([^\s()]*+\)| (?![\s"'()]))++))""",
)
_DEFINITION = re.compile(rf"(?m)^[ \t>]*+\[(?!\^)[^\[\]\n]++\]:\s*+(?:<([^<>\n]*+)>|((?:{EXPRESSION}|\S)++))")
_AUTOLINK = re.compile(r"(?<!\]\()(?<!\]: )<([A-Za-z][\w+.-]+:/[^\s<>]*+)>")
_WWW_URL = re.compile(r"(?<![^\s*_~(])www\." + BARE_URL.pattern.partition("://")[2])
_PAGE_ADDRESS = re.compile(r"(?m)^url *[:=].*")
_MDX_COMMENT = re.compile(r"(?s)\{/\*.{0,5000}?\*/\}")
_LONGEST_EXPRESSION = 300
_DEEPEST_NESTING = 100  # each level of a list is two. The parser drops what follows a deeper one
_MARK = re.compile("\ue000([0-9]+)\ue001")


class _LiteralLinkParser(MarkdownIt):
    """Leaves a link's address as it is written, so that a mark in it survives."""

    def normalizeLink(self, url: str) -> str:
        return url


@cache
def _parser(lenient: bool) -> MarkdownIt:
    """Make a parser. A lenient one also reads what is indented or inside HTML, as in MDX and MkDocs' admonitions."""
    parser = _LiteralLinkParser("commonmark", {"maxNesting": _DEEPEST_NESTING})
    return parser.enable("table").disable(["code", "html_block"] if lenient else [])


def links_in_mdx(source: str) -> list[SourceLink]:
    return links_in(source, is_mdx=True)


def links_in(source: str, is_mdx: bool = False) -> list[SourceLink]:
    links = _links_in_front_matter(source)
    source = blanked(blanked(source.replace("\ufeff", " "), FRONT_MATTER), _MDX_COMMENT).replace("\ue000", " ")
    source = without_non_links(source, is_mdx)
    candidates = without_overlaps(list(_candidates(source)))
    if not candidates:
        return links
    pieces = []
    end = 0
    for number, link in enumerate(candidates):
        start, stop = _whole(source, link, end)
        pieces += [source[end:start], f"\ue000{number}\ue001"]
        end = stop
    marked = with_plain_footnotes("".join([*pieces, source[end:]]))
    strict = list(_confirmed(_parser(lenient=False).render(marked), candidates))
    firm = {link.start for link in strict if not link.doubtful}
    lenient = _confirmed(with_tags_filtered(_parser(lenient=True).render(marked)), candidates)
    more = [link for link in lenient if link.start not in firm]
    starts = {link.start for link in more}
    links += [link for link in strict if link.start not in starts]
    return sorted(links + [replace(link, doubtful=True) for link in more], key=lambda link: link.start)


def _links_in_front_matter(source: str) -> list[SourceLink]:
    if not (match := FRONT_MATTER.match(source)):
        return []
    scan = config.links_in_yaml if match["fence"] == "---" else config.links_in_code
    offset = match.start("fields")
    links = scan(blanked(match["fields"], _PAGE_ADDRESS))
    return [replace(link, start=link.start + offset, end=link.end + offset) for link in links]


def _candidates(source: str) -> Iterator[SourceLink]:
    for match in (*_INLINE.finditer(source), *_DEFINITION.finditer(source)):
        if link := link_at(source, *match.span(match.lastindex or 0), unescapeAll):
            yield link
    yield from (link for _, link in attributes_in(source))
    for match in _AUTOLINK.finditer(source):
        yield SourceLink(*match.span(1), match[1], match[1])
    for match in BARE_URL.finditer(source):
        yield SourceLink(*match.span(), match[0], match[0], doubtful=True)
    for match in _WWW_URL.finditer(source):
        yield SourceLink(*match.span(), f"http://{match[0]}", match[0], doubtful=True)


def _whole(source: str, link: SourceLink, least: int) -> tuple[int, int]:
    """Widen a link to the expression that it is a part of, whose quotes and spaces would mislead the parser."""
    if not link.from_root:
        return link.start, link.end
    line_start = max(least, source.rfind("\n", 0, link.start) + 1)
    start, end = link.start, link.end
    for expression in reversed(
        list(re.compile(EXPRESSION).finditer(source, line_start, link.end + _LONGEST_EXPRESSION))
    ):
        if expression.start() < start <= expression.end():
            start, end = expression.start(), max(end, expression.end())
    return start, end


def _confirmed(rendered: str, candidates: list[SourceLink]) -> Iterator[SourceLink]:
    """Yield the candidates whose marks came out of the parser as links, each with its text."""

    def spelt_out(text: str) -> str:
        return _MARK.sub(lambda mark: candidates[int(mark[1])].value, text)

    tree = parse(rendered).remove("pre, script, style")
    for element in tree.select("*"):
        text = spelt_out(element.text).strip() if element.tag == "a" else None
        if element.tag == "img":
            text = spelt_out(element.attr("alt") or "")
        elif text == "" and (image := element.select_one("img")):
            text = spelt_out(image.attr("alt") or "")
        for name in element.attrs:
            if name not in ("alt", "title"):
                for number in _MARK.findall(element.attr(name) or ""):
                    yield replace(candidates[int(number)], text=text)
    for number in _MARK.findall(tree.remove("a, code").text):
        link = candidates[int(number)]
        if link.is_html:  # a shortcode's argument
            yield replace(link, doubtful=True)
        elif link.text:
            yield link
