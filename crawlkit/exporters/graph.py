"""graph.json: every resource, with the resources it refers to and is referred to by."""

from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

import orjson

from crawlkit.exporters.adjacency import Adjacency
from crawlkit.exporters.source import StoredCrawl
from crawlkit.store.results import Resource

_END_OF_INBOUND = b'],"refers_to":['


def resources(source: StoredCrawl) -> Iterator[dict[str, Any]]:
    graph = source.adjacency
    for number, resource in enumerate(source.results.resources()):
        yield _row(
            resource, graph, [each for part in graph.referred_by(number) for each in part], graph.refers_to(number)
        )


def counts(source: StoredCrawl) -> dict[str, int]:
    return {"resource_count": source.adjacency.resource_count, "link_count": source.adjacency.link_count}


def write(source: StoredCrawl, file: BinaryIO) -> None:
    file.write(orjson.dumps(counts(source))[:-1] + b',"resources":[')
    graph = source.adjacency
    for number, resource in enumerate(source.results.resources()):
        row = orjson.dumps(_row(resource, graph, (), graph.refers_to(number)))
        before, end, after = row.partition(_END_OF_INBOUND)
        file.write((b",\n" if number else b"\n") + before)
        # In parts, since every page of a site may link to its home page.
        for index, part in enumerate(graph.referred_by(number)):
            file.write((b"," if index else b"") + orjson.dumps(list(map(graph.url, part)))[1:-1])
        file.write(end + after)
    file.write(b"\n]}\n")


def _row(resource: Resource, graph: Adjacency, inbound: Sequence[int], outbound: Sequence[int]) -> dict[str, Any]:
    row = {
        "url": resource.url,
        "refered_by": list(map(graph.url, inbound)),
        "refers_to": list(map(graph.url, outbound)),
        "status_code": resource.status,
        "depth": resource.depth,
        "content_type": resource.content_type,
    }
    if resource.redirects_to:
        row["redirects_to"] = resource.redirects_to
    return row
