"""What a page shows, as hashes: enough to tell whether a crawl has seen all of it before."""

import re
import struct
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Self
from urllib.parse import unquote
from zlib import crc32

from crawlkit import urls
from crawlkit.parsing.main_text import BLOCK_END, spaced_text
from crawlkit.parsing.media import DOCUMENT_EXTENSIONS
from crawlkit.parsing.trees import Tree
from crawlkit.urls import patterns
from crawlkit.urls.link import Link

_MOST_BLOCKS = 4096
_MOST_URL_WORDS = 64
_MOST_PICTURES = 200
_MOST_FIGURES = 300
_SEARCHED_FOR_DATES = 1024  # bytes

_DOCUMENT_ENDINGS = frozenset(extension[-4:] for extension in DOCUMENT_EXTENSIONS)
_TITLE = b"<title>"
_PICTURES = "img,source,video,audio,iframe,embed,object,[style*='url(']"
_PICTURE_ATTRIBUTES = ("src", "data-src", "srcset", "data", "style")
_MARKS = (0xE2, re.compile(rb"\xe2..")), (0xC2, re.compile(rb"\xc2."))  # dashes, quotes, symbols, the no-break space
_BREAKS = bytes(byte for byte in range(0x80) if not chr(byte).isalnum() and byte not in BLOCK_END)
_LETTERS = b"abcdefghijklmnopqrstuvwxyz"
# Small letters, spaces, and 0 for every digit: a search for one byte is several times quicker than one for ten.
_SIMPLER = bytes.maketrans(_LETTERS.upper() + b"123456789" + _BREAKS, _LETTERS + b"0" * 9 + b" " * len(_BREAKS))
_FROM_A_DIGIT = re.compile(rb"0[0a-z]*")
_DIGITS = re.compile(rb"[0-9]{1,18}")
# A number, and what shows that it changes by itself: a timing, a clock, a date, a hexadecimal token, or "21-40 of".
_FIGURE = re.compile(
    rb"([0-9][0-9.,]*+)(\W{0,3}(?:ms|s|secs?|(?:milli)?seconds?)\b|:\d\d:[\d.]+|[a-f]+\d[\da-f-]*"
    rb"|[-/]\d\d?[-/]\d+|(?<=\.\d\d\.\d{4})\W|\W{1,9}(?:to\W{1,9})?[\d,]{1,18}\W{1,9}of\b)?"
)
_DATE_NAMES = b"""january february march april may june july august september october november december
                  monday tuesday wednesday thursday friday saturday sunday""".split()
_DATE_WORDS = frozenset(_DATE_NAMES + [name[:3] for name in _DATE_NAMES])
_YEARS = range(1800, 2200)


class Signature(NamedTuple):
    """The hashes of a page's blocks and numbers.

    A block is the title, a piece of the main text or a picture, less every word that holds a digit.

    A block that has words of the page's URL, or names of months or days, is given both with and without them.
    """

    text: int  # of all the blocks together, without such words
    title: int  # likewise
    figures: int  # of the numbers and files that its URL does not explain; 0 if there are none
    shows_its_number: int  # how many of the numbers in its URL it shows
    blocks: Sequence[int]
    reduced: Sequence[int]  # the first blocks, without such words. The others have none

    def encode(self) -> str:
        """The signature as text, for crawl.db."""
        values = (
            self.text,
            self.title,
            self.figures,
            self.shows_its_number,
            len(self.blocks),
            *self.blocks,
            *self.reduced,
        )
        return b2a_base64(struct.pack(f"<{len(values)}I", *values), newline=False).decode()

    @classmethod
    def decode(cls, encoded: str) -> Self:
        packed = a2b_base64(encoded)
        text, title, figures, shows_its_number, count, *hashes = struct.unpack(f"<{len(packed) // 4}I", packed)
        return cls(text, title, figures, shows_its_number, tuple(hashes[:count]), tuple(hashes[count:]))


