"""Reading a response: its links as written, their base, and the facts about it that reports need."""

import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from crawlkit.links import urls
from crawlkit.links.link import LOADED, NOFOLLOW, Link
from crawlkit.parsing import charsets, media
from crawlkit.parsing.audit import SECURITY_HEADERS, read_audit_facts
from crawlkit.parsing.css import css_urls
from crawlkit.parsing.directives import canonical_in, header_text, refresh_url, robots_directives
from crawlkit.parsing.document import Document
from crawlkit.parsing.html.elements import Elements
from crawlkit.parsing.html.main_text import count_words, main_words
from crawlkit.parsing.html.trees import Tree, parse, xhtml_as_html
from crawlkit.parsing.tags import Pair, TagSet

Headers = Mapping[bytes, list[bytes]]

_MAX_FACT = 1000
_MAX_SRCDOC_NESTING = 5
_ROBOTS, _LINK, _REFRESH = b"X-Robots-Tag", b"Link", b"Refresh"


@dataclass(slots=True)
class Scan:
    url: str
    base: str
    document: Document
    body: bytes = b""  # of a page or a stylesheet
    codec: str = "utf-8"
    nofollow: bool = False
    tree: Tree | None = None  # of a page; it is some twenty times the size of the body, so do not keep it

    @property
    def text(self) -> str:
        return charsets.text_in(self.body, self.document.charset or "utf-8")

    def resolve(self, written: str) -> str | None:
        with suppress(ValueError):
            return urls.resolve(written, self.base, self.codec).url
        return None


def type_of(headers: Headers, body: bytes) -> str | None:
    declared = media.media_type(headers.get(b"Content-Type", [None])[-1])
    return declared or ("text/html" if media.looks_like_html(body) else None)


@dataclass(frozen=True)
class Scanner:
    tags: TagSet
    base_tag: Pair = ("base", "href")
    last_base: bool = False
    base_headers: tuple[bytes, ...] = ()  # in title case, highest priority first
    agent: str = "crawlkit"  # in lower case
    anchors: bool = False
    facts: frozenset[str] = frozenset()  # the `reads` of the checks that are on

    def scan(self, url: str, headers: Headers, body: bytes) -> Scan:
        """Read a 2xx response."""
        scan = Scan(url, url, Document(header_digest=self.header_digest(headers)))
        for name in reversed(self.base_headers):
            scan.base = _rebased(scan.base, [header_text(value) for value in headers.get(name, ())])
        content_type = type_of(headers, body)
        is_html = content_type in media.HTML_TYPES
        if is_html or (content_type == media.CSS and self.tags.assets):
            charset = charsets.charset_of(body, headers.get(b"Content-Type", [None])[-1], content_type)
            scan.body, scan.document.charset, scan.codec = body, charset, charsets.query_codec(charset)
            if is_html:
                self._html(scan, parse(xhtml_as_html(scan.text) if content_type == media.XHTML else body, charset))
            else:
                found = css_urls(scan.text)
                scan.document.links = [Link(u, "", "css", line, u, LOADED, "", column) for u, line, column in found]
        if scan.document.header_digest:
            self._headers(scan, headers)
        if "markup" in self.facts:
            alternates = read_audit_facts(scan.document, url, headers, scan.tree, scan.resolve)
            scan.document.links += alternates if self.tags.assets else ()
        if scan.nofollow:
            for link in scan.document.links:
                link.flags |= NOFOLLOW
        return scan

    def header_digest(self, headers: Headers) -> int:
        """Of the headers that `scan` reads, Content-Type aside. 0 if there are none."""
        names = (_ROBOTS, _LINK, _REFRESH, *self.base_headers, *(SECURITY_HEADERS if "markup" in self.facts else ()))
        read = [(name, headers[name]) for name in names if name in headers]
        return zlib.crc32(repr(read).encode()) + 1 if read else 0

    def links_in(self, html: str, nesting: int = 0) -> list[Link]:
        """The links of a piece of markup that takes its base from the page around it."""
        elements = Elements(parse(html), self.tags, self.base_tag)
        return elements.links + self._inner_links(elements, nesting)

    def _html(self, scan: Scan, tree: Tree) -> None:
        document, scan.tree = scan.document, tree
        document.is_html = True
        document.title = _title(tree)
        document.h1 = _tidy(heading.text) if (heading := tree.find("h1")) else None
        document.anchors = _anchors(tree) if self.anchors else []
        # A manual has more links to its own headings than to other pages, and those that hold need no more work.
        own_places = {f"#{name}" for name in document.anchors} if scan.base == scan.url else ()
        elements = Elements(tree, self.tags, self.base_tag, own_places)
        document.links = elements.links + self._inner_links(elements, 0)
        scan.base = _rebased(scan.base, elements.bases[::-1] if self.last_base else elements.bases)
        for name, content in elements.metas:
            if name == "description":
                document.description = document.description or _tidy(content)
            elif name in ("robots", self.agent):
                self._obey(scan, content)
        if elements.canonical:
            document.canonical = scan.resolve(elements.canonical)
        words = main_words(tree)
        document.words = count_words(words)
        if "text" in self.facts and document.words:
            from crawlkit.parsing.minhash import signature

            document.text_signature = signature(words)

    def _inner_links(self, elements: Elements, nesting: int) -> list[Link]:
        links = []
        for html, (line, column) in elements.inner_pages if nesting < _MAX_SRCDOC_NESTING else ():
            for link in self.links_in(html, nesting + 1):
                if not link.url.strip().startswith("#"):
                    link.column = column if link.line == 1 else None
                    link.line = line and link.line and line + link.line - 1
                    links.append(link)
        return links

    def _headers(self, scan: Scan, headers: Headers) -> None:
        document = scan.document
        for value in headers.get(_ROBOTS, ()):
            self._obey(scan, header_text(value))
        canonical = canonical_in(", ".join(map(header_text, headers.get(_LINK, ()))))
        if canonical and document.canonical in (None, scan.url):
            document.canonical = urls.identity(canonical, scan.url) or document.canonical
        refresh = refresh_url(header_text(headers.get(_REFRESH, [b""])[0]))
        for written in filter(None, (canonical, refresh)) if self.tags.refresh else ():
            # A header is read before any base element is.
            document.links.append(Link(_rebased(scan.url, [written], written), "", "header", None, written))

    def _obey(self, scan: Scan, directives: str) -> None:
        words = robots_directives(directives, self.agent)
        scan.document.noindex |= "noindex" in words
        scan.nofollow |= "nofollow" in words


def _rebased(base: str, candidates: list[str], otherwise: str | None = None) -> str:
    """The first candidate resolved against the base. As in a browser, an unusable one changes nothing."""
    with suppress(ValueError):
        if candidates and not (url := urls.join(candidates[0], base)).startswith(("data:", "javascript:")):
            return url
    return otherwise or base


def _title(tree: Tree) -> str | None:
    title = tree.select_one("title:not(svg *, template *)")
    return _tidy(title.text) if title else None


def _anchors(tree: Tree) -> list[str]:
    """A fragment does not reach into a shadow root."""
    outside = ":not(template *)" if tree.find("template") else ""
    names = [node.attr("id") for node in tree.select(f"[id]{outside}")]
    names += [node.attr("name") for node in tree.select(f"a[name]{outside}")]
    return list(filter(None, names))


def _tidy(text: str) -> str | None:
    return " ".join(text.split())[:_MAX_FACT] or None
