"""The links of a crawl as arrays of ids, so that a site of millions of URLs can be walked in memory."""

from array import array
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import chain, compress, count
from typing import NamedTuple

import orjson

from crawlkit.store.database import Database
from crawlkit.store.queued_url import Role
from crawlkit.store.scratch import ScratchTable
from crawlkit.urls.link import REFRESH
from crawlkit.urls.scope import Scope, ScopeOptions, scope_of

_CACHED_TEXTS = 20_000
_MOST_HOPS = 50  # unless `max_redirects` allows more. Links to each hop of a long chain would take quadratic time


def zeros(count: int, typecode: str = "i") -> "array[int]":
    """Make an array of `count` zeros."""
    return array(typecode, [0]) * count


class LinkList(NamedTuple):
    """The links of one page, or a part of the entries of one sitemap."""

    source_id: int  # a url, or minus the id of a side file
    source: str
    link_ids: list[int]
    lines: str  # JSON, which most readers never need


class IdMap(Mapping[int, int]):
    """A mapping from some of a crawl's URL ids to an id each, in the order of the keys.

    It takes 4 bytes for each URL of the crawl, where a dict would take 100 for each key.
    """

    def __init__(self, url_count: int, pairs: Iterable[tuple[int, int]]) -> None:
        self._values = zeros(0)  # an empty map, as most crawls have of refreshes, takes no memory
        for key, value in pairs:
            if not self._values:
                self._values = zeros(url_count + 1)
            self._values[key] = value
        self._count = len(self._values) - self._values.count(0)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[int]:
        return compress(count(), self._values)

    def __contains__(self, key: object) -> bool:
        return isinstance(key, int) and self.value(key) != 0

    def __getitem__(self, key: int) -> int:
        if value := self.value(key):
            return value
        raise KeyError(key)

    def value(self, key: int) -> int:
        """Return the key's value, or 0 if it has none."""
        return self._values[key] if self._count else 0


