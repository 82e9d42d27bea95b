"""A text for each of some links, to be looked up page by page."""

from collections.abc import Iterable
from itertools import chain

from crawlkit.store.arrays import Lists, zeros
from crawlkit.store.topology import LinkList, Topology


class LinkTexts:
    def __init__(self, topology: Topology, rows: Iterable[tuple[int, str]]) -> None:
        """Each row is a link id and its text."""
        self._numbers, texts = zeros(len(topology.link_target)), Lists("B")
        texts.append(b"")  # number 0 stands for no text
        for number, (link_id, text) in enumerate(rows, 1):
            self._numbers[link_id] = number
            texts.append(text.encode())
        self._text, self._count = texts.text_reader(), len(texts) - 1

    def __len__(self) -> int:
        return self._count

    def of(self, link_id: int) -> str | None:
        return self._text(number) if (number := self._numbers[link_id]) else None

    def on(self, lists: Iterable[LinkList]) -> list[str]:
        """The distinct texts, sorted."""
        numbers = chain.from_iterable(map(self._numbers.__getitem__, each.link_ids) for each in lists)
        return sorted(set(map(self._text, filter(None, numbers))))
