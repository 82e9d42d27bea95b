"""The line on which an attribute stands. lexbor keeps no positions, so the source is searched forward."""

import re
from bisect import bisect_right
from functools import cached_property, lru_cache
from html import unescape
from itertools import accumulate, compress, repeat
from operator import not_

_INERT = (("<!--", "-->"), ("<script", "</script"), ("<textarea", "</textarea"), ("<template", "</template"))
# How many times over the careful search may read the page. Past that, lines that are hard to find are None.
_PASSES = 30


@lru_cache(maxsize=64)
def _attribute(name: str) -> re.Pattern[str]:
    value = r"""(?:"([^"]*)"|'([^']*)'|([^\s>]*))"""
    return re.compile(rf"""{re.escape(name)}(?<=[\s"'/].{{{len(name)}}})\s*=\s*{value}""", re.IGNORECASE)


class Lines:
    """Ask in the order of the document."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._position = self._counted = 0
        self._line = 1
        self._budget = _PASSES * len(text) + 100_000
        self._next_inert = 0  # the quick search stops here, so the first search is a careful one

    @cached_property
    def _inert(self) -> list[int]:
        return _inert_spans(self._text)

    def of_every_href(self, values: list[str]) -> list[int] | None:
        """All at once, which works if the source has just these, in this order and in double quotes."""
        first, *parts = self._text.split('href="')
        if len(parts) != len(values):
            return None
        escaped = compress(zip(parts, values, strict=True), map(not_, map(str.startswith, parts, values)))
        if not all(_same(part.partition('"')[0], value) for part, value in escaped):
            return None
        return list(accumulate(map(str.count, parts, repeat("\n")), initial=1 + first.count("\n")))

    def of(self, name: str, value: str) -> int | None:
        text = self._text
        at = text.find(name, self._position, self._next_inert) + len(name)
        if at < len(name) or not text.startswith(f'="{value}"', at):
            return self._search(name, value)
        self._line += text.count("\n", self._counted, at)
        self._position = self._counted = at
        return self._line

    def of_text(self, content: str) -> int | None:
        """Where the content of a raw text element, such as `style`, begins."""
        first_line = content.lstrip("\n").partition("\n")[0][:80]
        at = self._text.find(first_line, self._position) if self._budget > 0 else -1
        self._budget -= (at if at >= 0 else len(self._text)) - self._position
        return self._move_to(at) - (len(content) - len(content.lstrip("\n"))) if at >= 0 else None

    def _search(self, name: str, value: str) -> int | None:
        if (at := self._find(name, value, self._position, len(self._text))) is not None:
            return self._move_to(at)
        # The parser moves misplaced elements and repeats unclosed ones, so it may stand further up.
        at = self._find(name, value, 0, self._position + len(value) + 100)
        return None if at is None else self._line - self._text.count("\n", at, self._counted)

    def _find(self, name: str, value: str, start: int, end: int) -> int | None:
        if self._budget <= 0:
            return None
        for match in _attribute(name).finditer(self._text, start, end):
            written = match[match.lastindex or 0]
            if _same(written, value) and not bisect_right(self._inert, match.start()) % 2:
                self._budget -= match.start() - start
                return match.start() + 1
        self._budget -= end - start
        return None

    def _move_to(self, at: int) -> int:
        self._line += self._text.count("\n", self._counted, at)
        self._position = self._counted = at
        self._next_inert = self._inert[bisect_right(self._inert, at) & ~1]
        return self._line


def _same(written: str, value: str) -> bool:
    if written == value:
        return True
    written = written.replace("\r\n", "\n")
    return written.replace("&amp;", "&") == value or unescape(written) == value


def _inert_spans(text: str) -> list[int]:
    """Starts and ends, in turn, of comments and scripts that may mention attributes, and then the text's end."""
    edges: list[int] = []
    upcoming = [(text.find(opener), opener, closer) for opener, closer in _INERT]
    while upcoming := [each for each in upcoming if each[0] >= 0]:
        at, opener, closer = min(upcoming)
        start = at + len(opener) if closer == "-->" else text.find(">", at) + 1 or len(text)
        position = max(text.find(closer, start - 2) % (len(text) + 1), start)  # not closed: the end
        if text.find("=", start, position) >= 0:
            edges += start, position
        upcoming = [(at if at > position else text.find(o, position), o, c) for at, o, c in upcoming]
    return [*edges, len(text) + 1]
