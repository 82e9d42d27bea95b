"""graph.json: every resource, with the resources it refers to and is referred to by."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import orjson

from crawlkit.exporters.adjacency import Resource
from crawlkit.exporters.source import StoredCrawl


def counts(source: StoredCrawl) -> dict[str, int]:
    return {"resource_count": source.adjacency.resource_count, "link_count": source.adjacency.link_count}


def resources(source: StoredCrawl) -> Iterator[dict[str, Any]]:
    """Yield the rows that `write` writes."""
    for resource, inbound, outbound in _linked_resources(source):
        refered_by = [url for part in inbound for url in part]
        yield {"url": resource.url, "refered_by": refered_by, **_rest_of_row(resource, outbound)}


def write(source: StoredCrawl, file: BinaryIO) -> None:
    """Write the graph, one resource a line. The JSON is joined from pieces, as no list may have to fit in memory."""
    file.write(orjson.dumps(counts(source)).removesuffix(b"}") + b',"resources":[')
    for number, (resource, inbound, outbound) in enumerate(_linked_resources(source)):
        file.write(b",\n" if number else b"\n")
        file.write(b'{"url":%s,"refered_by":[' % orjson.dumps(resource.url))
        for index, part in enumerate(inbound):
            if index:
                file.write(b",")
            file.write(orjson.dumps(part)[1:-1])
        file.write(b"]," + orjson.dumps(_rest_of_row(resource, outbound)).removeprefix(b"{"))
    file.write(b"\n]}\n")


def _linked_resources(source: StoredCrawl) -> Iterator[tuple[Resource, Iterator[list[str]], list[str]]]:
    """Yield each resource, the URLs that refer to it, in parts, and those that it refers to."""
    graph = source.adjacency
    url_of = graph.url_lookup()
    for resource, sources, targets in zip(graph.resources(), graph.sources(), graph.targets(), strict=True):
        yield resource, (list(map(url_of, part)) for part in sources), list(map(url_of, targets))


def _rest_of_row(resource: Resource, outbound: list[str]) -> dict[str, Any]:
    fields = {
        "refers_to": outbound,
        "status_code": resource.status,
        "depth": resource.depth,
        "content_type": resource.content_type,
    }
    if resource.redirects_to:
        fields["redirects_to"] = resource.redirects_to
    return fields
