"""A page as `on_page` and `pages` hand it over."""

from __future__ import annotations

from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, Any

from parsel import Selector

from crawlkit.crawling.reader import text_of
from crawlkit.links.link import SAME_PAGE, Link
from crawlkit.parsing.scraper import Scraper

if TYPE_CHECKING:
    from crawlkit.crawling.visit import Visit


class Page:
    """One requested URL. That includes redirects, errors and assets, whose `document` is empty."""

    def __init__(self, visit: Visit) -> None:
        outcome, document, self._response = visit.outcome, visit.document, visit.response
        self.url: str = visit.ticket.url
        self.status: int = outcome.status  # -1 if no complete answer came
        self.error: str | None = outcome.error
        self.content_type: str | None = outcome.content_type
        self.depth: int = visit.ticket.depth  # by the path that found it; a shorter one may turn up later
        self.title: str | None = document.title
        self.fields: dict[str, Any] = dict(document.fields or {})
        self.links: list[Link] = [copy(link) for link in document.links if not link.flags & SAME_PAGE]

    def __repr__(self) -> str:
        return f"<Page {self.status} {self.url}>"

    @cached_property
    def document(self) -> Selector:
        text = text_of(self._response) if self._response and 200 <= self.status < 300 else ""
        return Selector(text=text, type="html", base_url=self.url)

    @cached_property
    def scraper(self) -> Scraper:
        return Scraper(self.document)
