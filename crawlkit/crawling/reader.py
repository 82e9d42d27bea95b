"""From a response to its `Document`: extractors, then transformers, then the checks that need the body."""

from collections.abc import Sequence
from typing import Any

from scrapy.http import Response

from crawlkit.crawling import meta
from crawlkit.downloadhandlers.messages import Read
from crawlkit.hooks import logged
from crawlkit.linkextractors.group import ExtractorGroup, as_link
from crawlkit.links.anchors import is_missing
from crawlkit.links.link import MALFORMED, SAME_PAGE, Link
from crawlkit.linktransformers import DropParams, Resolve, TransformerGroup, Trim
from crawlkit.options import Options
from crawlkit.parsing import charsets, media
from crawlkit.parsing.document import Document
from crawlkit.parsing.scanner import Scan, Scanner, type_of
from crawlkit.parsing.tags import TagSet, parse_pair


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
        )
        self.is_extended = bool(extractors or transformers)
        self.bodies = Read.PAGES if self.scanner.tags.assets else Read.MARKUP
        self._resolve = Resolve()
        self._drop_params = DropParams(*(["*"] if options.ignore_query else options.drop_params))
        self._extractors = ExtractorGroup(*extractors, name="link_extractors") if extractors else None
        self._transformers = TransformerGroup(
            Trim(),
            self._resolve,
            *([*transformers, self._resolve_again] if transformers else []),
            *([self._drop_params] if options.ignore_query or options.drop_params else []),
        )
        self._fields: dict[str, Any] = {}
        if options.extract:
            from crawlkit.parsing.scraper import Field

            self._fields = {name: Field.parse(spec) for name, spec in options.extract.items()}

    async def read(self, response: Response, url: str) -> Document:
        """Read a 2xx response that is in scope. `url` is its URL in normal form."""
        if document := response.meta.pop(meta.DOCUMENT, None):
            return document  # type: ignore[no-any-return]
        headers: Any = dict(response.headers)
        scan = response.meta[meta.SCAN] = self.scanner.scan(url, headers, response.body)
        document = scan.document
        if self._extractors and response.body:
            document.links += await self._extractors(response)
        links = await self._transformers(document.links, response)
        anchors = set(document.anchors or ())
        check = self._options.check_anchors
        document.links = [
            link for link in links if not link.flags & SAME_PAGE or (check and is_missing(link.fragment, anchors))
        ]
        if document.is_html:
            self._inspect(scan, type_of(headers, response.body) == media.XHTML)
        return document

    def resolved(self, links: list[Link], response: Response, keep_params: bool = False) -> list[Link]:
        """Links from anywhere but a page's body, made ready for their verdicts."""
        links = self._resolve(links, response)
        return links if keep_params else self._drop_params(links)

    def _resolve_again(self, links: list[Link], response: Response) -> list[Link]:
        """Whatever a user's transformers made of the links must be in normal form too."""
        links = list(map(as_link, links))
        for link in links:
            if link.flags & MALFORMED and link.url != link.written:
                link.flags &= ~MALFORMED
            if link.fragment and "#" not in link.url:
                link.url += "#" + link.fragment
        return self._resolve(links, response)

    def _inspect(self, scan: Scan, xhtml: bool) -> None:
        document = scan.document
        if self._fields:
            from crawlkit.parsing.scraper import Scraper

            document.fields = dict.fromkeys(self._fields)
            with logged("extract", scan.url):
                scraper = Scraper(scan.text)
                document.fields = {name: _storable(field.read(scraper)) for name, field in self._fields.items()}
        if self._options.check_html:
            from crawlkit.parsing.markup import markup_errors

            document.markup_errors = markup_errors(scan.text, xhtml)
        if self._options.check_soft_404:
            from crawlkit.parsing.similarity import fingerprint

            document.sketch = fingerprint(scan.tree or "", scan.url)


def text_of(response: Response) -> str:
    """The body of an HTML response, decoded as a browser would. Empty for any other."""
    headers: Any = dict(response.headers)
    content_type = type_of(headers, response.body)
    if content_type not in media.HTML_TYPES:
        return ""
    return charsets.decode(response.body, response.headers.get("Content-Type"), content_type).text


def _storable(value: Any) -> Any:
    """JSON readers take integers of 64 bits at most."""
    return str(value) if isinstance(value, int) and value.bit_length() > 63 else value
