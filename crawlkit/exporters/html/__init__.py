"""report.html: a fixed page, and the crawl as blocks of JSON that its script shows as text."""

from typing import Any, BinaryIO

import orjson

from crawlkit.exporters.escaping import json_without_commands
from crawlkit.exporters.html import assets, facts, findings, links
from crawlkit.exporters.html.queries import Overview
from crawlkit.exporters.html.rows import Rows
from crawlkit.exporters.source import StoredCrawl

__all__ = ["write"]


def write(source: StoredCrawl, file: BinaryIO) -> None:
    overview = Overview(source.database)
    totals = overview.totals()
    rows = Rows(overview, totals, source.results.topology)
    before, after = assets.page(title=source.base_url)
    file.write(before)
    file.write(_block("facts", facts.gather(source, overview, totals)))
    for columns in rows.batches():
        file.write(_block("rows", columns))
    for task in findings.TaskBlocks(source, overview, rows):
        file.write(_block("task", task))
    file.write(_block("fixed", findings.fixed(source)))
    for batch in links.batches(source, rows, totals):
        file.write(_block("links", batch))
    file.write(after)


def _block(name: str, value: Any) -> bytes:
    # Without a "<", nothing in the data can end the element or open a comment.
    json = json_without_commands(orjson.dumps(value)).replace(b"<", b"\\u003c")
    return b'<script type="application/json" data-block="%s">%s</script>\n' % (name.encode(), json)
