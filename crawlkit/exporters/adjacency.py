"""The graph of resources, numbered from 0 in the order of their URLs, at four bytes an edge each way."""

from array import array
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from crawlkit.links.link import NO_TARGET
from crawlkit.store.results import Results
from crawlkit.store.topology import zeros

NOT_A_RESOURCE = -1
_MOST_UNPACKED = 200_000


class _PackedUrls:
    """A list of URLs in a third of the memory, and slower to read."""

    def __init__(self) -> None:
        self._bytes, self._ends = bytearray(), zeros(1, "q")

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __getitem__(self, number: int) -> str:
        return self._bytes[self._ends[number] : self._ends[number + 1]].decode()

    def append(self, url: str) -> None:
        self._bytes += url.encode()
        self._ends.append(len(self._bytes))


class Adjacency:
    def __init__(self, results: Results) -> None:
        topology = results.topology
        self.urls: list[str] | _PackedUrls = [] if topology.url_count <= _MOST_UNPACKED else _PackedUrls()
        self.number = array("i", [NOT_A_RESOURCE]) * (topology.url_count + 1)  # by URL id
        for number, (url_id, url) in enumerate(results.requested()):
            self.number[url_id] = number
            self.urls.append(url)
        link_ids = zip(topology.link_target, topology.link_flags, strict=True)
        by_link = array("i", (NOT_A_RESOURCE if flags & NO_TARGET else self.number[to] for to, flags in link_ids))
        self._targets, self._target_ends = array("i"), zeros(1, "q")
        for page in topology.pages():
            targets = {by_link[link_id] for link_id in page.link_ids}
            targets.discard(NOT_A_RESOURCE)
            self._targets.extend(sorted(targets))
            self._target_ends.append(len(self._targets))

    @property
    def link_count(self) -> int:
        return len(self._targets)

    def refers_to(self, number: int) -> Sequence[int]:
        return self._targets[self._target_ends[number] : self._target_ends[number + 1]]

    def refered_by(self, number: int) -> Sequence[int]:
        sources, ends = self._inverse
        return sources[ends[number] : ends[number + 1]]

    @cached_property
    def _inverse(self) -> "tuple[array[int], array[int]]":
        counts = [0] * len(self.urls)
        for target in self._targets:
            counts[target] += 1
        ends = array("q", accumulate(counts, initial=0))
        sources, free = zeros(len(self._targets)), ends[:]
        for source in range(len(self.urls)):
            for target in self.refers_to(source):
                sources[free[target]] = source
                free[target] += 1
        return sources, ends
