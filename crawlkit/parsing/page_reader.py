"""From a page's bytes to its `Document`. It needs no Scrapy, so a process that only reads pages starts quickly."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from crawlkit import urls
from crawlkit.hooks import logged
from crawlkit.parsing import media
from crawlkit.parsing.document import Document
from crawlkit.parsing.html.docsify import restore_anchors
from crawlkit.parsing.long_work import steps
from crawlkit.parsing.not_found import says_not_found
from crawlkit.parsing.scanner import Headers, Scan, Scanner, type_of
from crawlkit.urls.anchors import is_missing
from crawlkit.urls.link import CLICKABLE, LOADED, REFRESH, SAME_PAGE, Link
from crawlkit.urls.parameters import Unwanted, drop_session_ids
from crawlkit.urls.resolver import LinkResolver, trim
from crawlkit.urls.routes import SCRIPT_REDIRECT, is_same_page, keep_routes

_LINKS_IN_A_STEP = 20_000


class Scripted(NamedTuple):
    """What a page's scripts did in the browser, beyond making its markup."""

    failed_loads: Sequence[str] = ()  # the URLs of data that a route asked for in vain
    moved_to: str | None = None  # the address that they left the visitor at, if they changed it
    fault: str | None = None  # this and `error` go into the page's `Outcome`
    error: str | None = None


class Received(NamedTuple):
    """A 2xx answer that is in scope."""

    url: str  # in normal form
    written: str  # as it was requested
    headers: Headers
    body: bytes
    scripted: Scripted | None = None  # if it was rendered


@dataclass
class PageReader:
    """`read` is `scan`, `resolve` and `finish`. A user's extractors and transformers come between those."""

    scanner: Scanner
    unwanted: Unwanted
    extract: Mapping[str, str]
    render: bool
    check_html: bool
    check_soft_404: bool
    resolver: LinkResolver = field(default_factory=LinkResolver)

    def read(self, page: Received) -> Document:
        scan = self.scan(page)
        return self.finish(page, scan, self.resolve(scan, trim(scan.document.links)))

    def scan(self, page: Received) -> Scan:
        # Relative links inherit the spelling that the page was requested in.
        url, written = page.url.partition("#")[0], page.written.partition("#")[0]
        base = written if written != url and urls.identity(written) == url else url
        return self.scanner.scan(url, page.headers, page.body, base)

    def resolve(self, scan: Scan, links: list[Link]) -> list[Link]:
        resolved = []
        for step in steps(len(links), _LINKS_IN_A_STEP):
            resolved += scan.resolve_links(links[step], self.resolver)
        return resolved

    def finish(self, page: Received, scan: Scan, links: list[Link]) -> Document:
        document, check = scan.document, self.scanner.anchors
        anchors = set(document.anchors or ())
        self.unwanted.drop(drop_session_ids(links))
        if self.render and (tree := scan.tree) is not None:
            restore_anchors(tree, links, scan.url)
            keep_routes(links, scan.url + self.route_in(page.written), lambda name: tree.find(id=name) is not None)
        if page.scripted:
            links = self._with_redirect(page, scan, links)
            links += [Link(url, "", "fetch", None, url, LOADED) for url in page.scripted.failed_loads]
        document.links = [
            link for link in links if not link.flags & SAME_PAGE or (check and is_missing(link.fragment, anchors))
        ]
        if document.is_html:
            self._inspect(page, scan)
        return document

    def route_in(self, url: str) -> str:
        """With its `#`, or empty."""
        return "".join(url.partition("#")[1:]) if self.render else ""

    def _with_redirect(self, page: Received, scan: Scan, links: list[Link]) -> list[Link]:
        """Add the link that the page's scripts follow at once, if they send every visitor to another page."""
        address = page.scripted.moved_to if page.scripted else None
        if not address or scan.document.refreshes:
            return links
        here = scan.url + self.route_in(page.written)
        moves = self.resolve(scan, [Link(address, "", SCRIPT_REDIRECT, None, address, CLICKABLE | REFRESH)])
        keep_routes(self.unwanted.drop(drop_session_ids(moves)), here, lambda name: False)
        if not moves or moves[0].malformed or is_same_page(here, moves[0].url):
            return links
        (move,) = moves
        if any(link.tag in ("meta", "header") and link.url == move.url for link in links):  # a refresh with a delay
            return links
        scan.document.refreshes = True
        return [*links, move]

    @cached_property
    def _fields(self) -> dict[str, Any]:
        from crawlkit.parsing.scraper import Field

        return {name: Field.parse(spec) for name, spec in self.extract.items()}

    def _inspect(self, page: Received, scan: Scan) -> None:
        document = scan.document
        if self.extract:
            from crawlkit.parsing.scraper import Scraper

            document.fields = dict.fromkeys(self.extract)
            with logged("extract", scan.url):
                scraper = Scraper(scan.text)
                document.fields = {name: _storable(each.read(scraper)) for name, each in self._fields.items()}
        if self.check_html:
            from crawlkit.parsing.markup import markup_errors

            document.markup_errors = markup_errors(scan.text, type_of(page.headers, page.body) == media.XHTML)
        if scan.tree is not None and (self.check_soft_404 or says_not_found(document, scan.tree)):
            from crawlkit.parsing.similarity import fingerprint

            document.sketch = fingerprint(scan.tree, scan.url)


def _storable(value: Any) -> Any:
    """JSON readers take integers of 64 bits at most."""
    return str(value) if isinstance(value, int) and value.bit_length() > 63 else value
