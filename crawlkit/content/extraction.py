"""From a page's tree to its blocks of Markdown."""

import re
from copy import deepcopy
from functools import lru_cache
from zlib import crc32

from turbohtml import Element, Markdown, Text

from crawlkit import urls
from crawlkit.content.blocks import FENCE, Block
from crawlkit.content.tables import prepare_table
from crawlkit.parsing.main_text import main_landmark
from crawlkit.parsing.trees import Tree
from crawlkit.text.masking import has_secret, masked

_STYLE = Markdown(tables=Markdown.Tables(cell_blocks="text"), links=Markdown.Links(autolink=False))
_HEADINGS = "h1,h2,h3,h4,h5,h6"
# Only what the markup itself declares to be no text of the page. Class names are no evidence.
_NO_TEXT = f"""script,style,noscript,svg,iframe,select,textarea,dialog,nav,[role=navigation],[role=search],
               [hidden]:not([role=tabpanel],[hidden=until-found]),button:not([aria-expanded],:is({_HEADINGS}) *)"""
_AROUND_THE_TEXT = ":is(aside,footer):not(article *,section *),[role=complementary],[role=contentinfo]"
_NO_BREAK = "&#160;"
_NEIGHBOURS = ":is([rel~=prev],[rel~=previous],[rel~=next],[rel~=up],[accesskey])"

_TARGET = r"\((?:<[^<>\n]*>|(?:[^\s()\\]++|\\.|\([^\s()]*\))*+)\)"
_LINK_END = re.compile(rf"\]{_TARGET}")
_LINK = re.compile(r"\[(?<![!\\]\[)((?:[^\[\]\\]++|\\.|\[[^\[\]]*\])*+)\]")  # once its target is taken out
_FENCED = re.compile(r"\n(```+)[^`\n]*(?:\n(?!\1\n).*)*+\n\1(?=\n)")
_BLANK_LINE = re.compile(r"\n\n(?! )")
_CELL_OR_ITEM = re.compile(r"[|\n](?: *\d+\. )?")
_SIGNS = bytes(byte for byte in range(0x80) if not chr(byte).isalnum())
_WORD = re.compile(r"\w")
# What a page says of its own making, which differs each time: a clock with seconds, or a fine timing.
_CLOCK = re.compile(r"[0-9](?:[0-9]?:\d\d:\d\d(?:\.\d+)?|\.\d{3,} ?s(?:ec|econds)?\b)")
_LONGEST_STAMP = 200  # characters
_LONGEST_CAPTION = 120
_LONGEST_CACHED = 200  # characters of a link
_NEIGHBOUR = 1  # the mark of every link to the page before, after or above, whatever it is called


def blocks_of(tree: Tree, base: str) -> list[Block]:
    """Cut the `main` landmark, or else the body, into blocks. `base` is what its links are relative to."""
    main = main_landmark(tree)
    if main is not None and not main.text.strip():
        main = None
    root = main or tree.find("body")
    if root is None:
        return []
    root = deepcopy(root)  # others read the tree too
    root.remove(_NO_TEXT if main else f"{_NO_TEXT},{_AROUND_THE_TEXT}")
    marker = _Marker(tree, root)
    _prepare_blocks(root)
    folder = _address(".", base) or base
    for element in root.select("a[href],img[src]"):
        _prepare_link(element, base, folder)
    text = root.text
    if has_secret(text):
        _mask_secrets(root)
    markdown = root.to_markdown(_STYLE)
    if _NO_BREAK not in text:  # the page does not show that entity in code, so it is for a space at a block's edge
        markdown = markdown.replace(_NO_BREAK, "\xa0")
    return list(map(marker.block, _split(markdown)))


def _prepare_blocks(root: Element) -> None:
    """Change the markup whose text or lines Markdown would lose."""
    for shadow_root in root.find_all("template"):
        if len(shadow_root):
            shadow_root.replace_with(*shadow_root[0].children)
    for table in root.find_all("table"):
        prepare_table(table)
    if root.select_one("a pre,code pre"):  # the code would become one line
        root.strip_tags(":is(a,code):has(pre)")


