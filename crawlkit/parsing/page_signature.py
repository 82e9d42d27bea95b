"""What a page shows, as hashes: enough to tell whether a crawl has seen all of it before."""

import re
import struct
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress, islice, repeat
from operator import ne
from typing import NamedTuple, Self
from urllib.parse import unquote_plus
from zlib import crc32

from crawlkit.links import patterns, urls
from crawlkit.links.link import Link
from crawlkit.parsing.html.main_text import BLOCK_END, spaced_text
from crawlkit.parsing.html.trees import Tree
from crawlkit.parsing.media import DOCUMENT_EXTENSIONS

_MOST_BLOCKS, _MOST_URL_WORDS, _MOST_PICTURES = 4096, 64, 200
_SEARCHED_FOR_DATES, _SEARCHED_FOR_FIGURES = 2048, 50_000  # bytes

_TITLE = b"<title>"
_PICTURES = "img,source,video,audio,iframe,embed,object,[style*='url(']"
_PICTURE_ATTRIBUTES = ("src", "data-src", "srcset", "data", "style")
_OPENING_MARKS = tuple(mark.encode() for mark in "\xa0\xab\u2018\u201c\u201e")
_BREAKS = bytes(byte for byte in range(0x80) if not chr(byte).isalnum() and byte not in BLOCK_END) + b"\xc2\xe2"
_LETTERS = b"abcdefghijklmnopqrstuvwxyz"
# A pattern that begins with one fixed byte is found several times sooner, so every digit becomes a 0.
_TO_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_TO_WORDS = bytes.maketrans(_LETTERS.upper() + _BREAKS, _LETTERS + b" " * len(_BREAKS)).translate(_TO_ZEROS)
_FROM_A_DIGIT = re.compile(rb"0[0a-z]*")
_DIGITS = re.compile(rb"[0-9]{1,18}")
# A number, and what shows that it changes by itself: a timing, a clock, a hexadecimal token, or "21-40 of".
_FIGURE = re.compile(
    rb"([0-9][0-9.,]*+)(\W{0,3}(?:ms|s|secs?|(?:milli)?seconds?)\b|:\d\d:[\d.]+|[a-f]+\d[\da-f-]*"
    rb"|\W{1,9}(?:to\W{1,9})?[\d,]{1,18}\W{1,9}of\b)?"
)
_DATE_NAMES = b"""january february march april may june july august september october november december
                  monday tuesday wednesday thursday friday saturday sunday""".split()
_DATE_WORDS = frozenset(_DATE_NAMES + [name[:3] for name in _DATE_NAMES])
_YEARS = range(1800, 2200)


class Signature(NamedTuple):
    """A block is the title, a piece of the main text or a picture, less every word that holds a digit.

    A block that has words of the page's URL, or names of months or days, is given both with and without them.
    """

    text: int  # of all the blocks together, without such words
    title: int  # likewise
    figures: int  # of the numbers and files that its URL does not explain; 0 if there are none
    shows_its_number: int  # 1 if it shows a number that is in its URL
    blocks: Sequence[int]
    reduced: Sequence[int]  # the first blocks, without such words. The others have none

    def encode(self) -> str:
        return b2a_base64(_packed([*self[:4], len(self.blocks), *self.blocks, *self.reduced]), newline=False).decode()

    @classmethod
    def decode(cls, encoded: str) -> Self:
        packed = a2b_base64(encoded)
        values = struct.unpack(f"<{len(packed) // 4}I", packed)
        end = 5 + values[4]
        return cls(values[0], values[1], values[2], values[3], values[5:end], values[end:])


