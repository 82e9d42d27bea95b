"""A page as `on_page` and `pages` hand it over."""

from collections.abc import Mapping
from copy import copy
from functools import cached_property
from typing import Any, cast

from parsel import Selector
from scrapy.utils.datatypes import CaseInsensitiveDict

from crawlkit.engine.reading import text_of
from crawlkit.items import PageItem
from crawlkit.parsing.headers import header_text
from crawlkit.parsing.scraper import Scraper
from crawlkit.urls.link import SAME_PAGE, Link


class Page:
    """One requested URL. That includes redirects, errors and assets, whose `document` is empty."""

    def __init__(self, item: PageItem) -> None:
        outcome = item.outcome
        document = item.document
        self._response = item.response
        self.url: str = item.queued.url
        self.status: int = outcome.status  # -1 if no complete answer came
        self.error: str | None = outcome.error
        self.content_type: str | None = outcome.content_type
        self.depth: int = item.queued.depth  # by the path that found it; a shorter one may turn up later
        self.title: str | None = document.title
        self.fields: dict[str, Any] = dict(document.fields or {})
        self.links: list[Link] = [copy(link) for link in document.links if not link.flags & SAME_PAGE]
        self.body: bytes = item.response.body if item.response else b""  # empty if it was not downloaded

    @cached_property
    def headers(self) -> Mapping[str, str]:
        """Names match in any letter case, and the values of a repeated header are joined by commas."""
        found = self._response.headers.items() if self._response else ()
        texts = {name.decode("latin-1"): header_text(b", ".join(values)) for name, values in found}
        return cast("Mapping[str, str]", CaseInsensitiveDict(texts))

    def __repr__(self) -> str:
        return f"<Page {self.status} {self.url}>"

    @cached_property
    def document(self) -> Selector:
        text = text_of(self._response) if self._response and 200 <= self.status < 300 else ""
        return Selector(text=text, type="html", base_url=self.url)

    @cached_property
    def scraper(self) -> Scraper:
        return Scraper(self.document)
