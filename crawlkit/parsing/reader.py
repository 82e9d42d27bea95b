"""Reading a Scrapy response: the plain `Reader`, with a user's extractors and transformers between its steps."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from scrapy.http import Request, Response

from crawlkit.downloadhandlers.messages import PARTIAL, Read
from crawlkit.engine import meta
from crawlkit.linkextractors.group import ExtractorGroup
from crawlkit.linktransformers import Resolve, TransformerGroup, unresolved
from crawlkit.options import Options
from crawlkit.parsing import charsets, media, page_reader
from crawlkit.parsing.challenges import bot_challenge
from crawlkit.parsing.document import Document
from crawlkit.parsing.headers import modified_is_clock
from crawlkit.parsing.long_work import in_a_thread
from crawlkit.parsing.scan import Received
from crawlkit.text import status_text
from crawlkit.urls.link import Link
from crawlkit.urls.outcomes import NO_ANSWER, Fault, Outcome

LARGE_PAGE = 2 * 1024 * 1024  # bytes; reading more would hold up the event loop, and with it Ctrl-C
_MOST_DIGITS = 18  # of an integer that SQLite can store


class Reader:
    """Hands Scrapy's responses to `pages`, the plain reader."""

    def __init__(self, options: Options, extractors: Sequence[Any] = (), transformers: Sequence[Any] = ()) -> None:
        self.pages = page_reader.Reader.of(options)
        self.scanner = self.pages.scanner  # UNTIL-PATCHED
        self.bodies = Read.PAGES if self.pages.tags.assets else Read.MARKUP
        self.is_extended = bool(extractors or transformers)
        self._extractors = ExtractorGroup(*extractors, name="link_extractors") if extractors else None
        self._transformers = TransformerGroup(*transformers) if transformers else None
        self._reading_large_page = asyncio.Lock()  # one at a time, for the memory that each takes

    def received(self, response: Response, url: str) -> Received:
        """The response as plain data. `url` is its URL in normal form."""
        scripted = response.meta.get(meta.SCRIPTED)
        return Received(url, response.status, plain_headers(response), response.body, response.url, scripted)

    async def read(self, response: Response, url: str) -> Document:
        """Read a 2xx response that is in scope. `url` is its URL in normal form."""
        if document := response.meta.pop(meta.DOCUMENT, None):
            return document  # type: ignore[no-any-return]
        if len(response.body) <= LARGE_PAGE:
            return await self._read(response, url, _at_once)
        async with self._reading_large_page:
            return await self._read(response, url, in_a_thread)

    def read_without_extensions(self, response: Response, url: str) -> Document:
        """Read a response that is in scope, without a user's extractors and transformers."""
        return self.pages.read(self.received(response, url))

    def read_external(self, response: Response, url: str) -> Document:
        """Read a 2xx response that is out of scope, if it came whole."""
        if not response.body or PARTIAL in response.flags:
            return Document()
        return self.pages.read_external(self.received(response, url))

    def read_redirect(self, response: Response, outcome: Outcome) -> Document:
        """Read a redirect, and note in its outcome if it leads nowhere."""
        outcome.content_type = None
        if not any(response.headers.getlist("Location")[:1]):
            outcome.error = f"{status_text(response.status)} with no Location"
        return self.pages.read(self.received(response, response.url))

    def resolved(self, links: list[Link], response: Response) -> list[Link]:
        """Make links from anywhere but a page's body ready for their verdicts."""
        return self.pages.clean(Resolve()(links, response))

    async def _read(self, response: Response, url: str, run: Callable[[Callable[[], Any]], Awaitable[Any]]) -> Document:
        """Take the reader's steps through `run`, and a user's on the event loop."""
        page = self.received(response, url)
        scan = response.meta[meta.SCAN] = await run(lambda: self.pages.scan(page))
        links = scan.document.links
        if self._extractors and response.body:
            links = links + await self._extractors(response)
        links = await run(lambda: self.pages.resolve(scan, links))
        if self._transformers:
            links = scan.resolve_links(unresolved(await self._transformers(links, response)))
        document: Document = await run(lambda: self.pages.finish(scan, links))
        return document


def plain_headers(response: Response) -> Any:
    """The headers as a plain dict of lists, which is several times quicker to look into."""
    return dict(response.headers)


def outcome_of(request: Request, response: Response | None) -> Outcome:
    """How a request ended, as far as that shows without parsing the body."""
    notes = request.meta
    headers = plain_headers(response) if response else {}
    etag = headers.get(b"Etag")
    modified = headers.get(b"Last-Modified")
    outcome = Outcome(
        response.status if response else NO_ANSWER,
        media.type_of(headers, response.body) if response else None,
        seconds=round(notes.get("download_latency", 0.0), 4),
        tries=0 if meta.CACHED in notes else notes.get("retry_times", 0) + 1,
        lane=notes.get(meta.LANE, 1),
        size=notes.get(meta.SIZE, len(response.body) if response else 0),
        content_length=_announced_length(headers),
        certificate_expiry=notes.get("certificate_expires"),
        etag=etag[0].decode("latin-1") if etag else None,
        last_modified=modified[0].decode("latin-1") if modified else None,
        modified_is_clock=modified_is_clock(headers),
    )
    if response and (scripted := notes.get(meta.SCRIPTED)):
        outcome.fault, outcome.error = scripted.fault, scripted.error
    if response and (firewall := bot_challenge(response.status, headers, response.body)):
        outcome.fault = Fault.CHALLENGE
        outcome.error = f"a bot challenge by {firewall} ({status_text(response.status)})"
        outcome.etag = outcome.last_modified = None  # they are not the page's
    return outcome


def _announced_length(headers: Any) -> int | None:
    length = headers.get(b"Content-Length", [b""])[0]
    return int(length) if length.isdigit() and len(length) <= _MOST_DIGITS else None


def text_of(response: Response) -> str:
    """The body of an HTML response, decoded as a browser would. Empty for any other."""
    content_type = media.type_of(plain_headers(response), response.body)
    if content_type not in media.HTML_TYPES:
        return ""
    return charsets.decode(response.body, response.headers.get("Content-Type"), content_type).text


async def _at_once(work: Callable[[], Any]) -> Any:
    return work()
