"""report.html: a fixed page from assets/, and the crawl as blocks of JSON that its script shows as text."""

from base64 import b64encode
from hashlib import sha256
from html import escape
from importlib.resources import files
from string import Template
from typing import Any, BinaryIO

import orjson

from crawlkit.exporters.escaping import json_without_commands
from crawlkit.exporters.html import facts, findings
from crawlkit.exporters.html.rows import UrlTable
from crawlkit.exporters.source import StoredCrawl
from crawlkit.text import printable

_STYLES = (
    *("base.css", "parts.css", "overview.css", "tasks.css", "findings.css"),
    *("urls.css", "detail.css", "structure.css", "changes.css", "print.css"),
)
# They become one module, in this order, and so share their top-level names.
_SCRIPTS = (
    *("dom.js", "model.js", "parts.js", "handover.js", "charts.js", "tasks.js", "overview.js", "finding.js"),
    *("findings.js", "fixed.js", "changes.js", "grid.js", "urls.js", "detail.js", "sunburst.js", "structure.js"),
    "main.js",
)


def write(source: StoredCrawl, file: BinaryIO) -> None:
    table = UrlTable(source)
    before, after = _page(title=source.base_url)
    file.write(before)
    file.write(_block("facts", facts.gather(source, table)))
    for columns in table.row_batches():
        file.write(_block("rows", columns))
    tasks = findings.TaskBlocks(source, table)
    for task in tasks:
        file.write(_block("task", task))
    file.write(_block("pageLists", tasks.page_lists()))
    file.write(_block("fixed", findings.fixed(source)))
    file.write(_block("fixedPlaces", findings.fixed_places(source)))
    if source.database.get("has_changes"):
        from crawlkit.exporters.content import changes_for_the_report

        file.write(_block("changes", changes_for_the_report(source)))
    for batch in table.link_batches():
        file.write(_block("links", batch))
    file.write(after)


def _block(name: str, value: Any) -> bytes:
    # Without a "<", nothing in the data can end the element or open a comment.
    json = json_without_commands(orjson.dumps(value)).replace(b"<", b"\\u003c")
    return b'<script type="application/json" data-block="%s">%s</script>\n' % (name.encode(), json)


def _page(title: str) -> tuple[bytes, bytes]:
    """Join the markup, the styles and the scripts. Return what comes before the data, and what comes after it."""
    style = "\n".join(map(_read, _STYLES))
    script = "\n".join(map(_read, _SCRIPTS))
    values = {
        "title": escape(printable(title)),
        "style": style,
        "style_hash": _hash(style),
        "script": script,
        "script_hash": _hash(script),
    }
    before, after = (Template(part).substitute(values) for part in _read("page.html").split("<!-- data -->\n"))
    return before.encode(), after.encode()


def _read(name: str) -> str:
    return (files(__name__) / "assets" / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    """Name an inline script or style, as a Content-Security-Policy does to allow it."""
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
