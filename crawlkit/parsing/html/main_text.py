"""A page's main text: what is left once menus, banners, footers and code are taken away."""

import re

import turbohtml

# turbohtml's own `main_text` picks one block of prose, and so misses most of a page that has several sections.
_UNSEEN = "script,style,noscript,svg,iframe,select,[hidden]"
_BESIDE = "nav,aside,[role=navigation],[role=complementary],[role=search]"
_AROUND = """header:not(article *,section *),footer:not(article *,section *),[role=banner],[role=contentinfo],
             #header,#footer,#nav,#menu,#sidebar,.navbar,.sidebar,.footer"""

# Chinese and Japanese count a word for each character. Thai, Lao, Burmese and Khmer count one for five.
_UNSPACED = re.compile("[\u3041-\u30ff\u3400-\u9fff]|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{1,5}")
_UNSPACED_FIRST_BYTES = b"\xe0\xe1\xe3\xe4\xe5\xe6\xe7\xe8\xe9"
_PUNCTUATION = "\xa0\xab\xb6\xb7\xbb\xa9\u2013\u2014\u2022\u2026\u2192\u3000\u3001\u3002\uff0c"
_KEPT_IN_WORDS = b"'-._"
_BREAKS = bytes(byte for byte in range(0x80) if not chr(byte).isalnum() and byte not in _KEPT_IN_WORDS)
_BREAKS_TO_SPACES = bytes.maketrans(_BREAKS, b" " * len(_BREAKS))
_LETTERS_TO_X = bytes(byte if byte == ord(" ") else ord("x") for byte in range(0x100))


def main_words(tree: turbohtml.Document) -> bytes:
    """The words in UTF-8, with nothing but spaces between them. Bytes are ten times quicker to count in."""
    text = _main_text(tree)
    if not text.isascii():
        for mark in _PUNCTUATION:
            text = text.replace(mark, " ")
    words = text.encode(errors="replace")
    if not text.isascii() and any(byte in words for byte in _UNSPACED_FIRST_BYTES):
        words = _UNSPACED.sub(r" \g<0> ", text).encode(errors="replace")
    return words.translate(_BREAKS_TO_SPACES, _KEPT_IN_WORDS)


def count_words(words: bytes) -> int:
    return (b" " + words).translate(_LETTERS_TO_X).count(b" x")


def _main_text(tree: turbohtml.Document) -> str:
    main = tree.select_one("main:not([hidden]),[role=main]")
    root = main or tree.find("body")
    if root is None:
        return ""
    left_out = root.select(f"{_UNSEEN},{_BESIDE}" if main else f"{_UNSEEN},{_BESIDE},{_AROUND}")
    # Others read the tree too, and putting the elements back is quicker than working on a copy.
    gaps = [turbohtml.Text("") for _ in left_out]
    for element, gap in zip(left_out, gaps, strict=True):
        element.replace_with(gap)
    text = " ".join(root.strings)
    for element, gap in zip(left_out, gaps, strict=True):
        gap.replace_with(element)
    return text
