"""From a page's tree to its blocks of Markdown."""

import re
from collections.abc import Iterator
from copy import deepcopy
from hashlib import blake2b

from turbohtml import Element, Markdown, Text

from crawlkit import urls
from crawlkit.content.blocks import FENCE, Block
from crawlkit.parsing.main_text import main_landmark
from crawlkit.parsing.trees import Tree
from crawlkit.text.masking import has_secret, masked

_STYLE = Markdown(tables=Markdown.Tables(cell_blocks="text"), links=Markdown.Links(autolink=False))
_HEADINGS = "h1,h2,h3,h4,h5,h6"
# Only what the markup itself declares to be no text of the page. Class names are no evidence.
_NO_TEXT = f"""script,style,noscript,svg,iframe,select,textarea,dialog,nav,[role=navigation],[role=search],
               [hidden]:not([role=tabpanel],[hidden=until-found]),button:not([aria-expanded],:is({_HEADINGS}) *)"""
_AROUND_THE_TEXT = ":is(aside,footer):not(article *,section *),[role=complementary],[role=contentinfo]"
_TABLE_PARTS = ("caption", "thead", "tbody", "tfoot", "tr", "th", "td")
_NEIGHBOURS = ":is([rel~=prev],[rel~=previous],[rel~=next],[rel~=up])"

_TARGET = r"\((?:<[^>\n]*>|(?:[^\s()\\]++|\\.|\([^\s()]*\))*+)\)"
_LINK_END = re.compile(rf"\]{_TARGET}")
_LINK = re.compile(rf"(?<![!\\])\[((?:[^\[\]\\]++|\\.|\[[^\[\]]*\]{_TARGET})*+)\]{_TARGET}")
_CELL_OR_ITEM = re.compile(r"\||\n *(?:\d+\. )?|^\d+\. ")
_SIGNS = bytes(byte for byte in range(0x80) if not chr(byte).isalnum())
_WORD = re.compile(r"\w")
# What a page says of its own making, which differs each time: a clock with seconds, or a fine timing.
_CLOCK = re.compile(r"\d\d?:\d\d:\d\d(?:\.\d+)?|\d\.\d{3,} ?s(?:ec|econds)?\b")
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
    root.resolve_links(base)
    markdown = root.to_markdown(_STYLE)
    if has_secret(markdown) or "@" in markdown:
        _mask_secrets(root)
        markdown = root.to_markdown(_STYLE)
    return [marker.block(text) for text in _split(markdown)]


def _tidy(root: Element) -> None:
    """Change what Markdown would lose, or would show as noise."""
    if root.find("template"):
        for shadow_root in root.find_all("template"):
            if len(shadow_root):
                shadow_root.replace_with(*shadow_root[0].children)
    for table in root.find_all("table"):
        if _holds_blocks(table):
            _dissolve(table)
    for link in root.select("a[href^='#']"):
        if not _WORD.search(link.text) and not link.find("img"):  # the sign of a permalink
            link.extract()
    for element in root.select("a[title],img[title]"):
        del element.attrs["title"]
    root.strip_tags("a[href^='javascript:' i],a[href^='data:' i]")
    for picture in root.select("img[src^='data:' i]"):
        picture.replace_with(Text(picture.attr("alt") or ""))
    for heading in root.select(_HEADINGS):
        if "\xa0" in heading.text:  # it would be written as an entity
            for node in heading.descendants:
                if isinstance(node, Text):
                    node.data = node.data.replace("\xa0", " ")


def _holds_blocks(table: Element) -> bool:
    """Tell whether a table lays a page out, or has code. A cell in Markdown can only hold one line."""
    if table.attr("role") == "presentation" or table.select_one("table,pre"):
        return True
    return not table.find("th") and table.select_one(f"{_HEADINGS},p + p,ul") is not None


def _dissolve(table: Element) -> None:
    """Make each cell a block. A table inside it stays."""
    parts = [part for part in table.find_all(_TABLE_PARTS) if part.closest("table") == table]
    for part in (*parts, table):
        part.wrap(Element("div"))
        part.unwrap()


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


def _split(markdown: str) -> Iterator[str]:
    """Split at the blank lines, but not at those in code or within an item of a list."""
    parts: list[str] = []
    fence = ""  # that of the code which is open
    for part in markdown.split("\n\n"):
        if parts and not fence and not part.startswith(" "):
            yield "\n\n".join(parts)
            parts = []
        if not parts and part.startswith(FENCE):
            opening = part.partition("\n")[0]
            language = opening.lstrip("`")
            fence = "" if "`" in language else opening.removesuffix(language)
        if fence and f"\n{part}".endswith(f"\n{fence}"):
            fence = ""
        if part or parts:
            parts.append(part)
    if parts:
        yield "\n\n".join(parts)


class _Marker:
    """Gives a page's blocks their marks."""

    def __init__(self, tree: Tree, root: Element) -> None:
        # A bar of links often spells out the titles of the page and of its neighbours.
        titles = [element.text for element in tree.select("head > title,h1")]
        titles += [link.attr("title") or "" for link in tree.select(f"link{_NEIGHBOURS},a[accesskey]")]
        self._titles = set(map(_letters, titles))
        self._neighbours = {_letters(link.text) for link in root.select(f"a{_NEIGHBOURS}")}

    def block(self, markdown: str) -> Block:
        if "](" not in markdown or markdown.startswith(FENCE):
            is_stamp = len(markdown) <= _LONGEST_STAMP and (":" in markdown or "." in markdown[:-1])
            return Block(markdown, _mark((_CLOCK.sub("", markdown) if is_stamp else markdown).encode()))
        words = _LINK_END.sub("]", markdown)
        # A picture with no words is known by its address.
        mark = _mark((_CLOCK.sub("", words) if _WORD.search(words) else markdown).encode())
        parts = _LINK.split(markdown)
        if markdown.startswith("#") or words.endswith("."):  # a heading or a sentence is no menu
            return Block(markdown, mark)
        captions = _CELL_OR_ITEM.split("|".join(parts[::2]))
        if max(map(len, captions)) > _LONGEST_CAPTION:
            return Block(markdown, mark)
        labels = {_letters(_LINK_END.sub("", label) if "](" in label else label) for label in parts[1::2]}
        others = {_letters(caption) for caption in set(captions) if _WORD.search(caption)} - self._titles
        return Block(markdown, mark, sorted(map(self._label_mark, labels)), sorted(map(_part_mark, others)))

    def _label_mark(self, label: bytes) -> int:
        return _NEIGHBOUR if label in self._neighbours else _part_mark(label)


def _letters(text: str) -> bytes:
    """The text without spaces and without the signs that Markdown adds."""
    return "".join(text.split()).encode(errors="replace").translate(None, _SIGNS)


def _part_mark(letters: bytes) -> int:
    return _mark(b"[" + letters)  # or a paragraph that has the words of a menu's link would count as repeated


def _mark(text: bytes) -> int:
    return int.from_bytes(blake2b(text, digest_size=6).digest())
