"""The graph of resources, numbered from 0 in the order of their URLs."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from crawlkit.store.results import Results
from crawlkit.store.scratch import ScratchTable
from crawlkit.store.topology import Topology
from crawlkit.urls.link import NO_TARGET

NOT_A_RESOURCE = -1
_CACHED_URLS = 20_000
_LINKS_AT_ONCE = 100_000  # that are turned round in memory


class Adjacency:
    """Which resources each resource refers to. The lists are kept in scratch tables, as the bytes of arrays."""

    def __init__(self, results: Results) -> None:
        topology = results.topology
        url_ids = array("i", (url_id for url_id, _ in results.requested()))
        self.number = array("i", [NOT_A_RESOURCE]) * (topology.url_count + 1)  # by URL id
        for number, url_id in enumerate(url_ids):
            self.number[url_id] = number
        self.url = lru_cache(_CACHED_URLS)(lambda number: topology.url(url_ids[number]))
        self.resource_count = len(url_ids)
        self.link_count = 0
        self._targets = ScratchTable(enumerate(self._find_targets(topology)))

    def refers_to(self, number: int) -> Sequence[int]:
        return array("i", self._targets.get(number))

    def referred_by(self, number: int) -> Iterator[Sequence[int]]:
        """Yield the resources that refer to this one, in parts."""
        return (array("i", part) for part in self._sources.all(number))

    def _find_targets(self, topology: Topology) -> Iterator[bytes]:
        links = zip(topology.link_target, topology.link_flags, strict=True)
        by_link = array("i", (NOT_A_RESOURCE if flags & NO_TARGET else self.number[to] for to, flags in links))
        for page in topology.pages():
            targets = {by_link[link_id] for link_id in page.link_ids}
            targets.discard(NOT_A_RESOURCE)
            self.link_count += len(targets)
            yield array("i", sorted(targets)).tobytes()

    @cached_property
    def _sources(self) -> ScratchTable:
        table = ScratchTable()
        sources: dict[int, list[int]] = defaultdict(list)
        links = 0
        for number, stored in enumerate(self._targets.values()):
            targets = array("i", stored)
            for target in targets:
                sources[target].append(number)
            links += len(targets)
            if links >= _LINKS_AT_ONCE or number == len(self._targets) - 1:
                table.extend((target, array("i", part).tobytes()) for target, part in sources.items())
                sources.clear()
                links = 0
        return table
