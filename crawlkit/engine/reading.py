"""Reading Scrapy's responses: the plain `Reader`, with a user's extractors and transformers between its steps."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from scrapy.http import Request, Response

from crawlkit.core import responses
from crawlkit.engine import meta
from crawlkit.items import PageItem
from crawlkit.linkextractors.group import ExtractorGroup
from crawlkit.linktransformers import TransformerGroup, unresolved
from crawlkit.options import Options
from crawlkit.parsing.document import Document
from crawlkit.parsing.long_work import in_a_thread
from crawlkit.parsing.reader import Reader
from crawlkit.parsing.scan import Received
from crawlkit.urls.outcomes import Outcome

LARGE_PAGE = 2 * 1024 * 1024  # bytes; reading more would hold up the event loop, and with it Ctrl-C


class ResponseReader:
    """Hands Scrapy's responses to `pages`, the plain reader."""

    def __init__(self, options: Options, extractors: Sequence[Any] = (), transformers: Sequence[Any] = ()) -> None:
        self.is_extended = bool(extractors or transformers)
        self.pages = Reader.of(options, columns=bool(self.is_extended or options.link_filters or options.link_handlers))
        self._extractors = ExtractorGroup(*extractors, name="link_extractors") if extractors else None
        self._transformers = TransformerGroup(*transformers) if transformers else None
        self._reading_large_page = asyncio.Lock()  # one at a time, for the memory that each takes

    async def read(self, response: Response, url: str) -> Document:
        """Read a 2xx response that is in scope. `url` is its URL in normal form."""
        document: Document | None = response.meta.pop(meta.DOCUMENT, None)
        if document:
            return document
        if len(response.body) <= LARGE_PAGE:
            return await self._read(response, url, _at_once)
        async with self._reading_large_page:
            return await self._read(response, url, in_a_thread)

    def add_columns(self, page: PageItem) -> None:
        """Give a page's links their columns, as a user's code is about to see them. Later pages get theirs at once."""
        self.pages.columns = True
        links = [link for link in page.document.links if link.tag == "a"]
        if not (page.response and page.response.body) or all(link.column for link in links):
            return
        columns = defaultdict[tuple[str, int | None], list[int | None]](list)
        for link in reversed(self.pages.scan(received(page.response, page.queued.url)).document.links):
            if link.tag == "a":
                columns[link.written, link.line].append(link.column)
        for link in links:
            if found := columns[link.written, link.line]:
                link.column = found.pop()

    async def _read(self, response: Response, url: str, run: Callable[[Callable[[], Any]], Awaitable[Any]]) -> Document:
        """Take the reader's steps through `run`, and a user's on the event loop."""
        page = received(response, url)
        scan = response.meta[meta.SCAN] = await run(lambda: self.pages.scan(page))
        links = scan.document.links
        if self._extractors and response.body:
            links = links + await self._extractors(response)
        links = await run(lambda: self.pages.resolve(scan, links))
        if self._transformers:
            links = scan.resolve_links(unresolved(await self._transformers(links, response)))
        document: Document = await run(lambda: self.pages.finish(scan, links))
        return document


def received(response: Response, url: str) -> Received:
    """Return a response as plain data. `url` is its URL in normal form."""
    scripted = response.request.meta.get(meta.SCRIPTED) if response.request else None
    return Received(url, response.status, plain_headers(response), response.body, response.url, scripted)


def plain_headers(response: Response) -> Any:
    """Return the headers as a plain dict of lists, which is several times quicker to look into."""
    return dict(response.headers)


def outcome_of(request: Request, response: Response | None) -> Outcome:
    """Say how a request has ended, as far as that shows without parsing the body."""
    notes = request.meta
    outcome = responses.outcome_of(received(response, response.url)) if response else Outcome()
    outcome.seconds = round(notes.get("download_latency", 0.0), 4)
    outcome.tries = 0 if meta.CACHED in notes else notes.get("retry_times", 0) + 1
    outcome.lane = notes.get(meta.LANE, 1)
    outcome.size = notes.get(meta.SIZE, outcome.size)
    outcome.certificate_expiry = notes.get("certificate_expires")
    return outcome


def text_of(response: Response) -> str:
    """Return the body of an HTML response, decoded as a browser would. It is empty for any other type."""
    return responses.html_text(plain_headers(response), response.body)


async def _at_once(work: Callable[[], Any]) -> Any:
    return work()
