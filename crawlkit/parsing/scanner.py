"""Old import path."""  # UNTIL-PATCHED

from dataclasses import dataclass

from crawlkit.parsing.headers import Headers
from crawlkit.parsing.media import type_of as type_of
from crawlkit.parsing.page_reader import Reader
from crawlkit.parsing.scan import Received
from crawlkit.parsing.scan import Scan as Scan
from crawlkit.parsing.tags import TagSet


@dataclass
class Scanner:
    tags: TagSet

    def scan(self, url: str, headers: Headers, body: bytes) -> Scan:
        return Reader(self.tags).scan(Received(url, 200, headers, body))
