"""graph.json: every resource, with the resources it refers to and is referred to by."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import orjson

from crawlkit.reports.source import Source


def resources(source: Source) -> Iterator[dict[str, Any]]:
    graph = source.adjacency
    urls = graph.urls
    for number, resource in enumerate(source.results.resources()):
        row = {
            "url": resource.url,
            "refered_by": [urls[other] for other in graph.refered_by(number)],
            "refers_to": [urls[other] for other in graph.refers_to(number)],
            "status_code": resource.status,
            "depth": resource.depth,
            "content_type": resource.content_type,
        }
        if resource.redirects_to:
            row["redirects_to"] = resource.redirects_to
        yield row


def counts(source: Source) -> dict[str, int]:
    return {"resource_count": len(source.adjacency.urls), "link_count": source.adjacency.link_count}


def write(source: Source, file: BinaryIO) -> None:
    file.write(orjson.dumps(counts(source))[:-1] + b',"resources":[')
    separator = b"\n"
    for row in resources(source):
        file.write(separator + orjson.dumps(row))
        separator = b",\n"
    file.write(b"\n]}\n")
