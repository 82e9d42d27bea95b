"""What was cut, once the crawl has ended: each series with its pages and its skipped URLs."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, compress, count

from crawlkit.parsing.page_signature import Signature
from crawlkit.store.database import Database, dumps
from crawlkit.store.topology import Topology, zeros
from crawlkit.store.walk import Walk
from crawlkit.urls import patterns
from crawlkit.urls.outcomes import Reason

_IS_CUT = "series IN (SELECT value FROM json_each(?))"


@dataclass
class Cut:
    """One series that was not crawled to its end. Each field goes from a URL's id to the URL."""

    pages: dict[int, str] = field(default_factory=dict)  # those of its own kind that showed nothing new
    held: dict[int, str] = field(default_factory=dict)  # what it would have gone on with
    leaves: dict[int, str] = field(default_factory=dict)  # its other links that were skipped
    too_long: dict[int, str] = field(default_factory=dict)  # what the limits on a URL's size turned away

    @property
    def skipped(self) -> dict[int, str]:
        return self.held | self.leaves | self.too_long

    @property
    def frontier(self) -> dict[int, str]:
        """What a filter must match to end the series."""
        return (self.held | self.too_long) or self.leaves

    def absorb(self, other: "Cut") -> None:
        self.pages |= other.pages
        self.held |= other.held
        self.leaves |= other.leaves
        self.too_long |= other.too_long


class Cuts:
    """The series that were cut. One whose every link was requested after all is not among them."""

    def __init__(self, topology: Topology, walk: Walk) -> None:
        self._topology = topology
        self._walk = walk
        self.lone_urls: dict[int, str] = {}  # those that met a limit, and that no series explains
        database = topology.database
        cuts = {name: Cut() for name in database.get("cut_series", {})}
        cut_of_page: dict[int, Cut] = {}
        query = f"SELECT id, url, series FROM empty_page CROSS JOIN url ON id = url_id WHERE {_IS_CUT}"
        for url_id, url, series in database.execute(query, (dumps(list(cuts)),)):
            cuts[series].pages[url_id] = url
            cut_of_page[url_id] = cuts[series]
        query = """SELECT id, url, min(series), is_same_kind FROM url LEFT JOIN held_link ON url_id = id
                   WHERE skipped = ? GROUP BY id"""
        for url_id, url, series, is_same_kind in database.execute(query, (Reason.TRAP,)):
            if series in cuts and is_same_kind:
                cuts[series].held[url_id] = url
            elif series in cuts:
                cuts[series].leaves[url_id] = url
            elif series is None and walk.parent[url_id] in cut_of_page:
                cut_of_page[walk.parent[url_id]].too_long[url_id] = url
            elif series is None:
                self.lone_urls[url_id] = url
        self._cuts = [cut for cut in cuts.values() if cut.skipped]
        if not database.get("has_items"):  # the first page may have given one
            for cut in self._cuts:
                self._add_first_dates(cut)

    def __iter__(self) -> Iterator[Cut]:
        return iter(self._cuts)

    def pages_to_leave_out(self) -> Iterator[int]:
        """Yield what the sitemap leaves out: the pages of each series, and the empty pages that only they lead to."""
        if not self._cuts:
            return
        in_series = {url_id for cut in self._cuts for url_id in cut.pages}
        is_empty = zeros(self._topology.url_count + 1, "B")
        for (url_id,) in self._topology.database.execute("SELECT url_id FROM empty_page"):
            is_empty[url_id] = 1
        reached = self._reached_without(in_series, is_empty)
        yield from in_series
        yield from (url_id for url_id in compress(count(), is_empty) if not reached[url_id])

    def _reached_without(self, in_series: set[int], is_empty: "array[int]") -> "array[int]":
        """Mark the URLs that links lead to from a page that shows something, through no page of a series."""
        topology = self._topology
        pages = topology.database.execute("SELECT url_id FROM answer WHERE is_html")
        shown = (url_id for (url_id,) in pages if not is_empty[url_id])
        level = array("i", chain(topology.starts, compress(count(), self._walk.listed), shown))
        reached = zeros(topology.url_count + 1, "B")
        for url_id in level:
            reached[url_id] = 1

        def newly_reached(sources: "array[int]") -> Iterator[int]:
            for source in sources:
                if source in in_series:
                    continue
                for link_id in topology.link_ids_on(source):
                    target = topology.link_target[link_id]
                    if not reached[target]:
                        reached[target] = 1
                        yield target

        while level:
            level = array("i", newly_reached(level))
        return reached

    def _add_first_dates(self, cut: Cut) -> None:
        """Add the first page of an empty calendar, which is new only because it came first."""
        database = self._topology.database
        query = "SELECT signature FROM answer WHERE url_id = ?"

        def appearance(url_id: int, url: str) -> tuple[str, int] | None:
            signature = database.value(query, url_id) if patterns.is_dated(url) else None
            return (patterns.pattern_of(url), Signature.decode(signature).text) if signature else None

        empty = {appearance(url_id, url) for url_id, url in cut.pages.items()} - {None}
        if not empty:
            return
        for url_id in {self._walk.parent[url_id] for url_id in cut.pages} - cut.pages.keys() - {0}:
            url = self._topology.url(url_id)
            if appearance(url_id, url) in empty:
                cut.pages[url_id] = url


def is_needless(database: Database, url: str) -> bool:
    """Tell whether the sitemap lacks a URL because it is in a trap, or is a copy of a sound page."""
    query = """SELECT skipped = ? OR (indexable AND signature NOTNULL)
               FROM url JOIN reach ON reach.url_id = id LEFT JOIN answer ON answer.url_id = id WHERE url = ?"""
    return bool(database.value(query, Reason.TRAP, url))
