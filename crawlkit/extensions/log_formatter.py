"""Scrapy builds a debug record for every response and item, even when no handler wants it."""

from typing import Any

from scrapy.logformatter import LogFormatter


class QuietFormatter(LogFormatter):
    def crawled(self, *_: Any, **__: Any) -> Any:
        return None

    scraped = crawled
