"""Telling whether a page is the site's not-found page.

What a page says only raises the question. It is settled by comparing a small sketch of the page with that of the
site's response to a probe. A score of overall likeness cannot do that: a real page may differ from the not-found page
by one sentence in a large layout. So a page is split into its prose, which has to be the same once what varies from one
request to the next is masked, and its trimmings (menus, links, pictures, suggestions), which may rotate.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from hashlib import blake2b
from urllib.parse import unquote

from turbohtml import Element, Node, Text

from crawlkit.parsing.document import Document
from crawlkit.parsing.trees import Tree, parse

_LONGEST_MESSAGE = 300
_WORDS_OF_A_SHORT_PAGE = 150

# A phrase counts at the end of a clause, so that an article on "404 Not Found errors" does not.
_AT_THE_END = (
    r"not found(?: (?:here|on this \w+|error|page))?|(?:nothing|no \w+(?: was)?) found|nothing(?: to see)? here",
    r"(?:not|n't|cannot) be (?:found|located)|(?:not|n't|no longer) exists?|no longer available|page (?:is )?missing",
    r"(?:page|product|article|content) (?:is )?(?:not available|unavailable)",
    r"nicht gefunden(?: werden)?|nichts gefunden|existiert nicht(?: mehr)?",  # German
    r"introuvable|non trouvée?|n'existe (?:pas|plus)|pas été trouvée?",  # French
    r"n[oã]o? (?:foi )?encontrad[ao]|n[oã]o? existe|non trovat[ao]|non esiste",  # Spanish, Portuguese, Italian
    r"niet gevonden|bestaat niet(?: meer)?|hittades inte|inte hittas|ikke funn?d?et",  # Dutch, Swedish, Danish
    r"ei löy\w+|nem található|bulunamadı|nu a fost găsită|δεν βρέθηκε",  # Finnish, Hungarian, Turkish, Romanian, Greek
    r"nie istnieje|nenalezena|nebyla nalezena|не найден[аоы]?|не знайден[аоі]",  # Polish, Czech, Russian, Ukrainian
    r"tidak ditemukan|غير موجودة?|לא נמצא",  # Indonesian, Arabic, Hebrew
)
_ANYWHERE = (
    r"(?:can't|cannot|couldn't|could not|didn't|unable to)(?: seem to)? find (?:that|this|the page|what you)",
    r"no such page",
    r"no se (?:ha encontrado|encontró|encuentra)|nie znaleziono|không tìm thấy",  # Spanish, Polish, Vietnamese
    r"見つかりません|存在しません|找不到|未找到|不存在|찾을 수 없",  # Japanese, Chinese, Korean
)
_CLAUSE_BREAK = r"[|:·•»–—.,!?()\[\]…]|-(?!\S)"
_THE_NUMBER = rf"(?:^|{_CLAUSE_BREAK}) ?(?:(?:http|err\w+|fehler|ошибка|oops) )*404(?: error)?"
_MESSAGE = rf"(?:{'|'.join(_AT_THE_END)}|{_THE_NUMBER}) ?(?:$|[^\w\s])|{'|'.join(_ANYWHERE)}"

MAX_CHARACTERS = 500_000
MAX_NODES = 50_000
_MAX_ROTATION = 4
_MAX_CARD_PIECES = 12
_MIN_MESSAGE_LENGTH = 24

_UNSEEN = frozenset({"noscript", "script", "style", "svg"})
_TRIMMINGS = frozenset({"a", "aside", "footer", "nav", "select"})
_CARDS = frozenset({"article", "div", "li"})
_TARGETS = {"a": "href", **dict.fromkeys(("audio", "embed", "iframe", "img", "source", "video"), "src")}

_MASK = "\0"
_VARYING_WORD = re.compile(
    r"""(?<![\w%+=~-])
        (?: [A-Za-z_%+=~-]*+ \d [\w%+=~-]*+
          | [a-f]{8,} | [ap]m | (?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)? )
        (?![\w%+=~-])""",
    re.ASCII | re.VERBOSE,
)
_MASK_RUN = re.compile(r"\0(?:[^\w\0]{0,3}\0)*")
_FROM_SLASH = re.compile("/[!-~]*")
_SAYS_NOT_FOUND = re.compile(r"\b404\b|not found")
_CLAIM = "missing"  # ends the sketch of a page whose title or heading says that it was not found


def is_not_found_message(text: str | None) -> bool:
    """Whether a title or a heading says that there is no such page."""
    words = (text or "")[:_LONGEST_MESSAGE].lower().replace("’", "'").split()
    return bool(re.search(_MESSAGE, " ".join(words)))  # compiled on first use, since that takes 15 ms


def says_not_found(document: Document, tree: Tree) -> bool:
    """Whether the title or the main heading says so, or on a short page any heading."""
    if is_not_found_message(document.title) or is_not_found_message(document.h1):
        return True
    return (document.words or 0) <= _WORDS_OF_A_SHORT_PAGE and _has_not_found_heading(tree)


def _has_not_found_heading(tree: Tree) -> bool:
    return any(is_not_found_message(heading.text) for heading in tree.select("h1, h2, h3"))


def fingerprint(html: str | Tree, url: str) -> str:
    """A sketch of a page. It is empty, and matches none, if the page gives too little or too much to go by."""
    try:
        tree = parse(html) if isinstance(html, str) else html
        page = _Outline(tree)
    except ValueError:
        return ""
    body = _collapsed(piece.text for piece in page.pieces if piece.is_prose)
    prose = f"{page.title} | {body}"
    has_message = len(body.encode(errors="replace")) >= _MIN_MESSAGE_LENGTH or bool(_SAYS_NOT_FOUND.search(prose))
    claims = is_not_found_message(page.title) or _has_not_found_heading(tree)
    if not (has_message or claims) and (not body or tree.find("script")):
        return ""  # The shell of an app looks the same at every URL.
    trimmings = _collapsed(piece.text for piece in page.pieces if not piece.is_prose)
    path = unquote(url.partition("?")[0].partition("//")[2].partition("/")[2]).lower().strip("/")
    # The page may echo its name, or may just happen to use that word: keep both readings.
    readings = [_masked(prose, path), _masked(prose, path, also_name=True)]
    targets = " ".join(page.targets).lower().replace(f"/{path}", "/")
    digests = map(_digest, [*readings, _masked(trimmings, path) + targets])
    message = "message" if has_message else ""
    return ":".join([*digests, str(len(page.targets)), _CLAIM if claims else message])


def claims_not_found(sketch: str) -> bool:
    """Whether the page's title or a heading says that it was not found."""
    return sketch.endswith(f":{_CLAIM}")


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


