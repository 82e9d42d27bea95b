"""graph.graphml, for Gephi, yEd, Cytoscape or NetworkX."""

from typing import BinaryIO

from crawlkit.exporters.adjacency import Resource
from crawlkit.exporters.escaping import xml_text
from crawlkit.exporters.source import StoredCrawl
from crawlkit.text import printable

_NODE_KEYS = {
    "url": "string",
    "label": "string",
    "title": "string",
    "status_code": "int",
    "depth": "int",
    "content_type": "string",
    "internal": "boolean",
}


def write(source: StoredCrawl, file: BinaryIO) -> None:
    file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n')
    file.write(b'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    for name, kind in _NODE_KEYS.items():
        file.write(f'<key id="{name}" for="node" attr.name="{name}" attr.type="{kind}"/>\n'.encode())
    file.write(b'<key id="redirect" for="edge" attr.name="redirect" attr.type="boolean">')
    file.write(b'<default>false</default></key>\n<graph id="site" edgedefault="directed">\n')
    home = source.home_url
    for number, resource in enumerate(source.adjacency.resources()):
        file.write(_node(number, resource, resource.label(home)))
    for start, end, redirect in source.adjacency.edges():
        rest = b'><data key="redirect">true</data></edge>' if redirect else b"/>"
        file.write(b'<edge source="n%d" target="n%d"%s\n' % (start, end, rest))
    file.write(b"</graph>\n</graphml>\n")


def _node(number: int, resource: Resource, label: str) -> bytes:
    internal = "true" if resource.internal else "false"
    values = (resource.url, label, resource.title, resource.status, resource.depth, resource.content_type, internal)
    data = (
        f'<data key="{name}">{xml_text(printable(str(value)))}</data>'
        for name, value in zip(_NODE_KEYS, values, strict=True)
        if value is not None
    )
    return f'<node id="n{number}">{"".join(data)}</node>\n'.encode()
