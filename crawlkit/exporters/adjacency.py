"""The graph of resources, which every graph format and the report are written from.

A resource is a URL that was requested. Resources are numbered from 0 in the order of their URLs, and everything is
read in that order, so that the links can wait in temporary tables however many there are.
"""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from crawlkit import urls
from crawlkit.store.scratch import ScratchTable, in_order
from crawlkit.store.topology import Topology
from crawlkit.urls.link import NO_TARGET

_NOT_A_RESOURCE = -1
_RESOURCES = "url u CROSS JOIN answer a ON a.url_id = u.id"

# How much of the graph is held in memory at a time.
_MOST_LINKS = 1_000_000
_MOST_TARGETS = 50_000
_MOST_URL_BYTES = 24_000_000
_BYTES_OF_A_STRING = 60  # besides its characters
_CACHED_URLS = 20_000


class Resource(NamedTuple):
    """A node of the graph."""

    url: str
    status: int
    depth: int | None
    content_type: str | None
    redirects_to: str | None
    internal: bool
    title: str | None

    def label(self, home: str) -> str:
        """Name the resource: by its path if it is on the origin of `home`, and otherwise by its URL."""
        origin = urls.origin(home)
        return self.url.removeprefix(origin) if urls.origin(self.url) == origin else self.url


class Adjacency:
    """Says which resources each resource refers to, and is referred to by."""

    def __init__(self, topology: Topology) -> None:
        self._topology = topology
        self._execute = topology.database.execute
        rows = self._execute(f"SELECT id FROM {_RESOURCES} ORDER BY url")
        self._url_ids = array("i", (url_id for (url_id,) in rows))  # by number
        self.resource_count = len(self._url_ids)
        self.link_count = 0
        self._targets = ScratchTable(enumerate(self._find_targets()))

    def resources(self) -> Iterator[Resource]:
        query = f"""SELECT u.url, status, depth, content_type, t.url, internal, title
                    FROM {_RESOURCES} CROSS JOIN reach r ON r.url_id = u.id
                    LEFT JOIN url t ON t.id = redirect_id ORDER BY u.url"""
        return map(Resource._make, self._execute(query))

    def targets(self) -> Iterator["array[int]"]:
        """Yield, for each resource, the numbers of those that it refers to."""
        return (array("i", stored) for stored in self._targets.values())

    def sources(self) -> Iterator[Iterator["array[int]"]]:
        """Yield, for each resource, the numbers of those that refer to it. They come in parts, as all pages may."""
        number = 0
        for target, rows in groupby(in_order(self._reversed_links()), itemgetter(0)):
            for _ in range(number, target):
                yield iter(())
            yield (array("i", stored) for _, stored in rows)
            number = target + 1
        for _ in range(number, self.resource_count):
            yield iter(())

    def edges(self) -> Iterator[tuple[int, int, bool]]:
        """Yield each link: from which number, to which, and whether it is a redirect."""
        for number, targets in enumerate(self.targets()):
            is_redirect = self._url_ids[number] in self._topology.redirects
            for target in targets:
                yield number, target, is_redirect

    def url_lookup(self) -> Callable[[int], str]:
        """Return a function that gives a number's URL: from a list if all fit in memory, or else from a cache."""
        size = self._topology.database.value(f"SELECT total(length(url) + {_BYTES_OF_A_STRING}) FROM {_RESOURCES}")
        if size <= _MOST_URL_BYTES:
            return [url for (url,) in self._execute(f"SELECT url FROM {_RESOURCES} ORDER BY url")].__getitem__
        return lru_cache(_CACHED_URLS)(lambda number: self._topology.url(self._url_ids[number]))

    def _find_targets(self) -> Iterator[bytes]:
        topology = self._topology
        number_of = array("i", [_NOT_A_RESOURCE]) * (topology.url_count + 1)
        for number, url_id in enumerate(self._url_ids):
            number_of[url_id] = number
        links = zip(topology.link_target, topology.link_flags, strict=True)
        by_link = array("i", (_NOT_A_RESOURCE if flags & NO_TARGET else number_of[to] for to, flags in links))
        for page in topology.pages():
            targets = {by_link[link_id] for link_id in page.link_ids}
            targets.discard(_NOT_A_RESOURCE)
            self.link_count += len(targets)
            yield array("i", sorted(targets)).tobytes()

    def _reversed_links(self) -> Iterator[tuple[int, bytes]]:
        """Yield a target with some of its sources. As many links as memory should hold are turned round at a time."""
        sources: defaultdict[int, list[int]] = defaultdict(list)
        links = 0
        for number, targets in enumerate(self.targets()):
            for target in targets:
                sources[target].append(number)
            links += len(targets)
            if links >= _MOST_LINKS or len(sources) >= _MOST_TARGETS or number == len(self._targets) - 1:
                yield from ((target, array("i", part).tobytes()) for target, part in sources.items())
                sources.clear()
                links = 0