def sign(
    url: str, title: str, text: bytes, tree: Tree, links: list[Link], resolve: Callable[[str], str | None]
) -> Signature:
    """`text` is from `main_text`, and `links` are as written."""
    shown, pictures = b" %b %b %b " % (spaced_text(title), BLOCK_END, text), list(_pictures(tree))
    # A listing may have shown the words of the title, but not as its own title.
    whole = _TITLE + _words(shown)
    pieces = _pieces(whole)
    short = _pieces(whole, echoes) if (echoes := _echoes(whole, url)) else pieces
    reduced = dict(islice(compress(zip(pieces, short, strict=True), map(ne, pieces, short)), _MOST_BLOCKS))
    plain = set(pieces).difference(reduced, [b""])
    plain.update(picture.partition("?")[0].encode(errors="replace") for picture in pictures)
    blocks, rest = sorted(map(crc32, plain))[:_MOST_BLOCKS], list(map(crc32, reduced.values()))
    text_hash = crc32(_packed(sorted({*blocks, *rest} - {0}) if rest else blocks))
    figures = _figures(url, shown, lambda: _files(pictures, links, resolve))
    return Signature(text_hash, crc32(short[0]), *figures, [*map(crc32, reduced), *blocks], rest)


def _pieces(text: bytes, left_out: Iterable[bytes] = ()) -> list[bytes]:
    for word in left_out:
        text = text.replace(word, b"  ").replace(word, b"  ")  # neighbours share a space
    return text.translate(None, b" ").split(BLOCK_END)


def _echoes(text: bytes, url: str) -> list[bytes]:
    """The words of the text that may only repeat its URL, each between spaces."""
    words = _DATE_WORDS.intersection(text[:_SEARCHED_FOR_DATES].split()) | _words_of(url)
    longest = sorted(words, key=lambda word: (-len(word), word))[:_MOST_URL_WORDS]
    return [spaced for word in longest if (spaced := b" %b " % word) in text]


def _figures(url: str, text: bytes, files: Callable[[], list[str]]) -> tuple[int, int]:
    own = {number for part in patterns.numbers_in(url) for number in part}
    if not own:
        return 0, 0
    numbers = _steady_numbers(text)
    # A calendar may offer each month as a file.
    others = [*_unexplained(numbers, own), *(() if patterns.is_dated(url) else files())]
    return crc32(ascii(others).encode()) if others else 0, int(not numbers.isdisjoint(own))


def _words(text: bytes) -> bytes:
    for mark in () if text.isascii() else _OPENING_MARKS:
        text = text.replace(mark, b" ")
    *before_digits, rest = _FROM_A_DIGIT.split(text.translate(_TO_WORDS))
    return b" ".join([*map(bytes.rstrip, before_digits, repeat(_LETTERS)), rest])


def _words_of(url: str) -> set[bytes]:
    once = unquote_plus(url[url.index("/", 8) :])
    return set(_words(spaced_text(f"{once} {unquote_plus(unquote_plus(once))}")).split()) - {BLOCK_END}


def _pictures(tree: Tree) -> Iterator[str]:
    for element in tree.select(_PICTURES)[:_MOST_PICTURES]:
        for name in _PICTURE_ATTRIBUTES:
            if (source := element.attr(name)) and (name != "style" or "url(" in source):
                yield source


def _files(pictures: list[str], links: list[Link], resolve: Callable[[str], str | None]) -> list[str]:
    """The documents, and the pictures that differ by their query or by the folder of the page."""
    varying = [resolve(source) or "" for source in pictures if "?" in source or urls.is_path_relative(source)]
    return varying + [link.written for link in links if link.written.endswith(DOCUMENT_EXTENSIONS)]


def _steady_numbers(text: bytes) -> set[int]:
    text, steady, end = text[:_SEARCHED_FOR_FIGURES], set(), 0
    zeros = text.translate(_TO_ZEROS)
    while (start := zeros.find(b"0", end)) >= 0 and (figure := _FIGURE.match(text, start)):
        end = figure.end()
        if not figure[2]:
            steady.add(figure[1])
    return set(map(int, _DIGITS.findall(b" ".join(steady))))


def _unexplained(numbers: set[int], own: set[int]) -> list[int]:
    """Less years, the URL's numbers and their neighbours, and runs such as the days of a month or a pager's."""
    centres = own.union(number for number in numbers if number - 1 in numbers and number + 1 in numbers)
    explained = {centre + step for centre in centres for step in (-1, 0, 1)}
    return sorted(number for number in numbers - explained if number not in _YEARS)


def _packed(values: list[int]) -> bytes:
    return struct.pack(f"<{len(values)}I", *values)
