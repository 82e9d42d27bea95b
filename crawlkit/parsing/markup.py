"""Unclosed and stray tags, by the rules of the HTML standard (13.1.2.4 and 13.2.6).

turbohtml repairs these without a word, so they are found from its tokens.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from turbohtml import Token, TokenType, tokenize

from crawlkit.parsing.trees import xhtml_as_html

MAX_ERRORS = 20


def _names(words: str) -> frozenset[str]:
    return frozenset(words.split())


_VOID = _names(
    "area base basefont bgsound br col embed frame hr image img input isindex keygen link meta param source track wbr"
)
_OPTIONAL_END = _names(
    "body caption colgroup dd dt head html li optgroup option p plaintext rb rp rt rtc tbody td tfoot th thead tr"
)
_DOCUMENT = _names("html head body")
_IMPLIED_IN_TABLE = _names("tbody colgroup")
_TABLE = _names("table template")
_CELLS = _names("caption colgroup td th")
_SECTIONS = _names("tbody tfoot thead")
_SCOPE = _TABLE | _names("applet caption desc foreignobject marquee mtext noscript object select td th")
_LIST_SCOPE = _SCOPE | _names("dl menu ol ul dir")
_PARAGRAPH_SCOPE = _SCOPE | {"button"}
_ENDS_PARAGRAPH = _names(
    "address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 header hgroup hr li listing main menu nav ol p plaintext pre search "
    "section summary ul xmp"
)
# By start tag: the open elements that it ends, and those that it does not look beyond.
_ENDS = {
    "li": (_names("li"), _LIST_SCOPE),
    **dict.fromkeys(("dd", "dt"), (_names("dd dt"), _LIST_SCOPE)),
    **dict.fromkeys(("td", "th"), (_CELLS, _TABLE)),
    "tr": (_CELLS | {"tr"}, _TABLE),
    **dict.fromkeys(_SECTIONS | {"caption", "colgroup"}, (_CELLS | _SECTIONS | {"tr"}, _TABLE)),
    "option": (_names("option"), _SCOPE | {"datalist"}),
    "optgroup": (_names("optgroup option"), _SCOPE),
    **dict.fromkeys(("rb", "rp", "rt"), (_names("rb rp rt"), _names("ruby"))),
}
_HOLDS_HTML = _names("annotation-xml desc foreignobject mi mn mo ms mtext title")
_LEAVES_FOREIGN = _names(
    "b big blockquote br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 hr i img li listing menu meta "
    "nobr ol p pre ruby s small span strike strong sub sup table tt u ul var"
)
# The start tags that may do more than open an element: anywhere, and inside a paragraph.
_RULED = _VOID | _DOCUMENT | _names("svg math") | _ENDS.keys()
_RULED_IN_P = _RULED | _ENDS_PARAGRAPH | {"table"}
_END_TAG = TokenType.END_TAG
_STANDARDS_MODE = re.compile(r"<!doctype\s+html\s*>", re.IGNORECASE)
# Put after the text. It comes out as a tag of its own, unless the text leaves something unfinished.
_END_NAME = "end-of-text"
_END = f" x\"'<{_END_NAME}>"


def markup_errors(text: str, xhtml: bool = False) -> list[tuple[int, str]]:
    """The line and message of a page's first errors. With `xhtml`, every element has to be closed."""
    checker = _TagChecker(xhtml, table_ends_paragraph=bool(_STANDARDS_MODE.search(text, 0, 1024)))
    checker.run(xhtml_as_html(text) if xhtml else text)
    return [(line, message) for line, _, message in sorted(checker.errors)[:MAX_ERRORS]]


