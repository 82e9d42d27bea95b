"""The breadth-first walk that gives every URL its shortest depth, whatever order the responses came in."""

from array import array
from collections.abc import Iterable, Iterator
from itertools import compress, count

from crawlkit.store.scratch import in_order
from crawlkit.store.topology import Topology, zeros
from crawlkit.urls.link import CLICKABLE, NO_TARGET, REDIRECT

UNREACHED = -1


class Walk:
    """How each URL is reached from the start URLs, as arrays by URL id.

    With `entries_at`, the entries of sitemaps are roots too, at that depth.
    """

    def __init__(self, topology: Topology, entries_at: int | None = None) -> None:
        size = topology.url_count + 1
        self._topology = topology
        self._uses = zeros(len(topology.link_target))  # by link id: how often it stands on a page
        self.depth = array("i", [UNREACHED]) * size
        self.parent = zeros(size)  # the first page that links to it, by depth and then by URL
        self.parent_link = zeros(size)
        self.times_linked = zeros(size)
        self.linked = zeros(size, "B")  # by a page, rather than by a redirect
        self.clicked = zeros(size, "B")  # by a link that a visitor can click
        self.listed = self._entries(with_folder=False)
        self.listed_or_in_folder = self._entries(with_folder=True)

        self._walk_levels(entries_at)
        for url_id in topology.by_url:
            if self.depth[url_id] == UNREACHED:
                self._visit(url_id)
        self._count_links()
        del self._uses  # a large array

    def begins_a_chain(self, url_id: int) -> bool:
        """Tell whether anything but a redirect leads to the URL."""
        return bool(self.linked[url_id] or self.listed_or_in_folder[url_id])

    def _entries(self, with_folder: bool) -> "array[int]":
        listed = zeros(self._topology.url_count + 1, "B")
        for sitemap in self._topology.sitemaps(with_folder):
            for link_id in sitemap.link_ids:
                listed[self._topology.link_target[link_id]] = 1
        listed[0] = 0
        return listed

    def _walk_levels(self, entries_at: int | None) -> None:
        level = array("i", self._topology.starts)
        depth = 0
        while level or depth <= (entries_at or 0):
            if depth == entries_at:
                level.extend(compress(count(), self.listed_or_in_folder))
            following = array("i")
            for url_id in self._enter(level, depth):
                following.extend(self._visit(url_id))
            level = following
            depth += 1
        for url_id in self._topology.starts:
            self.parent[url_id] = 0
            self.parent_link[url_id] = 0

    def _enter(self, level: Iterable[int], depth: int) -> "array[int]":
        """Give the depth to the URLs that have none, and to where they redirect. Return them by URL, hop by hop."""
        topology = self._topology
        ranked = in_order((topology.rank[url_id], url_id) for url_id in self._newly_reached(level, depth))
        hop = array("i", (url_id for _, url_id in ranked))
        entered = array("i")
        while hop:
            entered += hop
            targets = filter(None, map(topology.redirects.value, hop))
            hop = array("i", self._newly_reached(targets, depth))
        return entered

    def _newly_reached(self, url_ids: Iterable[int], depth: int) -> Iterator[int]:
        for url_id in url_ids:
            if self.depth[url_id] == UNREACHED:
                self.depth[url_id] = depth
                yield url_id

    def _visit(self, url_id: int) -> list[int]:
        """Count the page's links, make it the parent of the targets that have none, and return those."""
        targets, flags, uses = self._topology.link_target, self._topology.link_flags, self._uses
        children = []
        for link_id in self._topology.link_ids_on(url_id):
            uses[link_id] += 1
            if uses[link_id] > 1:  # it has led wherever it can
                continue
            target = targets[link_id]
            if self.parent[target] or flags[link_id] & NO_TARGET or target == url_id:
                continue
            if self.depth[target] == UNREACHED or flags[link_id] & REDIRECT:
                self.parent[target] = url_id
                self.parent_link[target] = link_id
                children.append(target)
        return children

    def _count_links(self) -> None:
        topology = self._topology
        for target, flags, uses in zip(topology.link_target, topology.link_flags, self._uses, strict=True):
            if uses and not flags & NO_TARGET:
                self.times_linked[target] += uses
                if not flags & REDIRECT:
                    self.linked[target] = 1
                if flags & CLICKABLE:
                    self.clicked[target] = 1
        for url_id in topology.starts:
            self.linked[url_id] = 1
            self.clicked[url_id] = 1
