"""What every check works from."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import compress, count
from typing import Protocol

from crawlkit.links.accept import AcceptRules
from crawlkit.links.scope import ScopeOptions
from crawlkit.store.reader import Answer, CrawlReader
from crawlkit.store.topology import Topology
from crawlkit.store.walk import Walk


class CheckOptions(ScopeOptions, Protocol):
    url: tuple[str, ...]
    folder: str | None
    accept: tuple[str, ...]
    max_redirects: int


class CheckContext:
    def __init__(self, topology: Topology, options: CheckOptions, complete: bool) -> None:
        self.database = topology.database
        self.topology = topology
        self.options = options
        self.complete = complete  # false if the crawl was cut short
        self.reader = CrawlReader(self.database)
        self.walk = Walk(topology)
        self.scope = topology.scope(options)
        self.accepted = AcceptRules(options.accept)
        self.soft_404s: dict[int, str] = {}  # id -> URL. This and `indexable` are filled before any check runs
        self.indexable = bytearray(topology.url_count + 1)

    @cached_property
    def redirected_from(self) -> dict[int, list[int]]:
        """The end of each chain -> the URLs that redirect to it, directly or not."""
        sources: dict[int, list[int]] = {}
        for url_id in self.topology.redirects:
            chain, loops = self.topology.chain(url_id)
            if not loops:
                sources.setdefault(chain[-1], []).append(url_id)
        return sources

    def ways_to(self, url_id: int) -> list[int]:
        """The URLs that end at this one. A page that links to any of them is the page to edit."""
        return [url_id, *self.redirected_from.get(url_id, ())]

    def failures(self) -> Iterator[tuple[Answer, list[int]]]:
        """Unsuccessful answers, each with its `ways_to`, less what an `accept` rule covers at any hop."""
        for answer in self.reader.unsuccessful():
            ways = self.ways_to(answer.id)
            rest = [way for way in ways if not self._is_accepted(way, answer.status)]
            if rest == ways or any(map(self.walk.begins_a_chain, rest)):
                yield answer, rest

    def _is_accepted(self, url_id: int, status: int | None) -> bool:
        hops = map(self.topology.url, self.topology.chain(url_id)[0] if self.accepted else ())
        return any(self.accepted.accepts(url, status) for url in hops)

    def chains(self) -> Iterator[tuple[Answer, list[int], bool]]:
        """The first answer of each redirect chain, the chain's ids, and whether it loops."""
        for url_id in filter(self.walk.begins_a_chain, self.topology.redirects):
            yield self.reader.answer(url_id), *self.topology.chain(url_id)

    def answers_of(self, marked: bytearray) -> Iterator[Answer]:
        return map(self.reader.answer, compress(count(), marked))


def by_text(rows: Iterable[tuple[int, str]]) -> dict[str, list[int]]:
    """Group link ids by the text that comes with each."""
    link_ids: dict[str, list[int]] = {}
    for link_id, text in rows:
        link_ids.setdefault(text, []).append(link_id)
    return link_ids
