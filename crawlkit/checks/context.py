"""What every check works from."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, groupby, islice, repeat
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import orjson

from crawlkit import urls
from crawlkit.checks.views import AUDITED
from crawlkit.inputs.host import FileHost
from crawlkit.inputs.kinds import Input, input_of
from crawlkit.sitemap.googlebot import forbidden_ids
from crawlkit.store.database import dumps
from crawlkit.store.link_graph import LinkGraph
from crawlkit.store.reader import CrawlReader, StoredResponse
from crawlkit.store.scratch import ScratchTable
from crawlkit.store.topology import IdMap, Topology, zeros
from crawlkit.store.walk import Walk
from crawlkit.text import counted
from crawlkit.urls.link import NO_TARGET, REDIRECT
from crawlkit.urls.routes import SCRIPT_REDIRECT
from crawlkit.urls.rules import AcceptRules
from crawlkit.urls.scope import Scope

if TYPE_CHECKING:
    from crawlkit.history.earlier import EarlierCrawl
    from crawlkit.options import Options
    from crawlkit.traps.cuts import Cuts

Row = tuple[Any, ...]


class CheckContext:
    """A crawl that has ended, as a check sees it.

    The attributes declared here and the plain methods are public, and docs/findings.md lists them by the first lines
    of their docstrings. The other attributes are the parts that these are made of.
    """

    home: str
    """Where the first start URL leads."""
    starts: list[int]
    """The ids of the start URLs."""
    limits: dict[str, Any]
    """The limit of each kind."""
    options: "Options"
    """The crawl's options."""
    input: Input
    """`is_live` is false for files on disk, and `is_built` is false for a repository."""
    scope: Scope
    """`url in context.scope` tells whether a URL is part of the site."""
    complete: bool
    """False if the crawl was cut short."""
    soft_404s: dict[int, str]
    """The URL of each soft 404, by its id."""
    notices: list[str]
    """Append a sentence to tell the user something that is no finding."""
    unchecked: set[str]
    """Add the kind if it turns out that it cannot be checked, so that no report shows it as passed."""

    def __init__(self, topology: Topology, options: "Options", complete: bool) -> None:
        self.database = topology.database
        self.topology = topology
        self.reader = CrawlReader(self.database)
        self.walk = Walk(topology)
        self._accept_rules = AcceptRules(options.accept)
        self.earlier: EarlierCrawl | None = None  # the baseline
        self.indexable = zeros(topology.url_count + 1, "B")  # this and `soft_404s` are filled before any check runs

        base_url = self.database.get("base_url", "")
        self.home = self.database.get("moved", {}).get(base_url, base_url)
        self.starts = topology.starts
        self.limits = {}
        self.options = options
        self.input = input_of(options)
        self.scope = topology.scope(options)
        self.complete = complete
        self.soft_404s = {}
        self.notices = []
        self.unchecked = set()

    # Queries

    def query(self, sql: str, *parameters: Any) -> Iterator[Row]:
        """The rows of a query on crawl.db."""
        return self.database.execute(sql, parameters)

    def url(self, url_id: int) -> str:
        """The URL with this id."""
        return self.topology.url(url_id)

    def id_of(self, url: str) -> int:
        """The id of a URL, or 0 if the crawl never met it."""
        return self.topology.id_of(url)

    def response(self, url_id: int) -> StoredResponse:
        """What a URL gave: its `id`, `url`, `status`, `content_type`, `internal`, `error` and `describe()`."""
        return self.reader.response(url_id)

    def anchors(self, url_id: int) -> set[str]:
        """The ids and names in a page."""
        return self.reader.anchors(url_id)

    def is_indexable(self, url_id: int) -> bool:
        """Whether search engines may list the URL."""
        return bool(self.indexable[url_id])

    def is_forbidden(self, url_id: int) -> bool:
        """Whether a rule in robots.txt forbids the URL to Googlebot."""
        return url_id in self.forbidden

    def is_accepted(self, url: str, status: int | None) -> bool:
        """Whether an `accept` rule covers this status from this URL."""
        return self._accept_rules.accepts(url, status)

    def failures(self) -> Iterator[tuple[StoredResponse, list[int]]]:
        """Each unsuccessful response with its `ways_to`, less what `accept` covers."""
        for response in self.reader.unsuccessful():
            ways = self.ways_to(response.id)
            rest = [way for way in ways if not self._is_accepted_at_a_hop(way, response.status)]
            if rest == ways or any(map(self.walk.begins_a_chain, rest)):
                yield response, rest

    # Links and redirects

    def links_to(self, url_ids: Iterable[int]) -> Iterator[tuple[int, int, str, int]]:
        """The id, target's id, tag and flags of each link to these URLs.

        Each call reads all links, so give it every URL at once.
        """
        query = """SELECT id, target_id, tag, flags FROM link
                   WHERE target_id IN (SELECT value FROM json_each(?)) AND NOT flags & ?"""
        return self.query(query, dumps(list(url_ids)), NO_TARGET | REDIRECT)

    def ways_to(self, url_id: int) -> list[int]:
        """The ids of a URL and of those that redirect to it.

        A page that links to any of them is the page to edit.
        """
        return [url_id, *self._redirected_from.all(url_id)] if self.chain_ends else [url_id]

    def route(self, url_id: int, refreshes: bool = True) -> list[int]:
        """The ids of a URL and of the hops that its redirects and instant refreshes lead through."""
        ids, _ = self.topology.route(url_id) if refreshes else self.topology.chain(url_id)
        return ids

    def chains(self) -> Iterator[tuple[StoredResponse, list[int], bool]]:
        """For each redirect that a link leads to: its response, its `route`, and whether that loops."""
        for url_id in filter(self.walk.begins_a_chain, self.topology.forwards):
            yield self.response(url_id), *self.topology.route(url_id)

    def is_left_by_script(self, url_id: int) -> bool:
        """Whether a page's scripts send every visitor to another."""
        link_id = self.topology.refresh_links.value(url_id)
        return bool(self.database.value("SELECT tag = ? FROM link WHERE id = ?", SCRIPT_REDIRECT, link_id))

    # Pages

    def pages(self, condition: str = "TRUE", columns: str = "") -> Iterator[Row]:
        """The id, URL and any further stored columns of the HTML pages that meet an SQL condition."""
        return self.reader.pages(condition, columns)

    def distinct_pages(self, condition: str = "TRUE", columns: str = "", order: str = "url") -> Iterator[Row]:
        """As `pages`, of those that a search engine would list: indexable, and no sort, history, export or trap."""
        return self.reader.pages(f"{AUDITED} AND ({condition})", columns, order=order)

    def pages_without(self, name: str) -> Iterator[str]:
        """The URLs of the `distinct_pages` that lack an `h1`, `lang` or `viewport`."""
        return (url for _, url in self.reader.pages(f"{AUDITED} AND instr(absent, ?)", "", f'"{name}"'))

    def sharing(self, column: str) -> Iterator[tuple[str, str, str]]:
        """Each of `distinct_pages` that shares a column's value with others: its URL, the value, and who they are."""
        columns = f"{column}, count(*) OVER (PARTITION BY {column})"
        shared = f"{column} IN (SELECT {column} FROM answer GROUP BY 1 HAVING count(*) > 1)"
        rows = self.distinct_pages(shared, columns, order=f"{column}, url")
        for (value, size), group in groupby(rows, itemgetter(2, 3)):
            if size == 1:
                continue
            page_urls = map(itemgetter(1), group)
            first, second = islice(page_urls, 2)
            more = f" and {counted(size - 2, 'other page')}" if size > 2 else ""
            yield first, value, second + more
            for url in chain([second], page_urls):
                yield url, value, first + more

    def textless_links(self, column: str, tag: str, condition: str) -> Iterator[tuple[int, str, list[str], list[int]]]:
        """For a column that lists links without text: each page's id and URL, the links as written, and their ids."""
        query = """SELECT DISTINCT link.id, written FROM link_list, json_each(link_ids)
                   CROSS JOIN link ON link.id = value WHERE url_id = ? AND tag = ? AND text = ''"""
        for url_id, url, stored in self.pages(f"{column} NOTNULL AND {condition}", column):
            listed = dict.fromkeys(orjson.loads(stored))
            link_ids = [link_id for link_id, written in self.query(query, url_id, tag) if written in listed]
            yield url_id, url, list(listed), link_ids

    def first_of_each_host(self, condition: str, columns: str) -> Iterator[Row]:
        """The URL and stored columns of each host's response in scope that is nearest to the start."""
        query = f"""SELECT url, {columns} FROM answer JOIN reach USING (url_id) JOIN url ON id = url_id
                    WHERE internal AND {condition} ORDER BY url != ?, depth ISNULL, depth, length(url), url"""
        seen = set()
        for row in self.query(query, self.home):
            site = urls.site(row[0])
            if site not in seen:
                seen.add(site)
                yield row

    # The parts that few crawls need

    @cached_property
    def host(self) -> FileHost | None:
        """What answered from files in a server's place, if those are still there."""
        return self.input.host_if_there(self.database.get("base_url", ""))

    @cached_property
    def link_graph(self) -> LinkGraph:
        """The links that search engines follow, between `pages`."""
        return LinkGraph(self.topology, (url_id for url_id, _ in self.pages()), with_nofollow=False)

    @cached_property
    def cuts(self) -> "Cuts":
        """The endless series that were not crawled to their end."""
        from crawlkit.traps.cuts import Cuts  # it loads the HTML parser, which listing the kinds does not need

        return Cuts(self.topology, self.walk)

    @cached_property
    def forbidden(self) -> IdMap:
        """The ids of what a rule in robots.txt forbids to Googlebot."""
        return IdMap(self.topology.url_count, zip(forbidden_ids(self.database), repeat(1)))

    @cached_property
    def chain_ends(self) -> IdMap:
        """Each URL that redirects or refreshes -> where that ends, unless it loops."""
        routes = map(self.topology.route, self.topology.forwards)
        return IdMap(self.topology.url_count, ((ids[0], ids[-1]) for ids, loops in routes if not loops))

    @cached_property
    def _redirected_from(self) -> ScratchTable:
        return ScratchTable((end, start) for start, end in self.chain_ends.items())

    def _is_accepted_at_a_hop(self, url_id: int, status: int | None) -> bool:
        if not self._accept_rules:
            return False
        return any(self.is_accepted(self.url(hop), status) for hop in self.route(url_id))
