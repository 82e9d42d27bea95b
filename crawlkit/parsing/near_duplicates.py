"""Finding texts that are nearly the same, from a small signature of each, without comparing every pair.

Two texts are as alike as the share of their three-word runs that both have. A signature is the smallest hashes of a
text's runs, which are a fair sample of them (bottom-k MinHash).
"""

import heapq
import struct
from array import array
from base64 import b64decode, b64encode
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from math import inf
from zlib import crc32

_HASHES = 64
_MOST_BYTES = 2_000_000  # of a text
_BANDS = 16
_CLOSE = 0.75  # texts that are this much alike agree on two hashes of some band; others may agree only on one
PREFIX = "k64:"  # names the method, so that a signature made by another is never compared with these


def text_signature(words: bytes) -> str:
    """The signature of words with spaces between them. It is the same on every machine and in every run."""
    hashes = smallest_hashes(words, _HASHES)
    return PREFIX + b64encode(struct.pack(f"<{len(hashes)}I", *hashes)).decode()


def smallest_hashes(words: bytes, count: int) -> list[int]:
    """So many of the smallest hashes of the three-word runs, in rising order."""
    split = words[:_MOST_BYTES].lower().split()
    runs = zip(split, split[1:], split[2:], strict=False) if len(split) >= 3 else [split]
    return heapq.nsmallest(count, set(map(crc32, map(b" ".join, runs))))


def near_duplicates(signatures: Iterable[str], least: float) -> Iterator[tuple[int, int, float]]:
    """For each text that is at least so much like another: its number, the other's, and how alike they are."""
    texts = [_hashes_in(signature) for signature in signatures]
    best = array("d", [0]) * len(texts)
    partners = array("i", [-1]) * len(texts)
    for one, other in _candidates(texts, width=2 if least > _CLOSE else 1):
        if partners[one] == other or best[one] == best[other] == 1:
            continue
        likeness = _likeness(texts[one], texts[other])
        for number, partner in ((one, other), (other, one)):
            if likeness > best[number]:
                best[number] = likeness
                partners[number] = partner
    for number, likeness in enumerate(best):
        if likeness >= least:
            yield number, partners[number], likeness


def _hashes_in(signature: str) -> Sequence[int]:
    packed = b64decode(signature.removeprefix(PREFIX))
    return array("I", struct.unpack(f"<{len(packed) // 4}I", packed))


def _candidates(texts: list[Sequence[int]], width: int) -> Iterator[tuple[int, int]]:
    """The pairs of texts that are worth comparing: those whose smallest hashes in one band are the same.

    However many texts agree, each is paired only with the first of them and with the one before it.
    """
    for band in range(_BANDS):
        first: dict[tuple[int, ...], int] = {}
        latest: dict[tuple[int, ...], int] = {}
        for number, hashes in enumerate(texts):
            key = tuple([each for each in hashes if each % _BANDS == band][:width])
            if not key:
                continue
            if first.setdefault(key, number) != number:
                yield number, first[key]
                if key in latest:
                    yield number, latest[key]
                latest[key] = number


def _likeness(one: Sequence[int], other: Sequence[int]) -> float:
    """Estimate the share of their runs that two texts both have, from the range of hashes that both sampled whole."""
    ends = [hashes[-1] for hashes in (one, other) if len(hashes) == _HASHES]
    sampled = sum(bisect_right(hashes, min(ends, default=inf)) for hashes in (one, other))
    return 2 * len(set(one).intersection(other)) / sampled
