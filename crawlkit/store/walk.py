"""The breadth-first walk that gives every URL its shortest depth, whatever order the answers came in."""

from collections.abc import Iterable, Iterator
from itertools import chain, compress, count, repeat

from crawlkit.store.arrays import Array, array_of, counters, zeros
from crawlkit.store.sorting import in_order
from crawlkit.store.topology import Topology
from crawlkit.urls.link import CLICKABLE, NO_TARGET, REDIRECT

UNREACHED = -1


class Walk:
    """Arrays by URL id. With `entries_at`, sitemap entries are roots too, at that depth."""

    def __init__(self, topology: Topology, entries_at: int | None = None) -> None:
        size = topology.url_count + 1
        self._topology = topology
        self._uses = counters(len(topology.link_target))
        self.depth = array_of(repeat(UNREACHED, size))
        self.parent, self.parent_link, self.times_linked = zeros(size), zeros(size), zeros(size)
        self.linked = zeros(size, "B")  # by a page, rather than by a redirect
        self.clicked = zeros(size, "B")
        self.listed = self._entries(with_folder=False)
        self.listed_or_in_folder = self._entries(with_folder=True)
        self._spread(entries_at)
        for url_id in topology.by_url:
            if self.depth[url_id] == UNREACHED:
                self._adopt(url_id, self._first_uses(url_id))
        self._count()

    def begins_a_chain(self, url_id: int) -> bool:
        """Whether anything but a redirect leads to the URL."""
        return bool(self.linked[url_id] or self.listed_or_in_folder[url_id])

    def _entries(self, with_folder: bool) -> Array:
        listed = zeros(self._topology.url_count + 1, "B")
        for sitemap in self._topology.sitemaps(with_folder):
            for link_id in sitemap.link_ids:
                listed[self._topology.link_target[link_id]] = 1
        listed[0] = 0
        return listed

    def _spread(self, entries_at: int | None) -> None:
        topology, depth, number = self._topology, self.depth, 0
        level = array_of(topology.starts)
        while level or number <= (entries_at or 0):
            entries = compress(count(), self.listed_or_in_folder if number == entries_at else ())
            settled = self._settle(chain(level, entries), number)
            adopted = (target for url_id in settled for target in self._adopt(url_id, self._first_uses(url_id)))
            level, number = array_of(target for target in adopted if depth[target] == UNREACHED), number + 1
        for url_id in topology.starts:
            self.parent[url_id] = self.parent_link[url_id] = 0

    def _settle(self, level: Iterable[int], number: int) -> Iterator[int]:
        """Give the depth to those that have none, and to where they redirect. Returns them by URL, hop by hop."""
        rank, redirects = self._topology.rank, self._topology.redirects
        ranked = in_order((rank[url_id], url_id) for url_id in self._given_depth(level, number))
        hops = [array_of(url_id for _, url_id in ranked)]
        while redirects and hops[-1]:
            hops.append(array_of(self._given_depth(filter(None, map(redirects.value, hops[-1])), number)))
        return chain.from_iterable(hops)

    def _given_depth(self, url_ids: Iterable[int], number: int) -> Iterator[int]:
        depth = self.depth
        for url_id in url_ids:
            if depth[url_id] == UNREACHED:
                depth[url_id] = number
                yield url_id

    def _first_uses(self, url_id: int) -> list[int]:
        """Count the page's links, and return the links not met before: only those can lead anywhere new."""
        uses, first = self._uses, []
        for link_id in self._topology.link_ids_on(url_id):
            if not (before := uses[link_id]):
                first.append(link_id)
            uses[link_id] = before + 1
        return first

    def _adopt(self, url_id: int, link_ids: list[int]) -> list[int]:
        """Become the parent of the targets that have none, and return those."""
        targets, flags, adopted = self._topology.link_target, self._topology.link_flags, []
        parent, depth = self.parent, self.depth
        for link_id in link_ids:
            target = targets[link_id]
            if parent[target] or flags[link_id] & NO_TARGET or target == url_id:
                continue
            if depth[target] == UNREACHED or flags[link_id] & REDIRECT:
                parent[target], self.parent_link[target] = url_id, link_id
                adopted.append(target)
        return adopted

    def _count(self) -> None:
        topology = self._topology
        for target, flags, uses in zip(topology.link_target, topology.link_flags, self._uses, strict=True):
            if uses and not flags & NO_TARGET:
                self.times_linked[target] += uses
                if not flags & REDIRECT:
                    self.linked[target] = 1
                if flags & CLICKABLE:
                    self.clicked[target] = 1
        for url_id in topology.starts:
            self.linked[url_id] = self.clicked[url_id] = 1
