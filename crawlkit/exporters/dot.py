"""graph.dot, for Graphviz. Failures are red, redirects amber with a dashed edge, and other sites grey."""

from typing import BinaryIO

from crawlkit.exporters.adjacency import Resource
from crawlkit.exporters.escaping import clipped
from crawlkit.exporters.source import StoredCrawl
from crawlkit.text import printable
from crawlkit.urls.outcomes import NO_ANSWER

_HEAD = b"""digraph site {
graph [rankdir=LR, overlap=false];
node [shape=box, style="rounded,filled", fillcolor=white, fontname=Helvetica];
edge [color=gray50];
"""
_LONGEST_LABEL = 80
_LONGEST_TOOLTIP = 300
_PIECE = 2000  # Graphviz reads at most 16 KB between two quotes, and escaping can lengthen text fivefold
# Graphviz expands `\\N` and the like, and HTML entities, in what it shows.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\ufffe": "\ufffd", "\uffff": "\ufffd"})


def write(source: StoredCrawl, file: BinaryIO) -> None:
    file.write(_HEAD)
    home = source.home_url
    for number, resource in enumerate(source.adjacency.resources()):
        file.write(_node(number, resource, resource.label(home)))
    for start, end, redirect in source.adjacency.edges():
        file.write(b"n%d -> n%d%s;\n" % (start, end, b" [style=dashed]" if redirect else b""))
    file.write(b"}\n")


def _node(number: int, resource: Resource, label: str) -> bytes:
    status = {200: "", NO_ANSWER: " (no answer)"}.get(resource.status, f" ({resource.status})")
    attributes = {"label": clipped(label, _LONGEST_LABEL) + status, "URL": resource.url}
    if resource.title:
        attributes["tooltip"] = clipped(resource.title, _LONGEST_TOOLTIP)
    if resource.status == NO_ANSWER or resource.status >= 400:
        attributes["fillcolor"] = "#f8b4b4"
    elif resource.redirects_to:
        attributes["fillcolor"] = "#fde68a"
    elif not resource.internal:
        attributes["fillcolor"] = "#e5e7eb"
    pairs = ", ".join(f"{name}={_quoted(value)}" for name, value in attributes.items())
    return f"n{number} [{pairs}];\n".encode()


def _quoted(text: str) -> str:
    text = printable(text)
    return " + ".join(f'"{text[at : at + _PIECE].translate(_ESCAPES)}"' for at in range(0, len(text), _PIECE))
