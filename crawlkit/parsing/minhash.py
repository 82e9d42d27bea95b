"""Finding texts that are nearly the same, from a small signature of each (MinHash), without comparing every pair.

Two texts are as alike as the share of their three-word runs that both have.
"""

from collections.abc import Iterable, Iterator
from hashlib import shake_128

import numpy as np
from numpy.typing import NDArray

_SIZE = 128  # bytes in a signature: one for each hash function
_MOST_RUNS = 1024  # a longer text is sampled, by the runs with the lowest hashes
_MOST_BYTES = 2_000_000
_BASE = 0x9E3779B97F4A7C15
_INVERSE = pow(_BASE, -1, 2**64)
_MULTIPLIERS = np.frombuffer(shake_128(b"crawlkit").digest(4 * _SIZE), "<u4") | 1


def signature(words: bytes) -> str:
    """Of one or more words with spaces between them. It is the same on every machine and in every run."""
    letters = np.frombuffer(b" " + words[:_MOST_BYTES].lower(), np.uint8) ^ ord(" ")  # a space becomes 0
    starts = np.flatnonzero((letters[:-1] == 0) & (letters[1:] != 0))
    # A polynomial hash of each word: its terms are summed where they stand, then shifted back to the start.
    powers, inverses = (np.full(len(letters), base, np.uint64).cumprod() for base in (_BASE, _INVERSE))
    hashes = _mixed(np.add.reduceat(letters * powers, starts) * inverses[starts]) if len(starts) else powers[:1]
    for _ in range(min(2, len(hashes) - 1)):
        hashes = _mixed(hashes[:-1] * 3 + hashes[1:])
    runs = np.sort((hashes >> 32).astype(np.uint32))
    runs = runs[np.append(True, runs[1:] != runs[:-1])][:_MOST_RUNS]
    least = np.multiply.outer(_MULTIPLIERS, runs | 1).min(axis=1)
    return str((least >> 1).astype(np.uint8).tobytes().hex())


def near_duplicates(signatures: Iterable[str], least: float) -> Iterator[tuple[int, int, float]]:
    """For each text that is at least so much like another: its number, the other's, and how alike they are."""
    joined = bytearray()
    for each in signatures:
        joined += bytes.fromhex(each)
    table = np.frombuffer(joined, np.uint8).reshape(-1, _SIZE)
    count = len(table)
    agreeing, partner = np.zeros(count, np.int64), np.zeros(count, np.int64)
    # Texts are compared only if they agree on a whole band. Texts that are less alike need narrower bands.
    for band in table.view("<u4" if least > 0.75 else "<u2").T if count else ():
        order = np.argsort(band, kind="stable")
        keys = band[order]
        later = np.flatnonzero(keys[1:] == keys[:-1]) + 1
        # Each is held against the first that has its band and against its neighbour, however many have it.
        for earlier in (np.searchsorted(keys, keys[later]), later - 1):
            these, those = order[later], order[earlier]
            same = (table[these] == table[those]).sum(axis=1)
            for ones, others in ((these, those), (those, these)):
                better = np.flatnonzero(same > agreeing[ones])
                better = better[np.lexsort((others[better], -same[better]))]
                better = better[np.unique(ones[better], return_index=True)[1]]
                agreeing[ones[better]], partner[ones[better]] = same[better], others[better]
    likeness = 2 * agreeing / (_SIZE + agreeing)  # the share of bytes that agree estimates Jaccard's index
    for number in np.flatnonzero(likeness >= least):
        yield int(number), int(partner[number]), float(likeness[number])


def _mixed(hashes: NDArray[np.uint64]) -> NDArray[np.uint64]:
    hashes = (hashes ^ hashes >> 31) * np.uint64(_BASE)
    return hashes ^ hashes >> np.uint64(29)
