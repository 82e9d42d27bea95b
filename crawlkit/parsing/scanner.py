"""Old import path."""  # UNTIL-PATCHED

from dataclasses import dataclass
from typing import Any

from crawlkit.parsing.headers import Headers
from crawlkit.parsing.media import type_of as type_of
from crawlkit.parsing.page_reader import Reader
from crawlkit.parsing.scan import Received
from crawlkit.parsing.scan import Scan as Scan
from crawlkit.parsing.tags import TagSet


@dataclass
class Scanner:
    tags: TagSet
    facts: frozenset[str] = frozenset()
    actions: bool = False
    signs: bool = False
    reader: Any = None

    def scan(self, url: str, headers: Headers, body: bytes) -> Scan:
        return Reader(self.tags).scan(Received(url, 200, headers, body))

    def links_in(self, html: str) -> Any:
        return Reader(self.tags).links_in(html)

    def header_digest(self, headers: Headers) -> Any:
        return self.reader.header_digest(headers)
