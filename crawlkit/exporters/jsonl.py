"""findings.jsonl and pages.jsonl."""

from typing import BinaryIO

import orjson

from crawlkit.exporters.escaping import json_without_commands
from crawlkit.exporters.source import StoredCrawl

_LINE = orjson.OPT_APPEND_NEWLINE


def write_findings(source: StoredCrawl, file: BinaryIO) -> None:
    for finding in source.results.findings():
        file.write(_one_line(orjson.dumps(finding, option=_LINE)))


def write_pages(source: StoredCrawl, file: BinaryIO) -> None:
    for page in source.results.pages():
        file.write(_one_line(orjson.dumps(page, option=_LINE)))


def _one_line(json: bytes) -> bytes:
    """Escape the characters that JSON allows in a string but some readers take for the end of a line."""
    if not json.isascii():
        for character in "\x85\u2028\u2029":
            json = json.replace(character.encode(), b"\\u%04x" % ord(character))
    return json_without_commands(json)
