"""From a page's tree to its blocks of Markdown."""

import re
from copy import deepcopy
from functools import partial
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
    _tidy(root)
    root.rewrite_links(partial(_absolute, base=base))
    markdown = _markdown(root)
    if has_secret(markdown) or ("@" in markdown and root.select_one("[href*='@'],[src*='@']")):
        _mask_secrets(root)
        markdown = _markdown(root)
    return [marker.block(text) for text in _split(markdown)]


def _tidy(root: Element) -> None:
    """Change what Markdown would lose, or would show as noise."""
    if root.find("template"):
        for shadow_root in root.find_all("template"):
            if len(shadow_root):
                shadow_root.replace_with(*shadow_root[0].children)
    for table in root.find_all("table"):
        prepare_table(table)
    if root.select_one("a pre,code pre"):  # the code would become one line
        root.strip_tags(":is(a,code):has(pre)")
    for link in root.select("a[href^='#']"):
        if not _WORD.search(link.text) and not link.find("img"):  # the sign of a permalink
            link.extract()
    for element in root.select("a[title],img[title]"):
        del element.attrs["title"]
    root.strip_tags("a[href^='javascript:' i],a[href^='data:' i]")
    for picture in root.select("img[src^='data:' i]"):
        picture.replace_with(Text(picture.attr("alt") or ""))


def _absolute(reference: str, base: str) -> str | None:
    """Resolve a link as a browser does. A malformed one stays as it is written."""
    try:
        return urls.join(reference, base)
    except ValueError:
        return None


def _markdown(root: Element) -> str:
    markdown = root.to_markdown(_STYLE)
    # A no-break space at the edge of a block is written as an entity, unless the page itself shows that in code.
    return markdown.replace(_NO_BREAK, "\xa0") if _NO_BREAK in markdown and _NO_BREAK not in root.text else markdown


def _mask_secrets(root: Element) -> None:
    """Mask them in the tree, where it is plain where a URL ends."""
    root.rewrite_links(lambda url: masked(urls.without_login(url)))
    for code in root.select("pre,code"):  # highlighting may have cut a URL into pieces
        if has_secret(code.text):
            code.set_text(masked(code.text))
    if has_secret(root.text):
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