@dataclass(slots=True)
class _Piece:
    """The text of one node."""

    text: str
    is_prose: bool


@dataclass(slots=True)
class _OpenElement:
    """An element whose children are being walked."""

    node: Element
    children: Iterator[Node]
    first_piece: int
    is_prose: bool
    cards: defaultdict[tuple[str, str], list[list[_Piece]]] = field(default_factory=lambda: defaultdict(list))


class _Outline:
    """The title, the visible text, and the targets of links and media, in document order."""

    def __init__(self, tree: Tree) -> None:
        """Raises `ValueError` for a page past the limits: two pages cut short may differ only after the cut."""
        title = tree.select_one("head > title")
        body = tree.find("body")
        self.title = _collapsed([title.text]) if title else ""
        self.pieces: list[_Piece] = []
        self.targets: list[str] = []
        self._last_heading = -1
        stack = [_OpenElement(body, iter(body), 0, is_prose=True)] if body else []
        nodes = 0
        characters = len(self.title)
        while stack:
            element = stack[-1]
            if (node := next(element.children, None)) is None:
                self._leave(stack.pop(), stack[-1] if stack else None)
                continue
            nodes += 1
            if isinstance(node, Text) and (text := node.data.strip()):
                characters += len(text)
                self.pieces.append(_Piece(text, element.is_prose))
            elif isinstance(node, Element) and node.tag not in _UNSEEN:
                stack.append(self._enter(node, element))
            if nodes > MAX_NODES or characters > MAX_CHARACTERS:
                raise ValueError("too long to compare")

    def _enter(self, node: Element, parent: _OpenElement) -> _OpenElement:
        if node.tag in _TARGETS:
            self.targets.append(node.attr(_TARGETS[node.tag]) or "")
        if node.tag == "h1":
            self._last_heading = len(self.pieces)
        # The main heading names the page even if it is a link.
        is_link_in_heading = node.tag == "a" and parent.node.tag == "h1"
        is_prose = parent.is_prose and (node.tag not in _TRIMMINGS or is_link_in_heading)
        content = node[0] if node.tag == "template" and len(node) else node  # a shadow root
        return _OpenElement(node, iter(content), len(self.pieces), is_prose)

    def _leave(self, element: _OpenElement, parent: _OpenElement | None) -> None:
        """Mark suggestions as trimmings, blurbs and all. They are short siblings of one kind that start with a link."""
        for (tag, _), cards in element.cards.items():
            if len(cards) >= (3 if tag == "div" else 2):
                for card in cards:
                    for piece in card:
                        piece.is_prose = False
        node, first = element.node, element.first_piece
        is_short = 0 < len(self.pieces) - first <= _MAX_CARD_PIECES and self._last_heading < first
        if parent and node.tag in _CARDS and is_short and not self.pieces[first].is_prose:
            parent.cards[node.tag, node.attr("class") or ""].append(self.pieces[first:])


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
    text = _VARYING_WORD.sub(_MASK, text)
    return _MASK_RUN.sub(_MASK, text)


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()
