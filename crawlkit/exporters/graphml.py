"""graph.graphml, for Gephi, yEd, Cytoscape or NetworkX."""

from typing import BinaryIO

from crawlkit.exporters.escaping import xml_text
from crawlkit.exporters.nodes import Node, edges, nodes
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
    file.writelines(map(_node, nodes(source)))
    for start, end, redirect in edges(source):
        rest = b'><data key="redirect">true</data></edge>' if redirect else b"/>"
        file.write(b'<edge source="n%d" target="n%d"%s\n' % (start, end, rest))
    file.write(b"</graph>\n</graphml>\n")


def _node(node: Node) -> bytes:
    resource = node.resource
    values = (
        *(resource.url, node.label, node.title, resource.status, resource.depth, resource.content_type),
        "true" if resource.internal else "false",
    )
    data = (
        f'<data key="{name}">{xml_text(printable(str(value)))}</data>'
        for name, value in zip(_NODE_KEYS, values, strict=True)
        if value is not None
    )
    return f'<node id="n{node.number}">{"".join(data)}</node>\n'.encode()