class Topology:
    """Which URL each link leads to, and which links each page has.

    Arrays are indexed by id. Id 0 stands for no URL, and for no link.
    """

    def __init__(self, database: Database) -> None:
        self.database = database
        self.url_count: int = database.value("SELECT coalesce(max(id), 0) FROM url")
        self.link_target = array("i", chain([0], self._column("SELECT target_id FROM link ORDER BY id")))
        self.link_flags = array("i", chain([0], self._column("SELECT flags FROM link ORDER BY id")))
        self.starts = list(self._column("SELECT url_id FROM start"))
        redirects = database.execute("SELECT url_id, redirect_id FROM answer WHERE redirect_id IS NOT NULL")
        self.redirects = IdMap(self.url_count, redirects)
        self._most_hops = max(_MOST_HOPS, database.get("options", {}).get("max_redirects", 0) + 1)

    @cached_property
    def by_url(self) -> "array[int]":
        """Every id, in the order of the URLs."""
        return array("i", self._column("SELECT id FROM url ORDER BY url"))

    @cached_property
    def rank(self) -> "array[int]":
        """For each id, its place in `by_url`, from 1. Unlike the id, it is the same in every crawl of a site."""
        rank = zeros(self.url_count + 1)
        for place, url_id in enumerate(self.by_url, 1):
            rank[url_id] = place
        return rank

    @cached_property
    def refresh_links(self) -> IdMap:
        """For each page that refreshes at once, the link that it follows."""
        pages = self._column("SELECT url_id FROM answer WHERE refreshes AND status = 200")
        links = (
            (page, link_id)
            for page in pages
            for link_id in self.link_ids_on(page)
            if self.link_flags[link_id] & REFRESH and self.link_target[link_id] not in (0, page)
        )
        return IdMap(self.url_count, links)

    @cached_property
    def forwards(self) -> IdMap:
        """Where a browser goes from each URL that it does not stay on: `redirects`, and instant refreshes."""
        refreshes = ((page, self.link_target[link_id]) for page, link_id in self.refresh_links.items())
        return IdMap(self.url_count, chain(self.redirects.items(), refreshes))

    def scope(self, options: ScopeOptions) -> Scope:
        """Return the crawl's scope, as it was when the crawl ended."""
        moved = self.database.get("moved")
        domains = self.database.get("domains", ())
        return scope_of(options, map(self.url, self.starts), moved, domains)

    def url(self, url_id: int) -> str:
        url: str = self.database.value("SELECT url FROM url WHERE id = ?", url_id)
        return url

    def id_of(self, url: str) -> int:
        """Return the URL's id, or 0 if the crawl did not meet it."""
        return self.database.value("SELECT id FROM url WHERE url = ?", url) or 0

    def chain(self, url_id: int) -> tuple[list[int], bool]:
        """Return the URL and those it redirects to, and whether they loop.

        A loop ends with the URL met twice. A chain that is far too long to work is cut, and ends with a redirect.
        """
        return _follow(url_id, self.redirects, self._most_hops)

    def route(self, url_id: int) -> tuple[list[int], bool]:
        """Like `chain`, but through instant refreshes too."""
        return _follow(url_id, self.forwards, self._most_hops)

    def link_ids_on(self, url_id: int) -> list[int]:
        """Return the links of one page, in their order."""
        row = self.database.execute("SELECT link_ids FROM link_list WHERE url_id = ?", (url_id,)).fetchone()
        link_ids: list[int] = orjson.loads(row[0]) if row else []
        return link_ids

    def pages(self) -> Iterator[LinkList]:
        """Yield the links of every resource, in the order of the URLs."""
        query = "SELECT id, url, link_ids, lines FROM url CROSS JOIN link_list ON url_id = id ORDER BY url"
        for url_id, url, link_ids, lines in self.database.execute(query):
            yield LinkList(url_id, url, orjson.loads(link_ids), lines)

    def sitemaps(self, with_folder: bool = False) -> Iterator[LinkList]:
        """Yield the entries of the sitemaps that were read, in the order of their URLs. One may take several lists."""
        query = """SELECT id, url, link_ids, lines FROM side_file CROSS JOIN entry_list ON side_id = id
                   WHERE ? OR role != ? ORDER BY url, entry_list.rowid"""
        for side_id, url, link_ids, lines in self.database.execute(query, (with_folder, Role.FOLDER)):
            yield LinkList(-side_id, url, orjson.loads(link_ids), lines)

    def _column(self, query: str) -> Iterator[int]:
        return chain.from_iterable(self.database.execute(query))


class LinkTexts:
    """A text for each of some links, to be looked up page by page."""

    def __init__(self, topology: Topology, rows: Iterable[tuple[int, str]]) -> None:
        """Each row is a link id and its text."""
        self._has_text = zeros(len(topology.link_target), "B")
        self._texts = ScratchTable(self._marking(rows))
        self._text_of = lru_cache(_CACHED_TEXTS)(self._texts.get)

    def __len__(self) -> int:
        return len(self._texts)

    def of(self, link_id: int) -> str | None:
        return self._text_of(link_id) if self._has_text[link_id] else None

    def on(self, lists: Iterable[LinkList]) -> list[str]:
        """Return the distinct texts of the links in these lists, sorted."""
        link_ids = (link_id for each in lists for link_id in each.link_ids if self._has_text[link_id])
        return sorted(set(map(self._text_of, link_ids)))

    def _marking(self, rows: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        for link_id, text in rows:
            self._has_text[link_id] = 1
            yield link_id, text


def _follow(url_id: int, hops: IdMap, most_hops: int) -> tuple[list[int], bool]:
    ids = [url_id]
    seen = {url_id}
    while len(ids) <= most_hops and (url_id := hops.value(url_id)):
        ids.append(url_id)
        if url_id in seen:
            return ids, True
        seen.add(url_id)
    return ids, False
