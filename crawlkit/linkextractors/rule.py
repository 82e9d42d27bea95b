"""The link extractor for a `Rule`."""

import re
from collections.abc import Callable, Iterable
from html import escape
from typing import Any

from lxml import etree
from scrapy.http import Response, TextResponse
from scrapy.link import Link as ScrapyLink
from scrapy.linkextractors.lxmlhtml import LxmlLinkExtractor
from scrapy.utils.misc import arg_to_iter
from scrapy.utils.url import url_has_any_extension
from w3lib.url import canonicalize_url

from crawlkit import urls
from crawlkit.engine import meta
from crawlkit.parsing import media
from crawlkit.parsing.reader import Reader
from crawlkit.parsing.scan import Received, Scan
from crawlkit.parsing.tags import TagSet
from crawlkit.urls.link import Link

_Regexes = str | re.Pattern[str] | Iterable[str | re.Pattern[str]]
_Names = str | Iterable[str]

_PLAIN_NAME = re.compile("[a-z_][a-z0-9_:.-]*")  # not a framework's `@click`


class LinkExtractor(LxmlLinkExtractor):
    """Takes the arguments of Scrapy's own, and finds and resolves links as a browser does.

    No extension is denied unless `deny_extensions` says so. `tags` also takes `links`, `all` and
    `tag:attribute` pairs. A link's fragment is in `fragment`, not in `url`.
    """

    def __init__(
        self,
        allow: _Regexes = (),
        deny: _Regexes = (),
        allow_domains: _Names = (),
        deny_domains: _Names = (),
        restrict_xpaths: _Names = (),
        tags: _Names | None = ("a", "area"),
        attrs: _Names | None = ("href",),
        canonicalize: bool = False,
        unique: bool = True,
        process_value: Callable[[Any], Any] | None = None,
        deny_extensions: _Names | None = None,
        restrict_css: _Names = (),
        strip: bool = True,
        restrict_text: _Regexes | None = None,
        deny_tags: _Names = (),
        deny_attrs: _Names = (),
    ) -> None:
        super().__init__(
            allow=allow,
            deny=deny,
            allow_domains=allow_domains,
            deny_domains=deny_domains,
            restrict_xpaths=restrict_xpaths,
            canonicalize=canonicalize,
            unique=False,
            deny_extensions=deny_extensions or (),
            restrict_css=restrict_css,
            restrict_text=restrict_text,
        )
        self._tags = [word.strip().lower() for words in arg_to_iter(tags) for word in words.split(",")]
        self._attributes = {name.lower() for name in arg_to_iter(attrs)}
        self._denied_tags = set(arg_to_iter(deny_tags))
        self._denied_attributes = set(arg_to_iter(deny_attrs))
        self._unique = unique
        self._process_value = process_value
        self._reader = self._reader_for(self._attributes - {"*"})

    def extract_links(self, response: TextResponse) -> list[ScrapyLink]:
        reader = self._reader
        if "*" in self._attributes:
            names = {name for element in response.selector.root.iter("*") for name in element.attrib}
            reader = self._reader_for(set(filter(_PLAIN_NAME.fullmatch, names)))
        scan = _scan(reader, response)
        found = scan.document.links
        if self.restrict_xpaths:
            regions = (region.root for path in self.restrict_xpaths for region in response.xpath(path))
            found = [link for root in regions if etree.iselement(root) for link in reader.links_in(_markup(root))]
        resolved = (self._resolved(link, scan) for link in found if link.tag not in self._denied_tags)
        return self._chosen(filter(None, resolved))

    def _chosen(self, candidates: Iterable[ScrapyLink]) -> list[ScrapyLink]:
        links = [link for link in candidates if self._allows(link)]
        if self.canonicalize:
            for link in links:
                link.url = canonicalize_url(link.url)
        if not self._unique:
            return links
        first: dict[str, ScrapyLink] = {}
        for link in links:
            first.setdefault(link.url, link)
        return list(first.values())

    def _allows(self, link: ScrapyLink) -> bool:
        if self.deny_extensions and url_has_any_extension(link.url, self.deny_extensions):
            return False
        has_text = not self.restrict_text or any(regex.search(link.text) for regex in self.restrict_text)
        return has_text and self.matches(link.url)

    def _reader_for(self, attributes: set[str]) -> Reader:
        sets = [word for word in self._tags if word in ("links", "all") or ":" in word]
        names = attributes - self._denied_attributes
        pairs = [f"{tag}:{name}" for tag in self._tags if tag not in sets for name in names]
        return Reader(TagSet.parse(sets + pairs))

    def _resolved(self, link: Link, scan: Scan) -> ScrapyLink | None:
        try:
            reference = urls.join(link.url, scan.base, scan.codec) if self._process_value else link.url
        except ValueError:
            return None
        if self._process_value and (reference := self._process_value(reference)) is None:
            return None
        try:
            url, fragment = urls.resolve(reference, scan.url if self._process_value else scan.base, scan.codec)
        except ValueError:
            return None
        return ScrapyLink(url, link.text, fragment, link.nofollow)


class SiteLinks(LinkExtractor):
    """The extractor of the default rule: it gives the links that a `SiteSpider` has read by its options."""

    def __init__(self) -> None:
        super().__init__()

    def extract_links(self, response: Response) -> list[Any]:
        """Return the first link to each URL. A response to a subclass's own request has not been read yet."""
        if response.request and meta.LINKS in response.request.meta:
            return list(response.request.meta[meta.LINKS])
        return super().extract_links(response) if isinstance(response, TextResponse) else []

    def matches(self, url: str) -> bool:
        return True


def _markup(region: Any) -> str:
    """Return an element's markup. lxml's own serialiser percent-encodes `href`, which changes where it leads."""
    parts = []
    for event, element in etree.iterwalk(region, ("start", "end")):
        if event == "start":
            attributes = "".join(f' {name}="{escape(value)}"' for name, value in element.items())
            text = element.text or ""
            parts.append(f"<{element.tag}{attributes}>{text if element.tag == 'style' else escape(text)}")
        else:
            parts.append(f"</{element.tag}>{escape(element.tail or '')}")
    return "".join(parts)


def _scan(reader: Reader, response: TextResponse) -> Scan:
    """Read whatever a caller hands over as markup, and in the encoding that the caller gave it, if any."""
    headers: Any = dict(response.headers)
    declared = media.type_of(headers, b"")
    kind = declared if declared in (*media.HTML_TYPES, media.CSS) else "text/html"
    if response.encoding != response.replace(encoding=None).encoding:
        headers[b"Content-Type"] = [f"{kind}; charset=utf-8".encode()]
        scan = reader.scan(Received(response.url, 200, headers, response.text.encode()))
        scan.codec = "utf-8" if response.encoding.startswith("utf") else response.encoding
        return scan
    if kind != declared:
        headers[b"Content-Type"] = [b"text/html;" + headers.get(b"Content-Type", [b""])[-1].partition(b";")[2]]
    return reader.scan(Received(response.url, 200, headers, response.body))
