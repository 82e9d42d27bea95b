"""Leaving a page that gives trouble to the crawl's own process, which reports it where the user looks."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar

from crawlkit.hooks import logged, logger

T = TypeVar("T")


class _FailureCount(logging.Handler):
    """Counts what the reader logs."""

    count = 0

    def emit(self, record: logging.LogRecord) -> None:
        self.count += 1


def unless_troubled(url: str, read: Callable[..., T], *arguments: Any) -> T | None:
    """Call a function that reads the page at `url`. Return None if it raises, or logs a failure."""
    failures = _FailureCount(logging.WARNING)
    result = None
    logger.addHandler(failures)
    try:
        with logged("reading the page", url):
            result = read(*arguments)
    finally:
        logger.removeHandler(failures)
    return None if failures.count else result