def sign(
    url: str, title: str, text: bytes, tree: Tree, links: list[Link], resolve: Callable[[str], str | None]
) -> Signature:
    """Make a page's signature. `text` is from `main_text`, and `links` are as written."""
    shown = _without_marks(b" %b %b %b " % (spaced_text(title), BLOCK_END, text))
    pictures = list(_pictures(tree))
    own_numbers = {number for part in patterns.numbers_in(url) for number in part}
    simple = shown.translate(_SIMPLER)
    whole = _TITLE + _without_numbers(simple)  # a listing may have shown the title's words, but not as its title
    pieces = _pieces(whole)
    echoes = _echoes(whole, url, bool(own_numbers))
    short = _pieces(_without_words(whole, echoes, "?" in url)) if echoes else pieces
    changed = (
        [(piece, without) for piece, without in zip(pieces, short, strict=True) if piece != without] if echoes else []
    )
    reduced = dict(changed[:_MOST_BLOCKS])

    plain = {*pieces, *(picture.partition("?")[0].encode(errors="replace") for picture in pictures)}
    plain.difference_update(reduced, [b""])
    plain_hashes = list(map(crc32, plain))
    reduced_hashes = list(map(crc32, reduced.values()))
    text_hash = sum({*plain_hashes, *reduced_hashes} if reduced else plain_hashes) % 2**32
    if len(plain_hashes) > _MOST_BLOCKS:
        plain_hashes = sorted(plain_hashes)[:_MOST_BLOCKS]

    figures = shows_its_number = 0
    if own_numbers:
        numbers = _steady_numbers(shown, simple)
        others: list[int | str] = [*_unexplained(numbers, own_numbers)]
        if not patterns.is_dated(url):  # a calendar may offer each month as a file
            others += _files(pictures, links, resolve)
        figures = crc32(ascii(others).encode()) if others else 0
        shows_its_number = len(numbers & own_numbers)
    blocks = [*map(crc32, reduced), *plain_hashes]
    return Signature(text_hash, crc32(short[0]), figures, shows_its_number, blocks, reduced_hashes)


def _pieces(text: bytes) -> list[bytes]:
    """The blocks of a text, without their spaces."""
    return text.translate(None, b" ").split(BLOCK_END)


def _without_marks(text: bytes) -> bytes:
    for first_byte, mark in _MARKS:
        text = mark.sub(b" ", text) if first_byte in text else text
    return text


def _without_numbers(simple: bytes) -> bytes:
    """The text less every word that holds a digit."""
    *before_digits, rest = _FROM_A_DIGIT.split(simple)
    return b" ".join([*(piece.rstrip(_LETTERS) for piece in before_digits), rest])


def _without_words(text: bytes, words: list[bytes], has_query: bool) -> bytes:
    for word in words:
        text = text.replace(word, b"  ").replace(word, b"  ")  # neighbours share a space
    if has_query:  # a page that spells its query out has one more "and" for each parameter
        return BLOCK_END.join(b"".join(dict.fromkeys(piece.split())) for piece in text.split(BLOCK_END))
    return text


def _echoes(text: bytes, url: str, may_be_a_date: bool) -> list[bytes]:
    """The words of the text that may only repeat its URL, each between spaces."""
    target = url.removeprefix(urls.origin(url)).removesuffix(".html")
    if "%" in target:  # an address inside an address is escaped again
        target = f"{unquote(target)} {unquote(unquote(unquote(target)))}"
    words = set(_without_numbers(_without_marks(spaced_text(target)).translate(_SIMPLER)).split()) - {BLOCK_END}
    if may_be_a_date:
        words |= _DATE_WORDS.intersection(text[:_SEARCHED_FOR_DATES].split())
    longest = sorted(sorted(words), key=len, reverse=True)[:_MOST_URL_WORDS]
    return [spaced for word in longest if (spaced := b" %b " % word) in text]


def _pictures(tree: Tree) -> Iterator[str]:
    for element in tree.select(_PICTURES)[:_MOST_PICTURES]:
        for name in _PICTURE_ATTRIBUTES:
            if (source := element.attr(name)) and (name != "style" or "url(" in source):
                yield source


def _files(pictures: list[str], links: list[Link], resolve: Callable[[str], str | None]) -> list[str]:
    """The documents, and the pictures that differ by their query or by the folder of the page."""
    varying = [resolve(source) or "" for source in pictures if "?" in source or urls.is_path_relative(source)]
    return varying + [link.written for link in links if link.written[-4:] in _DOCUMENT_ENDINGS]


def _steady_numbers(text: bytes, simple: bytes) -> set[int]:
    """The numbers in the text, less those that change by themselves."""
    steady = set()
    end = 0
    for _ in range(_MOST_FIGURES):
        start = simple.find(b"0", end)
        figure = _FIGURE.match(text, start) if start >= 0 else None
        if not figure:
            break
        end = figure.end()
        if not figure[2]:
            steady.add(figure[1])
    return set(map(int, _DIGITS.findall(b" ".join(steady))))


def _unexplained(numbers: set[int], own: set[int]) -> list[int]:
    """The numbers less years, the URL's own and their neighbours, and runs such as a month's days or a pager's."""
    centres = own.union(number for number in numbers if number - 1 in numbers and number + 1 in numbers)
    explained = {centre + step for centre in centres for step in (-1, 0, 1)}
    return sorted(number for number in numbers - explained if number not in _YEARS)
