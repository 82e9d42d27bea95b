"""Telling the user what they should know about a crawl, once."""

import logging
from collections.abc import Callable

from scrapy import signals
from scrapy.crawler import Crawler

from crawlkit.core.plan import plan_of
from crawlkit.terminal.console import Console
from crawlkit.terminal.scrapy_log import mask_scrapy_log
from crawlkit.text import printable

logger = logging.getLogger("crawlkit")


class Notices:
    """A `SiteSpider`'s go to its console. With any other spider, Scrapy's log is the place."""

    def __init__(self, crawler: Crawler) -> None:
        plan = plan_of(crawler)
        self.console = Console(crawler.settings, plan.options.quiet) if plan.is_site else None
        self.unsaved: list[str] = []
        self.at_the_end: list[Callable[[], None]] = []  # for notices that sum up
        self._given: set[str] = set()
        crawler.signals.connect(self.sum_up, signals.spider_closed)
        if plan.is_site:
            crawler.signals.connect(mask_scrapy_log, signals.spider_opened)  # the log's handler is in place by then

    def add(self, message: str, save: bool = True) -> None:
        if message not in self._given:
            self._given.add(message)
            self.unsaved += [message] if save else []
            (self.console.notice if self.console else logger.warning)(printable(message))

    def sum_up(self) -> None:
        while self.at_the_end:
            self.at_the_end.pop()()

    def error(self, message: str) -> None:
        (self.console.error if self.console else logger.error)(printable(message))
