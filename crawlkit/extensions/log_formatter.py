"""Scrapy builds a debug record for every response and item, even when no handler wants it."""

from typing import Any

from scrapy.logformatter import LogFormatter


class QuietFormatter(LogFormatter):
    """Makes no record for a response or an item."""

    def crawled(self, *_: Any, **__: Any) -> Any:
        return None

    scraped = crawled
