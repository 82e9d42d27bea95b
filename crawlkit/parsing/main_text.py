"""A page's main text: what is left once menus, banners, footers and code are taken away."""

import re

import turbohtml

BLOCK_END = b"\0"  # between the texts of two nodes. No parsed text holds it

# turbohtml's own `main_text` picks one block of prose, and so misses most of a page that has several sections.
_UNSEEN = "script,style,noscript,svg,iframe,select,[hidden]"
_BESIDE = "nav,aside,[role=navigation],[role=complementary],[role=search]"
_AROUND = """header:not(article *,section *),footer:not(article *,section *),[role=banner],[role=contentinfo],
             #header,#footer,#nav,#menu,#sidebar,.navbar,.sidebar,.footer"""

# Chinese and Japanese count a word for each character. Thai, Lao, Burmese and Khmer count one for five.
_UNSPACED = re.compile("[\u3041-\u30ff\u3400-\u9fff]|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{1,5}")
_UNSPACED_FIRST_BYTES = b"\xe0\xe1\xe3\xe4\xe5\xe6\xe7\xe8\xe9"
_WIDE_PUNCTUATION = re.compile("[\u3000-\u3020\uff01-\uff0f\uff1a-\uff1f]")
_KEPT_IN_WORDS = b"'-._"
# In UTF-8, C2 and E2 begin the no-break space, dashes, quotes and symbols, and hardly a letter.
_BREAKS = bytes(byte for byte in range(0x80) if not chr(byte).isalnum()) + b"\xc2\xe2"
_BREAKS_TO_SPACES = bytes.maketrans(_BREAKS, b" " * len(_BREAKS))
_LETTERS_TO_X = bytes(ord(" " if byte in _BREAKS else "x") for byte in range(0x100))
_LATER_BYTES = bytes(range(0x80, 0xC0))  # of a character in UTF-8


def main_text(tree: turbohtml.Document) -> bytes:
    """The text of the `main` landmark, or else of the body, as a `spaced_text` with `BLOCK_END` between nodes."""
    return spaced_text(_text_of(tree))


def main_landmark(tree: turbohtml.Document) -> turbohtml.Element | None:
    """The element that a page declares to hold its own text, if it has one."""
    return tree.select_one("main:not([hidden]),[role=main]")


def spaced_text(text: str) -> bytes:
    """Encode a text in UTF-8, which is ten times quicker to count in. Scripts that use no spaces are given some."""
    text = text.replace("\u2019", "'")
    encoded = text.encode(errors="replace")
    if not text.isascii() and any(byte in encoded for byte in _UNSPACED_FIRST_BYTES):
        return _UNSPACED.sub(r" \g<0> ", _WIDE_PUNCTUATION.sub(" ", text)).encode(errors="replace")
    return encoded


def count_words(text: bytes) -> int:
    """The number of words in a `spaced_text`."""
    outline = b" " + text.translate(_LETTERS_TO_X, _KEPT_IN_WORDS + _LATER_BYTES)
    return outline.count(b" x")


def without_punctuation(text: bytes) -> bytes:
    """The words of a `spaced_text`, with only spaces between them."""
    return text.translate(_BREAKS_TO_SPACES, _KEPT_IN_WORDS)


def _text_of(tree: turbohtml.Document) -> str:
    main = main_landmark(tree)
    root = main or tree.find("body")
    if root is None:
        return ""
    left_out = root.select(f"{_UNSEEN},{_BESIDE}" if main else f"{_UNSEEN},{_BESIDE},{_AROUND}")
    # Others read the tree too, and putting the elements back is quicker than working on a copy.
    gaps = [turbohtml.Text("") for _ in left_out]
    for element, gap in zip(left_out, gaps, strict=True):
        element.replace_with(gap)
    text = f" {BLOCK_END.decode()} ".join(root.strings)
    for element, gap in zip(left_out, gaps, strict=True):
        gap.replace_with(element)
    return text
