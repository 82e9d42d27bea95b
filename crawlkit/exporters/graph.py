"""graph.json: every resource, with the resources it refers to and is referred to by."""

from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

import orjson

from crawlkit.exporters.adjacency import Adjacency
from crawlkit.exporters.source import StoredCrawl
from crawlkit.store.results import Resource

_URLS_AT_ONCE = 10_000
_INBOUND = b'"refered_by":['


def resources(source: StoredCrawl) -> Iterator[dict[str, Any]]:
    graph = source.adjacency
    for number, resource in enumerate(source.results.resources()):
        yield _row(resource, graph, graph.refered_by(number), graph.refers_to(number))


def counts(source: StoredCrawl) -> dict[str, int]:
    return {"resource_count": len(source.adjacency.urls), "link_count": source.adjacency.link_count}


def write(source: StoredCrawl, file: BinaryIO) -> None:
    file.write(orjson.dumps(counts(source))[:-1] + b',"resources":[')
    graph = source.adjacency
    for number, resource in enumerate(source.results.resources()):
        inbound, outbound = graph.refered_by(number), graph.refers_to(number)
        file.write(b",\n" if number else b"\n")
        if len(inbound) <= _URLS_AT_ONCE:
            file.write(orjson.dumps(_row(resource, graph, inbound, outbound)))
            continue
        # Every page of a site may link to its home page.
        before, _, after = orjson.dumps(_row(resource, graph, (), outbound)).partition(_INBOUND)
        file.write(before + _INBOUND)
        for start in range(0, len(inbound), _URLS_AT_ONCE):
            some = orjson.dumps([graph.urls[other] for other in inbound[start : start + _URLS_AT_ONCE]])
            file.write((b"," if start else b"") + some[1:-1])
        file.write(after)
    file.write(b"\n]}\n")


def _row(resource: Resource, graph: Adjacency, inbound: Sequence[int], outbound: Sequence[int]) -> dict[str, Any]:
    urls = graph.urls
    row = {
        "url": resource.url,
        "refered_by": [urls[other] for other in inbound],
        "refers_to": [urls[other] for other in outbound],
        "status_code": resource.status,
        "depth": resource.depth,
        "content_type": resource.content_type,
    }
    if resource.redirects_to:
        row["redirects_to"] = resource.redirects_to
    return row
