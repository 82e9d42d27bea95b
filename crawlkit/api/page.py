"""A page as `on_page` and `pages` hand it over."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from parsel import Selector
from scrapy.utils.datatypes import CaseInsensitiveDict

from crawlkit.engine.reading import received, text_of
from crawlkit.items import PageItem
from crawlkit.parsing.headers import header_text
from crawlkit.parsing.scraper import Scraper
from crawlkit.urls.link import SAME_PAGE, Link

if TYPE_CHECKING:
    from scrapy.http import Response

    from crawlkit.content.template import RunningTemplate
    from crawlkit.engine.site_crawl import SiteCrawl


class MarkdownOnDemand:
    """Makes `Page.markdown` in a crawl without `content`. It learns the template from the pages it is asked for."""

    def __init__(self, crawl: "SiteCrawl") -> None:
        self._crawl = crawl
        self._template: RunningTemplate | None = None

    def of(self, response: "Response", url: str) -> str:
        from crawlkit.content import blocks, extraction, template

        scan = replace(self._crawl.reader.pages, facts=frozenset()).scan(received(response, url))
        found = extraction.blocks_of(scan.tree, scan.base) if scan.tree is not None else []
        marks = blocks.marks_of(found)
        self._template = self._template or template.RunningTemplate()
        self._template.add(url, marks)
        return blocks.own_text(found, self._template.repeated(url, marks))


class Page:
    """One requested URL. That includes redirects, errors and assets, whose `document` is empty."""

    def __init__(self, item: PageItem, on_demand: MarkdownOnDemand) -> None:
        outcome = item.outcome
        document = item.document
        self._response = item.response
        self._is_html = document.is_html
        self._blocks = document.blocks
        self._template = item.template or ()
        self._on_demand = on_demand
        self.url: str = item.queued.url
        self.status: int = outcome.status  # -1 if no complete answer came
        self.error: str | None = outcome.error
        self.content_type: str | None = outcome.content_type
        self.depth: int = item.queued.depth  # by the path that found it; a shorter one may turn up later
        self.title: str | None = document.title
        self.fields: dict[str, Any] = dict(document.fields or {})
        self.links: list[Link] = [copy(link) for link in item.links if not link.flags & SAME_PAGE]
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
    def markdown(self) -> str:
        """The page's own text, without the blocks that the site is known so far to repeat. Empty unless it is HTML."""
        if self._blocks is not None:
            from crawlkit.content.blocks import decode, own_text

            return own_text(decode(self._blocks), self._template)
        return self._on_demand.of(self._response, self.url) if self._response and self._is_html else ""

    @cached_property
    def scraper(self) -> Scraper:
        return Scraper(self.document)


class ChangedPage(Page):
    """A page of a crawl with `changed_only`. A loop has taken it only once it asks for the next one."""
