"""findings.jsonl and pages.jsonl."""

from typing import BinaryIO

import orjson

from crawlkit.exporters.escaping import json_without_commands
from crawlkit.exporters.source import StoredCrawl
from crawlkit.store.results import PAGE_FACTS

_PAGE_COLUMNS = ("url", "title", "description", "h1", "canonical", "indexable", *PAGE_FACTS)


def write_findings(source: StoredCrawl, file: BinaryIO) -> None:
    for finding in source.results.findings():
        file.write(json_line(finding))


def write_pages(source: StoredCrawl, file: BinaryIO) -> None:
    """Write a line for each HTML page, with any fields of the user's own."""
    query = f"""SELECT {", ".join(_PAGE_COLUMNS)}, fields
                FROM url CROSS JOIN answer a ON a.url_id = id CROSS JOIN reach r ON r.url_id = id
                LEFT JOIN page_fact f ON f.url_id = id WHERE is_html ORDER BY url"""
    for *values, fields in source.database.execute(query):
        page = dict(zip(_PAGE_COLUMNS, values, strict=True))
        page["indexable"] = bool(page["indexable"])
        if fields:
            page |= orjson.loads(fields)
        file.write(json_line(page))


def json_line(value: object) -> bytes:
    """Make one line of JSON, escaping the characters that some readers take for the end of a line."""
    json = orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE)
    if not json.isascii():
        for character in "\x85\u2028\u2029":
            json = json.replace(character.encode(), b"\\u%04x" % ord(character))
    return json_without_commands(json)
