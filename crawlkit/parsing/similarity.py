"""Tell whether a page is the site's not-found page, from small sketches of the two.

A score of overall likeness cannot: a real page may differ from the not-found page by one sentence in a
large layout. So a page is split into its prose, which has to be the same once what varies from one request
to the next is masked, and its trimmings (menus, links, pictures, suggestions), which may rotate.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import blake2b
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawlkit.parsing.tokens import RAW_TEXT, VOID, Tag, Tokenizer, names

MAX_CHARACTERS = 500_000
_MAX_PARSER_STEPS = 30_000_000
_MAX_ROTATION = 4
_MAX_CARD_PIECES = 12
_MIN_MESSAGE_LENGTH = 24

_FORMATTING = names("a b big code em font i nobr s small strike strong tt u")
_NEVER_PILE_UP = names("body caption colgroup head html li option p tbody td tfoot th thead tr")
_UNSEEN = names("noscript script style template")
_TRIMMINGS = names("a aside footer nav select")
_CARDS = names("article div li")
_TARGETS = {"a": "href", **dict.fromkeys(("audio", "embed", "iframe", "img", "source", "video"), "src")}

_MASK = "\0"
_WORD = re.compile(r"[\w%+=~-]+", re.ASCII)
_VARIES = re.compile(r"\D*+\d.*|[a-f]{8,}|[ap]m|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?")
_MASK_RUN = re.compile(r"\0(?:[^\w\0]{0,3}\0)*")
_FROM_SLASH = re.compile("/[!-~]*")
_SAYS_NOT_FOUND = re.compile(r"\b404\b|not found")


def fingerprint(text: str, url: str) -> str:
    """A sketch of a page's HTML. It is empty, and matches none, if the page gives too little to go by."""
    html = _without_code(text)
    if html is None:
        return ""
    page = _Page(LexborHTMLParser(html))
    body = _collapsed(piece.text for piece in page.pieces if piece.is_prose)
    prose = f"{page.title} | {body}"
    has_message = len(body.encode()) >= _MIN_MESSAGE_LENGTH or bool(_SAYS_NOT_FOUND.search(prose))
    if not has_message and (not body or re.search("<script", html, re.IGNORECASE)):
        return ""  # The shell of an app looks the same at every URL.
    trimmings = _collapsed(piece.text for piece in page.pieces if not piece.is_prose)
    path = unquote(url.partition("?")[0].partition("//")[2].partition("/")[2]).lower().strip("/")
    # The page may echo its name, or may just happen to use that word: keep both readings.
    readings = [_masked(prose, path), _masked(prose, path, also_name=True)]
    targets = " ".join(page.targets).lower().replace(f"/{path}", "/")
    digests = map(_digest, [*readings, _masked(trimmings, path) + targets])
    return ":".join([*digests, str(len(page.targets)), "message" if has_message else ""])


def same_page(a: str, b: str) -> bool:
    """Whether two sketches are of one page, served twice."""
    try:
        *prose_a, trimmings_a, count_a, message = a.split(":")
        *prose_b, trimmings_b, count_b, _ = b.split(":")
        rotation = abs(int(count_a) - int(count_b))
    except ValueError:
        return False
    if set(prose_a).isdisjoint(prose_b):
        return False
    # Without a message, the links may be all that the page is about.
    return trimmings_a == trimmings_b or (bool(message) and rotation <= _MAX_ROTATION)


def _without_code(text: str) -> str | None:
    """The page less its scripts' text, styles and inline SVG, or None if it is too long or deep to parse.

    A page is never cut short, since two pages may differ only after the cut.
    """
    tokens = Tokenizer(text)
    kept, kept_to, dropped = [], 0, 0
    cost = _ParserCost()
    for tag in tokens:
        if tag.is_end or (tag.name not in RAW_TEXT and tag.name != "svg"):
            cost.add(tag)
        elif tag.name == "svg":
            if not tag.self_closing and not any(inner.is_end and inner.name == "svg" for inner in tokens):
                return None
            kept.append(text[kept_to : tag.start])
            dropped += tokens.position - tag.start
            kept_to = tokens.position
        else:
            start = tokens.position
            tokens.skip_raw_text(tag)
            if tag.name in ("script", "style"):
                kept.append(text[kept_to:start])
                dropped += tokens.position - start
                kept_to = tokens.position
        if cost.steps > _MAX_PARSER_STEPS or tokens.position - dropped > MAX_CHARACTERS:
            return None
    if len(text) - dropped > MAX_CHARACTERS:
        return None
    return "".join([*kept, text[kept_to:]]).encode(errors="replace").decode()


