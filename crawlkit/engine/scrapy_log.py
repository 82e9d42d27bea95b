"""Masking secrets in the log of Scrapy, which names URLs and goes where crawlkit prints."""

import logging

from scrapy.utils.log import get_scrapy_root_handler

from crawlkit.text import without_commands
from crawlkit.text.masking import masked


class _MaskingFormatter(logging.Formatter):
    """Masks what another formatter gives, tracebacks included."""

    def __init__(self, formatter: logging.Formatter) -> None:
        super().__init__()
        self._formatter = formatter

    def format(self, record: logging.LogRecord) -> str:
        return without_commands(masked(self._formatter.format(record)))


def mask_scrapy_log() -> None:
    """Change the handler that Scrapy has installed. A program's own handlers are left alone."""
    handler = get_scrapy_root_handler()
    if handler and not isinstance(handler.formatter, _MaskingFormatter):
        handler.setFormatter(_MaskingFormatter(handler.formatter or logging.Formatter()))
