"""The graph of resources, numbered from 0 in the order of their URLs."""

from collections.abc import Sequence
from functools import cached_property
from itertools import repeat

from crawlkit.store.arrays import Lists, array_of
from crawlkit.store.results import Results
from crawlkit.urls.link import NO_TARGET

NOT_A_RESOURCE = -1


class Adjacency:
    def __init__(self, results: Results) -> None:
        topology, urls = results.topology, Lists("B")
        self.number = array_of(repeat(NOT_A_RESOURCE, topology.url_count + 1))  # by URL id
        for number, (url_id, url) in enumerate(results.requested()):
            self.number[url_id] = number
            urls.append(url.encode())
        self.url = urls.text_reader()
        link_ids = zip(topology.link_target, topology.link_flags, strict=True)
        by_link = array_of(NOT_A_RESOURCE if flags & NO_TARGET else self.number[to] for to, flags in link_ids)
        self._targets = Lists()
        for page in topology.pages():
            targets = {by_link[link_id] for link_id in page.link_ids}
            targets.discard(NOT_A_RESOURCE)
            self._targets.append(sorted(targets))
        self.resource_count, self.link_count = len(urls), len(self._targets.items)

    def refers_to(self, number: int) -> Sequence[int]:
        return self._targets[number]

    @cached_property
    def sources(self) -> Lists:
        """For each resource, those that refer to it."""
        return self._targets.inverse(self.resource_count)