class _ParserCost:
    """A high estimate of lexbor's work, which grows with the square of the number of open elements.

    At each tag it may walk every open element, and copy every open formatting element.
    """

    def __init__(self) -> None:
        self.steps = 0
        self._open = [("", 0)]  # Each name, with what a tag costs while it is open.

    def add(self, tag: Tag) -> None:
        innermost, cost = self._open[-1]
        self.steps += cost
        if tag.is_end:
            # The parser ignores many an end tag that is out of order.
            if tag.name == innermost:
                self._open.pop()
        elif tag.name not in VOID and (tag.name not in _NEVER_PILE_UP or innermost in _FORMATTING):
            self._open.append((tag.name, cost + (100 if tag.name in _FORMATTING else 1)))


@dataclass(slots=True)
class _Piece:
    text: str
    is_prose: bool


@dataclass(slots=True)
class _Element:
    node: LexborNode
    next_child: LexborNode | None
    first_piece: int
    is_prose: bool
    cards: defaultdict[tuple[str, str], list[list[_Piece]]] = field(default_factory=lambda: defaultdict(list))


class _Page:
    """The title, the visible text, and the targets of links and media, in document order."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        title = tree.css_first("head > title")
        self.title = _collapsed([title.text()]) if title else ""
        self.pieces: list[_Piece] = []
        self.targets: list[str] = []
        self._last_heading = -1
        stack = [_Element(tree.body, tree.body.child, 0, is_prose=True)] if tree.body else []
        while stack:
            element = stack[-1]
            if (node := element.next_child) is None:
                self._leave(stack.pop(), stack[-1] if stack else None)
                continue
            element.next_child = node.next
            if node.is_text_node and (text := (node.text_content or "").strip()):
                self.pieces.append(_Piece(text, element.is_prose))
            elif node.is_element_node and node.tag not in _UNSEEN:
                stack.append(self._enter(node, element))

    def _enter(self, node: LexborNode, parent: _Element) -> _Element:
        if node.tag in _TARGETS:
            self.targets.append(node.attributes.get(_TARGETS[node.tag]) or "")
        if node.tag == "h1":
            self._last_heading = len(self.pieces)
        # The main heading names the page even if it is a link.
        is_link_in_heading = node.tag == "a" and parent.node.tag == "h1"
        is_prose = parent.is_prose and (node.tag not in _TRIMMINGS or is_link_in_heading)
        return _Element(node, node.child, len(self.pieces), is_prose)

    def _leave(self, element: _Element, parent: _Element | None) -> None:
        """Short siblings of one kind that each start with a link are suggestions, blurbs and all."""
        for (tag, _), cards in element.cards.items():
            if len(cards) >= (3 if tag == "div" else 2):
                for card in cards:
                    for piece in card:
                        piece.is_prose = False
        node, first = element.node, element.first_piece
        is_short = 0 < len(self.pieces) - first <= _MAX_CARD_PIECES and self._last_heading < first
        if parent and node.tag in _CARDS and is_short and not self.pieces[first].is_prose:
            parent.cards[node.tag, node.attributes.get("class") or ""].append(self.pieces[first:])


def _collapsed(texts: Iterable[str]) -> str:
    return " ".join(" ".join(texts).lower().split())


def _masked(text: str, path: str, also_name: bool = False) -> str:
    """The text with one mark for each run of what varies: paths, ids, numbers and times."""
    if path:
        text = text.replace("/" + path, "/")
    if also_name and (name := path.rpartition("/")[2]):
        spellings = dict.fromkeys([path, name, name.partition(".")[0] or name, name.replace("-", " ")])
        text = re.sub(rf"(?<![\w/-])(?:{'|'.join(map(re.escape, spellings))})(?![\w-])", _MASK, text)
    text = _FROM_SLASH.sub(_MASK, text)
    text = _WORD.sub(lambda word: _MASK if _VARIES.fullmatch(word[0]) else word[0], text)
    return _MASK_RUN.sub(_MASK, text)


def _digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=8).hexdigest()