def _prepare_link(element: Element, base: str, folder: str) -> None:
    """Make the address of a link or a picture absolute. One that is no address leaves only its text."""
    name = "href" if element.tag == "a" else "src"
    written = element.attr(name) or ""
    if written.startswith("#") and not (_WORD.search(element.text) or element.find("img")):
        element.extract()  # the sign of a permalink
        return
    if written[:1].isalnum() and len(written) <= _LONGEST_CACHED:  # such a one is the same throughout a folder
        url = _cached_address(written, folder)
    else:
        url = _address(written, base)
    if url:
        element.attrs[name] = url
        element.attrs.pop("title", None)
    elif name == "href":
        element.unwrap()
    else:
        element.replace_with(Text(element.attr("alt") or ""))


def _address(written: str, base: str) -> str | None:
    """Resolve a reference as a browser does, and mask it. None: it is malformed, a script or data."""
    try:
        url = urls.join(written, base)
    except ValueError:
        return None
    return None if url.startswith(("javascript:", "data:")) else masked(urls.without_login(url))


_cached_address = lru_cache(maxsize=4096)(_address)


def _mask_secrets(root: Element) -> None:
    """Mask the URLs that the text spells out. In the tree, it is plain where one ends."""
    for code in root.select("pre,code"):  # highlighting may have cut a URL into pieces
        if has_secret(code.text):
            code.set_text(masked(code.text))
    for node in root.descendants:
        if isinstance(node, Text):
            node.data = masked(node.data)


def _split(markdown: str) -> list[str]:
    """Split at the blank lines, but not at those in code or within an item of a list."""
    texts = []
    position = 0
    for code in _FENCED.finditer(f"\n{markdown}\n"):
        texts += _BLANK_LINE.split(markdown[position : code.start()])
        position = code.end() - 1
        texts.append(markdown[code.start() : position])
    texts += _BLANK_LINE.split(markdown[position:])
    return [text.strip("\n") for text in texts if text and not text.isspace()]


class _Marker:
    """Gives a page's blocks their marks."""

    def __init__(self, tree: Tree, root: Element) -> None:
        # A bar of links often spells out the titles of the page and of its neighbours.
        titles = [element.text for element in tree.select("head > title,h1")]
        titles += [link.attr("title") or "" for link in tree.select(f":is(link,a){_NEIGHBOURS}")]
        self._titles = set(map(_letters, titles))
        self._neighbours = {_letters(link.text) for link in root.select(f"a{_NEIGHBOURS}")}

    def block(self, markdown: str) -> Block:
        if "](" not in markdown or markdown.startswith(FENCE):
            return Block(markdown, _block_mark(markdown))
        words = _LINK_END.sub("]", markdown)
        mark = _block_mark(words if _WORD.search(words) else markdown)  # a bare picture is known by its address
        if markdown.startswith("#") or words.endswith((".", ":")):  # a heading or a sentence is no menu
            return Block(markdown, mark)
        parts = _LINK.split(words)
        captions = set(_CELL_OR_ITEM.split("|".join(["", *parts[::2]])))
        if max(map(len, captions)) > _LONGEST_CAPTION:
            return Block(markdown, mark)
        labels = set(map(_letters, parts[1::2]))
        others = set(map(_letters, filter(_WORD.search, captions))) - self._titles
        return Block(markdown, mark, sorted(map(self._label_mark, labels)), sorted(map(_part_mark, others)))

    def _label_mark(self, label: bytes) -> int:
        return _NEIGHBOUR if label in self._neighbours else _part_mark(label)


def _letters(text: str) -> bytes:
    """The text without spaces and without the signs that Markdown adds."""
    return "".join(text.split()).encode(errors="replace").translate(None, _SIGNS)


def _part_mark(letters: bytes) -> int:
    return _mark(b"[" + letters)  # or a paragraph that has the words of a menu's link would count as repeated


def _block_mark(text: str) -> int:
    may_have_a_clock = len(text) <= _LONGEST_STAMP and (":" in text or "." in text[:-1])
    return _mark((_CLOCK.sub("", text) if may_have_a_clock else text).encode())


def _mark(text: bytes) -> int:
    """Hash a text. With its length, a CRC is enough, since a mark is only looked for among a template's few."""
    return len(text) * 2**32 + crc32(text)
