"""Comments that exempt links from checking: crawlkit's own, and those of markdown-link-check.

Each comment gets the number of its line before the source is rendered. Those that are still comments afterwards count,
so one that is shown as code does not.
"""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

ATTRIBUTE = 'data-crawlkit-ignore=""'

_EFFECTS = {
    "crawlkit-ignore-next-line": "next",
    "crawlkit-ignore-start": "start",
    "crawlkit-ignore-end": "end",
    "markdown-link-check-disable-next-line": "next",
    "markdown-link-check-disable-line": "line",
    "markdown-link-check-disable": "start",
    "markdown-link-check-enable": "end",
}
_DIRECTIVE = rf"\s*({'|'.join(_EFFECTS)})(?!-?\w)"
_NUMBERED = r"<!--crawlkit (\w+) (\d+) "
_TAG_OF_A_LINK = r"<[A-Za-z][\w-]*+(?=[^<>]*?\s(?i:href|src|srcset|poster|data|class=\"xref)\b)"


class _Region(NamedTuple):
    """An exempt part of a page: its offsets in the HTML, and its lines."""

    start: int
    end: int
    lines: range


def is_directive(comment: str) -> bool:
    return bool(re.match(_DIRECTIVE, comment))


def with_comments_numbered(source: str) -> str:
    """Write into each exempting comment what it does, and its line."""
    if "crawlkit-ignore" not in source and "markdown-link-check" not in source:
        return source
    pattern = re.compile(f"<!--{_DIRECTIVE}")

    def numbered(line: str, number: int) -> str:
        return pattern.sub(lambda comment: f"<!--crawlkit {_EFFECTS[comment[1]]} {number} ", line)

    return "\n".join(numbered(line, number) for number, line in enumerate(source.split("\n"), 1))


def exempt_lines(html: str, source: str) -> set[int]:
    """Return the lines that the numbered comments of a page exempt."""
    return {line for region in _regions(html, source) for line in region.lines}


def with_links_exempted(html: str, source: str) -> str:
    """Give `data-crawlkit-ignore` to the links that the numbered comments of a page exempt."""
    pieces = []
    position = 0
    for region in sorted(_regions(html, source), key=lambda region: region.start):
        for tag in re.compile(_TAG_OF_A_LINK).finditer(html, max(position, region.start)):
            if tag.start() >= region.end:
                break
            pieces += [html[position : tag.end()], f" {ATTRIBUTE}"]
            position = tag.end()
    return "".join([*pieces, html[position:]])


def _regions(html: str, source: str) -> Iterator[_Region]:
    if "<!--crawlkit " not in html:
        return
    lines = source.split("\n")
    line_starts = [0, *accumulate(len(line) + 1 for line in html.split("\n"))]
    opening = None
    for comment in re.finditer(_NUMBERED, html):
        effect, line = comment[1], int(comment[2])
        if effect == "start":
            opening = opening or comment
        elif effect == "end":
            if opening:
                yield _Region(opening.end(), comment.start(), range(int(opening[2]), line + 1))
            opening = None
        else:
            if effect == "next":  # formatters put a blank line after a comment
                line = next((index + 1 for index in range(line, len(lines)) if lines[index].strip(" \t>")), line + 1)
            start, end = (line_starts[min(index, len(line_starts) - 1)] for index in (line - 1, line))
            yield _Region(start, end, range(line, line + 1))
    if opening:
        yield _Region(opening.end(), len(html), range(int(opening[2]), len(lines) + 1))
