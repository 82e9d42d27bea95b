"""What every check works from."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, compress, count, groupby, islice, repeat
from operator import itemgetter
from typing import Any, Protocol

import orjson

from crawlkit import urls
from crawlkit.history.earlier import EarlierCrawl
from crawlkit.inputs.host import Host
from crawlkit.inputs.hosts import stored_host
from crawlkit.store.arrays import Array, Lists, array_of, zeros
from crawlkit.store.link_graph import LinkGraph
from crawlkit.store.link_texts import LinkTexts
from crawlkit.store.reader import Answer, CrawlReader
from crawlkit.store.topology import IdMap, Topology
from crawlkit.store.walk import Walk
from crawlkit.text import counted
from crawlkit.traps.cuts import Cuts
from crawlkit.urls.accept import AcceptRules
from crawlkit.urls.outcomes import Reason
from crawlkit.urls.scope import ScopeOptions


class CheckOptions(ScopeOptions, Protocol):
    url: tuple[str, ...]
    files: tuple[str, ...]
    accept: tuple[str, ...]
    max_redirects: int
    follow: bool
    render: bool


class CheckContext:
    """A crawl that has ended. Only `query`, `home` and `limits` are public."""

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
        self.indexable = zeros(topology.url_count + 1, "B")
        self.notices: list[str] = []
        self.limits: dict[str, Any] = {}  # by kind
        self.earlier: EarlierCrawl | None = None  # the baseline
        base_url = self.database.get("base_url", "")
        self.home: str = self.database.get("moved", {}).get(base_url, base_url)  # where the first start URL leads

    def query(self, sql: str, *parameters: Any) -> Iterator[tuple[Any, ...]]:
        """The rows of a query on crawl.db."""
        return self.database.execute(sql, parameters)

    @cached_property
    def host(self) -> Host | None:
        """With `folder`, if that is still there."""
        return stored_host(self.options, self.database.get("base_url", ""))

    @cached_property
    def link_graph(self) -> LinkGraph:
        """The links that search engines follow, between the pages of `reader.pages`."""
        return LinkGraph(self.topology, (url_id for url_id, _ in self.reader.pages()), with_nofollow=False)

    @cached_property
    def cuts(self) -> Cuts:
        return Cuts(self.topology, self.walk)

    @cached_property
    def forbidden(self) -> IdMap:
        """The ids of what a rule in robots.txt forbids, rather than a failure to serve that file."""
        failed = set(self.database.get("robots_failed", ()))
        ids = (url_id for url_id, url in self.reader.skipped(Reason.ROBOTS) if urls.origin(url) not in failed)
        return IdMap(self.topology.url_count, zip(ids, repeat(1)))

    @cached_property
    def chain_ends(self) -> IdMap:
        """Each URL that redirects or refreshes -> where that ends, unless it loops."""
        routes = map(self.topology.route, self.topology.forwards)
        return IdMap(self.topology.url_count, ((ids[0], ids[-1]) for ids, loops in routes if not loops))

    @cached_property
    def _redirected_from(self) -> Lists:
        return Lists.grouped(array_of(self.chain_ends.values()), self.chain_ends, self.topology.url_count + 1)

    def ways_to(self, url_id: int) -> list[int]:
        """The URLs that end at this one. A page that links to any of them is the page to edit."""
        return [url_id, *self._redirected_from[url_id]] if self.chain_ends else [url_id]

    def failures(self) -> Iterator[tuple[Answer, list[int]]]:
        """Unsuccessful answers, each with its `ways_to`, less what an `accept` rule covers at any hop."""
        for answer in self.reader.unsuccessful():
            ways = self.ways_to(answer.id)
            rest = [way for way in ways if not self._is_accepted(way, answer.status)]
            if rest == ways or any(map(self.walk.begins_a_chain, rest)):
                yield answer, rest

    def _is_accepted(self, url_id: int, status: int | None) -> bool:
        hops = map(self.topology.url, self.topology.route(url_id)[0] if self.accepted else ())
        return any(self.accepted.accepts(url, status) for url in hops)

    def chains(self) -> Iterator[tuple[Answer, list[int], bool]]:
        """The first answer of each redirect chain, the chain's ids, and whether it loops."""
        for url_id in filter(self.walk.begins_a_chain, self.topology.forwards):
            yield self.reader.answer(url_id), *self.topology.route(url_id)

    def answers_of(self, marked: Array) -> Iterator[Answer]:
        return map(self.reader.answer, compress(count(), marked))

    def distinct_pages(self, condition: str, columns: str = "", order: str = "url") -> Iterator[tuple[Any, ...]]:
        """As `reader.pages`, of indexable pages. An index file is left out if its folder's URL is the same page."""
        copies = [copy for copy, folder in self.reader.index_copies() if self.indexable[folder]]
        condition = f"indexable AND {condition} AND id NOT IN (SELECT value FROM json_each(?))"
        return self.reader.pages(condition, columns, orjson.dumps(copies).decode(), order=order)

    def sharing(self, fact: str) -> Iterator[tuple[str, int, str, str]]:
        """Each indexable page that has this fact in common with others: its value, id and URL, and who they are."""
        columns = f"{fact}, count(*) OVER (PARTITION BY {fact})"
        shared = f"{fact} IN (SELECT {fact} FROM answer GROUP BY 1 HAVING count(*) > 1)"
        rows = self.distinct_pages(shared, columns, order=f"{fact}, url")
        for (value, size), group in groupby(rows, itemgetter(2, 3)):
            first = list(islice(group, 2))
            more = f" and {counted(size - 2, 'other page')}" if size > 2 else ""
            for url_id, url, *_ in chain(first, group) if size > 1 else ():
                yield value, url_id, url, first[url == first[0][1]][1] + more

    def elements(self, fact: str, tag: str, condition: str) -> Iterator[tuple[str, list[str], int, list[int]]]:
        """For a fact that lists links without text, as written: each page's URL, its list, its id and their ids."""
        query = "SELECT id, written FROM link WHERE tag = ? AND text = ''"
        textless = LinkTexts(self.topology, self.database.execute(query, (tag,)))
        for url_id, url, found in self.reader.pages(f"{fact} NOTNULL AND {condition}", fact):
            written = dict.fromkeys(orjson.loads(found))
            on_page = set(self.topology.link_ids_on(url_id))
            yield url, list(written), url_id, [link_id for link_id in on_page if textless.of(link_id) in written]

    def first_of_each_host(self, condition: str, columns: str) -> Iterator[tuple[Any, ...]]:
        """The URL and columns of each host's answer in scope that is nearest to the start."""
        query = f"""SELECT url, {columns} FROM answer JOIN reach USING (url_id) JOIN url ON id = url_id
                    WHERE internal AND {condition} ORDER BY url != ?, depth ISNULL, depth, length(url), url"""
        seen = set()
        for row in self.query(query, self.home):
            if (site := urls.site(row[0])) not in seen:
                seen.add(site)
                yield row


def by_text(rows: Iterable[tuple[int, str]]) -> dict[str, list[int]]:
    """Group link ids by the text that comes with each."""
    link_ids: dict[str, list[int]] = {}
    for link_id, text in rows:
        link_ids.setdefault(text, []).append(link_id)
    return link_ids