class _TagChecker:
    """Keeps the stack of open elements as a browser does, and notes each tag that it has to repair."""

    def __init__(self, xhtml: bool, table_ends_paragraph: bool) -> None:
        self.errors: list[tuple[int, int, str]] = []  # line, column, message
        self._xhtml = xhtml
        self._table_ends_paragraph = table_ends_paragraph
        # Each open element's name and tag, and whether its children follow XML's rules, as in SVG, MathML and XHTML.
        self._open: list[tuple[str, Token, bool]] = []
        # Where each name stands in `_open`, so that no tag costs a walk down the stack.
        self._depths = defaultdict[str, list[int]](list)
        self._reported_unclosed: Counter[str] = Counter()
        self._document_tags: set[tuple[str, bool]] = set()

    def run(self, text: str) -> None:
        tokens = tokenize(text + _END, capture_attributes=False)
        stack = self._open
        depths = self._depths
        last = next(tokens)
        for token in tokens:
            name = last.tag
            is_end = name and last.type is _END_TAG
            # Nearly every tag ends the innermost element, or starts one that ends no other. Dealing with those here
            # takes a quarter off the time.
            if not name:
                pass
            elif is_end and stack and stack[-1][0] == name:
                depths[stack.pop()[0]].pop()
            elif stack and not (is_end or stack[-1][2] or name in (_RULED_IN_P if depths["p"] else _RULED)):
                depths[name].append(len(stack))
                stack.append((name, last, False))
            else:
                self._tag(name, last)
                if len(self.errors) >= MAX_ERRORS:
                    return
            last = token
        # What is unfinished has swallowed the end tags of all that is open, so they are not at fault.
        if last.tag == _END_NAME or (last.type is TokenType.TEXT and self._depth("plaintext") >= 0):
            self._close_from(0)
        elif last.type is TokenType.TEXT and self._open:
            self._report("unclosed", self._open[-1][1])
        else:
            self.errors.append(
                (last.line, last.col, "unclosed comment" if last.type is TokenType.COMMENT else "unclosed tag")
            )

    def _tag(self, name: str, tag: Token) -> None:
        is_end = tag.type is _END_TAG
        if name in _DOCUMENT and not self._xhtml:
            if (name, is_end) in self._document_tags:  # both may be left out, so only a second one is wrong
                self._report("stray", tag)
            self._document_tags.add((name, is_end))
        elif is_end:
            self._end(name, tag)
        else:
            self._start(name, tag)

    def _start(self, name: str, tag: Token) -> None:
        while name in _LEAVES_FOREIGN and not self._xhtml and self._in_xml():
            self._close_from(len(self._open) - 1)
        if self._in_xml() or name in ("svg", "math"):
            if not tag.self_closing:
                self._push(name, tag, holds_xml=self._xhtml or name not in _HOLDS_HTML)
            return
        if name in _ENDS:
            self._end_implied(*_ENDS[name])
        if self._depths["p"] and (name in _ENDS_PARAGRAPH or (name == "table" and self._table_ends_paragraph)):
            self._end_implied(("p",), _PARAGRAPH_SCOPE)
        if name not in _VOID:
            self._push(name, tag, holds_xml=False)

    def _end(self, name: str, tag: Token) -> None:
        depth = self._depth(name)
        if depth >= 0 and (name == "template" or depth >= max(map(self._depth, _TABLE))):
            self._close_from(depth + 1)
            self._pop()
        elif self._reported_unclosed[name]:
            self._reported_unclosed[name] -= 1  # Its end tag came late: one mistake, not two.
        elif self._xhtml or name not in _IMPLIED_IN_TABLE or self._depth("table") < 0:
            self._report("stray", tag)

    def _end_implied(self, ended: Iterable[str], scope: Iterable[str]) -> None:
        if depths := [found[-1] for found in map(self._depths.get, ended) if found]:
            limit = max(map(self._depth, scope))
            self._close_from(min((depth for depth in depths if depth > limit), default=len(self._open)))

    def _close_from(self, depth: int) -> None:
        while len(self._open) > depth:
            name, tag = self._pop()
            if self._xhtml or name not in _OPTIONAL_END:
                self._report("unclosed", tag)
                self._reported_unclosed[name] += 1

    def _push(self, name: str, tag: Token, holds_xml: bool) -> None:
        self._depths[name].append(len(self._open))
        self._open.append((name, tag, holds_xml))

    def _pop(self) -> tuple[str, Token]:
        name, tag, _ = self._open.pop()
        self._depths[name].pop()
        return name, tag

    def _depth(self, name: str) -> int:
        """The depth of the innermost open element with this name, or -1."""
        depths = self._depths.get(name)
        return depths[-1] if depths else -1

    def _in_xml(self) -> bool:
        return self._open[-1][2] if self._open else self._xhtml

    def _report(self, fault: str, tag: Token) -> None:
        name = re.sub(r"[^\w:.-]", "?", (tag.tag or "")[:40])
        hint = ' ("/>" does not close it in HTML)' if fault == "unclosed" and tag.self_closing else ""
        self.errors.append((tag.line, tag.col, f"{fault} <{'/' if tag.type is _END_TAG else ''}{name}>{hint}"))
