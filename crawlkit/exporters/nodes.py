"""The nodes and edges of graph.json, as the graph formats need them."""

from collections.abc import Iterator
from typing import NamedTuple

from crawlkit import urls
from crawlkit.exporters.source import StoredCrawl
from crawlkit.store.listings import Listings
from crawlkit.store.results import Resource


class Node(NamedTuple):
    number: int
    resource: Resource
    label: str  # the path, for a URL on the site's own origin
    title: str | None


def nodes(source: StoredCrawl) -> Iterator[Node]:
    home = urls.origin(source.home_url)
    rows = zip(source.results.resources(), Listings(source.database).titles(), strict=True)
    for number, (resource, title) in enumerate(rows):
        label = resource.url.removeprefix(home) if urls.origin(resource.url) == home else resource.url
        yield Node(number, resource, label, title)


def edges(source: StoredCrawl) -> Iterator[tuple[int, int, bool]]:
    """From, to, and whether it is a redirect."""
    graph = source.adjacency
    redirects = source.results.topology.redirects
    for number, (url_id, _) in enumerate(source.results.requested()):
        is_redirect = url_id in redirects
        for target in graph.refers_to(number):
            yield number, target, is_redirect
