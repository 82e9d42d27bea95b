"""Arrays of numbers that take a fixed amount of memory at most, however many URLs or links they describe.
# UNTIL-PATCHED: the whole file. See store/scratch.py.

A small one is a plain `array`, and as fast. One that outgrows its room moves to a temporary file.
"""

import weakref
from array import array
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import accumulate, chain, islice, pairwise, repeat, starmap
from pathlib import Path
from tempfile import TemporaryFile, gettempdir
from typing import Any, TypeAlias

from crawlkit.store.database import as_storage_error

ROOM = 1 << 20  # bytes of memory for one array
PAGE = 512  # items that are read or written together
_MORE_ROOMS = 4  # for counters and lists, which are much slower from a file
_STEP = 8192
_TEXTS_AT_HAND = 20_000

Array: TypeAlias = "array[Any] | PagedArray"


class PagedArray:
    """An array in a file. Each page has one place in memory, which it shares with others. No index is negative."""

    def __init__(self, typecode: str, length: int, room: int) -> None:
        """It starts as `length` zeros."""
        self.typecode, self._length, self._page = typecode, length, PAGE
        self._page_bytes = PAGE * array(typecode).itemsize
        self._slots = max(1, room // self._page_bytes)
        self._capacity = self._slots * PAGE
        self._items = array(typecode, [0]) * self._capacity
        self._bytes = memoryview(self._items).cast("B")
        self._held = list(range(self._slots))  # the page in each slot
        self._changed = [False] * self._slots
        with as_storage_error(Path(gettempdir())):
            self._file = TemporaryFile(buffering=0)  # noqa: SIM115 (closed with the array)
        weakref.finalize(self, self._file.close)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        if type(index) is slice:
            return self._copy(*index.indices(self._length)[:2])
        page = index // self._page
        if self._held[page % self._slots] != page:
            self._load(page)
        return self._items[index % self._capacity]

    def __setitem__(self, index: int, value: Any) -> None:
        page = index // self._page
        if self._held[slot := page % self._slots] != page:
            self._load(page)
        self._changed[slot] = True
        self._items[index % self._capacity] = value

    def __iter__(self) -> Iterator[Any]:
        """A page at a time, so a change to an item that is soon to come may go unseen."""
        return chain.from_iterable(self[start : start + self._page] for start in range(0, self._length, self._page))

    def extend(self, more: "array[Any]") -> None:
        done = 0
        for at, count in self._parts(self._length, self._length + len(more)):
            self._items[at : at + count] = more[done : done + count]
            self._changed[at // self._page] = True
            done += count
        self._length += done

    def _copy(self, start: int, stop: int) -> "array[Any]":
        copy = array(self.typecode)
        for at, count in self._parts(start, stop):
            copy += self._items[at : at + count]
        return copy

    def _parts(self, start: int, stop: int) -> Iterator[tuple[int, int]]:
        """Load the pages of a range in turn, and give the place in memory and the length of each one's part."""
        while start < stop:
            page, within = divmod(start, self._page)
            if self._held[page % self._slots] != page:
                self._load(page)
            yield start % self._capacity, min(stop - start, self._page - within)
            start += self._page - within

    def _load(self, page: int) -> None:
        slot, size, file = page % self._slots, self._page_bytes, self._file
        place = unwritten = self._bytes[slot * size : (slot + 1) * size]
        try:
            if self._changed[slot]:
                file.seek(self._held[slot] * size)
                while unwritten:
                    unwritten = unwritten[file.write(unwritten) :]
            file.seek(page * size)
            if not file.readinto(place):  # past the end of the file
                place[:] = bytes(size)
        except OSError:
            with as_storage_error(Path(gettempdir())):
                raise
        self._held[slot], self._changed[slot] = page, False


def zeros(count: int, typecode: str = "i", rooms: int = 1) -> Array:
    zero, room = array(typecode, [0]), rooms * ROOM
    return zero * count if count * zero.itemsize <= room else PagedArray(typecode, count, room)


def counters(count: int, typecode: str = "i") -> "list[Any] | Array":
    """Zeros to add to in any order. They get more room, and few of them are a list, which is quicker to count in."""
    return [array(typecode, [0])[0]] * count if count <= ROOM // 8 else zeros(count, typecode, _MORE_ROOMS)


def array_of(values: Iterable[Any], typecode: str = "i") -> Array:
    whole, rest = zeros(0, typecode), iter(values)
    while some := array(typecode, islice(rest, _STEP)):
        whole = extended(whole, some)
    return whole


def extended(whole: Array, more: "array[Any]", rooms: int = 1) -> Array:
    """The array with more at its end. Use it in place of `whole`."""
    if isinstance(whole, array) and (len(whole) + len(more)) * whole.itemsize > rooms * ROOM:
        small, whole = whole, PagedArray(whole.typecode, 0, rooms * ROOM)
        whole.extend(small)
    whole.extend(more)
    return whole


class Lists:
    """A list of lists of numbers, stored end to end. With the type "B", a list of byte strings."""

    def __init__(self, typecode: str = "i") -> None:
        self.items, self._ends = zeros(0, typecode), zeros(1, "q")

    @classmethod
    def grouped(cls, keys: Array, values: Iterable[int], count: int) -> "Lists":
        """For each key below `count`, the values that come with it, in their order."""
        lists, free = cls(), counters(count, "q")
        for key in keys:
            free[key] += 1
        lists.items, lists._ends = zeros(len(keys), rooms=_MORE_ROOMS), array_of(accumulate(free, initial=0), "q")
        items = lists.items
        for key, start in zip(range(count), lists._ends, strict=False):
            free[key] = start
        for key, value in zip(keys, values, strict=True):
            items[at := free[key]] = value
            free[key] = at + 1
        return lists

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __getitem__(self, number: int) -> "array[int]":
        return self.items[self._ends[number] : self._ends[number + 1]]

    def append(self, values: Iterable[int]) -> None:
        self.items = extended(self.items, array(self.items.typecode, values), _MORE_ROOMS)
        self._ends = extended(self._ends, array("q", [len(self.items)]))

    def text_reader(self) -> Callable[[int], str]:
        """For byte strings that are read again and again, once all have been added."""

        def read(number: int) -> str:
            return self[number].tobytes().decode()

        if len(self) > _TEXTS_AT_HAND:
            return lru_cache(_TEXTS_AT_HAND)(read)
        return list(map(read, range(len(self)))).__getitem__

    def lengths(self) -> Iterator[int]:
        return (end - start for start, end in pairwise(self._ends))

    def in_steps(self, number: int, step: int) -> Iterator["array[int]"]:
        """A list that may be too long for memory."""
        start, end = self._ends[number], self._ends[number + 1]
        return (self.items[at : min(at + step, end)] for at in range(start, end, step))

    def inverse(self, count: int) -> "Lists":
        """For each number below `count`, the lists that hold it."""
        return Lists.grouped(self.items, chain.from_iterable(starmap(repeat, enumerate(self.lengths()))), count)
