"""From a response to its `Document`: extractors, then transformers, then the checks that need the body."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any

from scrapy.http import Request, Response

from crawlkit import urls
from crawlkit.downloadhandlers.messages import PARTIAL, Read
from crawlkit.engine import meta
from crawlkit.linkextractors.group import ExtractorGroup, as_link
from crawlkit.linktransformers import Resolve, TransformerGroup
from crawlkit.options import Options
from crawlkit.options.checks import facts_to_read
from crawlkit.parsing import charsets, media
from crawlkit.parsing.challenges import bot_challenge
from crawlkit.parsing.dates import modified_is_clock
from crawlkit.parsing.directives import header_text
from crawlkit.parsing.document import Document
from crawlkit.parsing.html.external_anchors import external_anchors
from crawlkit.parsing.long_work import in_a_thread
from crawlkit.parsing.page_reader import PageReader, Received
from crawlkit.parsing.scanner import Scanner, type_of
from crawlkit.parsing.tags import TagSet, parse_pair
from crawlkit.text import status_text
from crawlkit.urls.link import MALFORMED, REDIRECT, SAME_PAGE, Link
from crawlkit.urls.outcomes import NO_ANSWER, Fault, Outcome
from crawlkit.urls.parameters import Unwanted, drop_session_ids
from crawlkit.urls.resolver import trim

LARGE_PAGE = 2 << 20  # bytes; reading more would hold up the event loop, and with it Ctrl-C


class Reader:
    def __init__(self, options: Options, extractors: Sequence[Any] = (), transformers: Sequence[Any] = ()) -> None:
        self._options = options
        self.scanner = Scanner(
            TagSet.parse(options.tags),
            parse_pair(options.base_tag),
            options.base_choice == "last",
            tuple(name.encode().title() for name in options.base_headers),
            options.robots_agent.lower(),
            options.check_anchors,
            facts_to_read(options),
            options.has_credentials,
            options.detect_traps and not options.folder,
            options.render,
        )
        self.is_extended = bool(extractors or transformers)
        self.bodies = Read.PAGES if self.scanner.tags.assets else Read.MARKUP
        self.pages = PageReader(
            self.scanner,
            Unwanted(options.drop_params, options.ignore_query),
            options.extract,
            options.render,
            options.check_html,
            options.check_soft_404,
        )
        self._resolve = Resolve()
        self._extractors = ExtractorGroup(*extractors, name="link_extractors") if extractors else None
        self._transformers = TransformerGroup(*transformers) if transformers else None
        self._reading_large_page = asyncio.Lock()  # one at a time, for the memory that each takes

    def received(self, response: Response, url: str) -> Received:
        scripted = response.meta.get(meta.SCRIPTED)
        return Received(url, response.url, plain_headers(response), response.body, scripted)

    async def read(self, response: Response, url: str) -> Document:
        """Read a 2xx response that is in scope. `url` is its URL in normal form."""
        if document := response.meta.pop(meta.DOCUMENT, None):
            return document  # type: ignore[no-any-return]
        if len(response.body) <= LARGE_PAGE:
            return await self._read(response, url, _at_once)
        async with self._reading_large_page:
            return await self._read(response, url, in_a_thread)

    def read_without_extensions(self, response: Response, url: str) -> Document:
        return self.pages.read(self.received(response, url))

    def read_external(self, response: Response, url: str) -> Document:
        """Of a 2xx response that is out of scope, only `noindex` and the anchors are kept, if it came whole."""
        if response.body and PARTIAL not in response.flags:
            with suppress(ValueError):  # it would take too long to parse
                scan = self.scanner.scan(url, plain_headers(response), response.body)
                kept = Document(noindex=scan.document.noindex)
                if self._options.check_external_anchors and scan.tree is not None:
                    kept.anchors = external_anchors(scan.tree, scan.document.anchors or [])
                return kept
        return Document()

    def read_redirect(self, response: Response, outcome: Outcome) -> Document:
        """A redirect is a resource with one link."""
        outcome.content_type = None
        location = header_text(next(iter(response.headers.getlist("Location")), b""))
        if not location:
            outcome.error = f"{status_text(response.status)} with no Location"
            return Document()
        link = Link(location, tag="redirect", written=location, flags=REDIRECT)
        links = self._resolve([link], response)
        link.flags &= ~SAME_PAGE
        if (route := self.pages.route_in(response.url)) and not (link.fragment or link.malformed):
            link.url += route if links and urls.site(link.url) == urls.site(response.url) else ""  # as a browser does
        return Document(links)

    def resolved(self, links: list[Link], response: Response) -> list[Link]:
        """Links from anywhere but a page's body, made ready for their verdicts."""
        return self.pages.unwanted.drop(drop_session_ids(self._resolve(links, response)))

    async def _read(self, response: Response, url: str, run: Callable[[Callable[[], Any]], Awaitable[Any]]) -> Document:
        """`run` does the steps that are not a user's."""
        page = self.received(response, url)
        scan = response.meta[meta.SCAN] = await run(lambda: self.pages.scan(page))
        links = scan.document.links
        if self._extractors and response.body:
            links = links + await self._extractors(response)
        links = await run(lambda: self.pages.resolve(scan, trim(links)))
        if self._transformers:
            links = self._resolve_again(await self._transformers(links, response), response)
        document: Document = await run(lambda: self.pages.finish(page, scan, links))
        return document

    def _resolve_again(self, links: list[Link], response: Response) -> list[Link]:
        """Whatever a user's transformers made of the links must be in normal form too."""
        links = list(map(as_link, links))
        for link in links:
            if link.flags & MALFORMED and link.url != link.written:
                link.flags &= ~MALFORMED
            link.url = urls.as_written(link.url, link.spelling)
            if link.fragment and "#" not in link.url:
                link.url += "#" + link.fragment
        return self._resolve(links, response)


def plain_headers(response: Response) -> Any:
    """The headers as a plain dict of lists, which is several times quicker to look into."""
    return dict(response.headers)


def outcome_of(request: Request, response: Response | None) -> Outcome:
    """How a request was answered, as far as that shows without parsing the body."""
    notes, headers = request.meta, plain_headers(response) if response else {}
    etag, modified = headers.get(b"Etag"), headers.get(b"Last-Modified")
    outcome = Outcome(
        response.status if response else NO_ANSWER,
        type_of(headers, response.body) if response else None,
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
        outcome.fault, outcome.error = (
            Fault.CHALLENGE,
            f"a bot challenge by {firewall} ({status_text(response.status)})",
        )
        outcome.etag = outcome.last_modified = None  # they are not the page's
    return outcome


def _announced_length(headers: Any) -> int | None:
    length = headers.get(b"Content-Length", [b""])[0]
    return int(length) if length.isdigit() and len(length) < 19 else None


def text_of(response: Response) -> str:
    """The body of an HTML response, decoded as a browser would. Empty for any other."""
    content_type = type_of(plain_headers(response), response.body)
    if content_type not in media.HTML_TYPES:
        return ""
    return charsets.decode(response.body, response.headers.get("Content-Type"), content_type).text


async def _at_once(work: Callable[[], Any]) -> Any:
    return work()
