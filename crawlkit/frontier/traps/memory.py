"""Memories of a fixed size. Each has two generations, and forgets what was not used in either."""

from collections.abc import Collection


class RecentSet:
    def __init__(self, size: int) -> None:
        self._size, self._young, self._old = size, set[int](), set[int]()

    def __contains__(self, key: int) -> bool:
        return key in self._young or key in self._old

    def unseen(self, keys: Collection[int]) -> set[int]:
        return set(keys) - self._young - self._old

    def add(self, keys: Collection[int]) -> bool:
        """Returns whether any of them was unseen."""
        has_unseen = bool(self.unseen(keys))
        self.remember(keys)
        return has_unseen

    def remember(self, keys: Collection[int]) -> None:
        if len(self._young) >= self._size:
            self._young, self._old = set(), self._young
        self._young.update(keys)


class RecentCounts:
    def __init__(self, size: int) -> None:
        self._size, self._young, self._old = size, dict[int, int](), dict[int, int]()

    def __bool__(self) -> bool:
        return bool(self._young or self._old)

    def __getitem__(self, key: int) -> int:
        return self._young.get(key) or self._old.get(key, 0)

    def __setitem__(self, key: int, count: int) -> None:
        self._old.pop(key, None)
        if count <= 0:
            self._young.pop(key, None)
            return
        if len(self._young) >= self._size and key not in self._young:
            self._young, self._old = {}, self._young
        self._young[key] = count
