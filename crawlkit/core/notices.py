"""Telling the user what they should know about a crawl, once."""

from __future__ import annotations

import logging
from collections.abc import Callable
from typing import TYPE_CHECKING

from crawlkit.text import printable

if TYPE_CHECKING:
    from crawlkit.terminal.console import Console

logger = logging.getLogger("crawlkit")


class Notices:
    """Shows notices and errors on a console, or in the log if there is none, as with another project's spider."""

    def __init__(self, console: Console | None) -> None:
        self.console = console
        self.unsaved: list[str] = []  # for crawl.db
        self.at_the_end: list[Callable[[], None]] = []  # each gives a notice that sums something up
        self.given: set[str] = set()

    def add(self, message: str, save: bool = True) -> None:
        """Give a notice, unless it was given before. With `save`, the outputs have it too."""
        if message in self.given:
            return
        self.given.add(message)
        if save:
            self.unsaved.append(message)
        show = self.console.notice if self.console else logger.warning
        show(printable(message))

    def sum_up(self) -> None:
        while self.at_the_end:
            self.at_the_end.pop()()

    def error(self, message: str) -> None:
        show = self.console.error if self.console else logger.error
        show(printable(message))
