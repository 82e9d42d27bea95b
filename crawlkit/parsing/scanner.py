"""Reading a response: its links as written, their base, and the facts about it that reports need."""

import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from crawlkit import urls
from crawlkit.parsing import charsets, media
from crawlkit.parsing.audit import SECURITY_HEADERS, read_audit_facts
from crawlkit.parsing.css import css_urls
from crawlkit.parsing.directives import (
    header_text,
    hides_referrer,
    links_in_header,
    names_a_page,
    parse_refresh,
    robots_directives,
    upgrades_requests,
)
from crawlkit.parsing.document import Document
from crawlkit.parsing.html.elements import Elements
from crawlkit.parsing.html.main_text import count_words, main_text, without_punctuation
from crawlkit.parsing.html.shells import is_shell
from crawlkit.parsing.html.trees import Tree, parse, xhtml_as_html
from crawlkit.parsing.page_signature import sign
from crawlkit.parsing.tags import Pair, TagSet
from crawlkit.parsing.text_digest import text_digest
from crawlkit.urls.link import ASSET, CLICKABLE, LOADED, NO_REFERRER, NOFOLLOW, REFRESH, Link
from crawlkit.urls.resolver import LinkResolver
from crawlkit.urls.upgrade import upgrade

Headers = Mapping[bytes, list[bytes]]

_MAX_FACT = 1000
_MAX_SRCDOC_NESTING = 5
_ROBOTS, _LINK, _REFRESH = b"X-Robots-Tag", b"Link", b"Refresh"
_POLICY, _REFERRER = b"Content-Security-Policy", b"Referrer-Policy"
_SEARCH_ENGINES = ("googlebot", "bingbot", "msnbot")
# Cloudflare's stand-in for `mailto:`, which its script turns back, and the hidden links of its maze for bots.
_NEVER_VISITED = ("/cdn-cgi/l/email-protection", "/cdn-cgi/content?id=")


@dataclass(slots=True)
class Scan:
    url: str
    base: str
    document: Document
    body: bytes = b""  # of a page or a stylesheet
    codec: str = "utf-8"
    link_flags: int = 0  # those that the page gives to all its links
    upgrades_requests: bool = False
    tree: Tree | None = None  # of a page; it is some twenty times the size of the body, so do not keep it

    @property
    def text(self) -> str:
        return charsets.text_in(self.body, self.document.charset or "utf-8")

    def resolve(self, written: str) -> str | None:
        with suppress(ValueError):
            return urls.resolve(written, self.base, self.codec).url
        return None

    def resolve_links(self, links: list[Link], resolver: LinkResolver) -> list[Link]:
        """Those of other schemes are left out, and counted."""
        resolved = resolver.resolve(links, self.url, self.base, self.codec)
        self.document.other_schemes += len(links) - len(resolved)
        return resolved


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
    actions: bool = False  # whether to flag links that the markup shows to act
    signs: bool = False  # whether pages get a signature
    rendered: bool = False  # whether their scripts have run

    def scan(self, url: str, headers: Headers, body: bytes, base: str | None = None) -> Scan:
        """Read a 2xx response."""
        scan = Scan(url, base or url, Document(header_digest=self.header_digest(headers)))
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
                scan.document.links = [
                    Link(u, "", "css", line, u, LOADED | ASSET, "", column) for u, line, column in found
                ]
        if scan.document.header_digest:
            self._headers(scan, headers)
        if "markup" in self.facts:
            read_audit_facts(scan.document, url, headers, scan.tree, scan.resolve)
        _apply_policies(scan)
        _note_what_it_is(scan)
        return scan

    def header_digest(self, headers: Headers) -> int:
        """Of the headers that `scan` reads, Content-Type aside. 0 if there are none."""
        names = [_ROBOTS, _LINK, _REFRESH, _REFERRER, *self.base_headers]
        names += SECURITY_HEADERS if "markup" in self.facts else ()
        read = [(name, headers[name]) for name in names if name in headers]
        if _POLICY in headers and upgrades_requests(_joined(headers, _POLICY)):
            read.append((_POLICY, []))  # the rest of it may hold a nonce
        return zlib.crc32(repr(read).encode()) + 1 if read else 0

    def links_in(self, html: str, nesting: int = 0) -> list[Link]:
        """The links of a piece of markup that takes its base from the page around it."""
        elements = Elements(parse(html), self.tags, self.base_tag, actions=self.actions)
        return elements.links + self._inner_links(elements, nesting)

    def _html(self, scan: Scan, tree: Tree) -> None:
        document, scan.tree = scan.document, tree
        document.is_html = True
        document.title = _title(tree)
        document.h1 = _tidy(heading.text) if (heading := tree.find("h1")) else None
        document.has_scripts = tree.select_one("script:not([type*=json i])") is not None
        document.anchors = _anchors(tree) if self.anchors else []
        # A manual has more links to its own headings than to other pages, and those that hold need no more work.
        own_places = {f"#{name}" for name in document.anchors} if scan.base == scan.url else ()
        elements = Elements(tree, self.tags, self.base_tag, own_places, self.actions)
        document.links = elements.links + self._inner_links(elements, 0)
        if b"/cdn-cgi/" in scan.body:
            document.links = [link for link in document.links if not any(path in link.url for path in _NEVER_VISITED)]
        scan.upgrades_requests = elements.upgrades_requests
        scan.base = _rebased(scan.base, elements.bases[::-1] if self.last_base else elements.bases)
        for name, content in elements.metas:
            if name == "description":
                document.description = document.description or _tidy(content)
            elif name in ("robots", self.agent):
                self._obey(scan, content)
            elif name in _SEARCH_ENGINES:
                document.noindex |= "noindex" in robots_directives(content, _SEARCH_ENGINES)
            elif name == "referrer" and hides_referrer(content):
                scan.link_flags |= NO_REFERRER
        if elements.canonical:
            document.canonical = scan.resolve(elements.canonical)
        text = main_text(tree)
        document.words = count_words(text)
        document.text_digest = text_digest(scan.url, document.title, text)
        document.is_shell = document.has_scripts and is_shell(tree, text, document.words, self.rendered)
        if urls.without_index(scan.url).partition("?")[0].endswith("/"):
            # Not of the bytes: a token in an attribute, or the canonical, may differ between two copies.
            targets = [link.written for link in document.links if link.tag in ("a", "frame", "iframe", "img")]
            document.index_digest = zlib.crc32(text, zlib.crc32(ascii([document.title, targets]).encode()))
        if self.signs:
            document.signature = sign(scan.url, document.title or "", text, tree, document.links, scan.resolve).encode()
        if "text" in self.facts and document.words:
            from crawlkit.parsing.minhash import signature

            document.text_signature = signature(without_punctuation(text))

    def _inner_links(self, elements: Elements, nesting: int) -> list[Link]:
        links = []
        for html, (line, column) in elements.inner_pages if nesting < _MAX_SRCDOC_NESTING else ():
            for link in self.links_in(html, nesting + 1):
                if not link.url.strip().startswith("#"):
                    link.flags &= ~REFRESH
                    link.column = column if link.line == 1 else None
                    link.line = line and link.line and line + link.line - 1
                    links.append(link)
        return links

    def _headers(self, scan: Scan, headers: Headers) -> None:
        document = scan.document
        for value in headers.get(_ROBOTS, ()):
            self._obey(scan, header_text(value))
        scan.upgrades_requests |= upgrades_requests(_joined(headers, _POLICY))
        scan.link_flags |= NO_REFERRER if hides_referrer(_joined(headers, _REFERRER)) else 0
        related = links_in_header(_joined(headers, _LINK))
        pages = [(target, rel) for target, rel, codes in related if names_a_page(rel, bool(codes))]
        canonical = next((target for target, rel in pages if "canonical" in rel), None)
        if canonical and document.canonical in (None, scan.url):
            document.canonical = urls.identity(canonical, scan.url) or document.canonical
        found = [(target, CLICKABLE) for target, _ in pages]
        if refresh := parse_refresh(header_text(headers.get(_REFRESH, [b""])[0])):
            for link in document.links:  # it comes before any `meta`
                link.flags &= ~REFRESH
            found.append((refresh.url, CLICKABLE | (REFRESH if refresh.is_instant else 0)))
        for written, flags in found if self.tags.refresh else ():
            if written:  # A header is read before any base element is.
                document.links.append(Link(_rebased(scan.url, [written], written), "", "header", None, written, flags))

    def _obey(self, scan: Scan, directives: str) -> None:
        """A sitemap is for search engines, so their `noindex` counts too. Their `nofollow` is not meant for us."""
        scan.document.noindex |= "noindex" in robots_directives(directives, (self.agent, *_SEARCH_ENGINES))
        scan.link_flags |= NOFOLLOW if "nofollow" in robots_directives(directives, (self.agent,)) else 0


def _apply_policies(scan: Scan) -> None:
    if scan.link_flags:
        for link in scan.document.links:
            link.flags |= scan.link_flags
    if scan.upgrades_requests:
        upgrade(scan.document.links, scan.url, scan.base, scan.codec)


def _note_what_it_is(scan: Scan) -> None:
    document = scan.document
    document.is_markup = media.begins_with_a_tag(scan.body)
    if refresh := next((link for link in document.links if link.flags & REFRESH), None):
        document.refreshes = urls.identity(refresh.url, scan.base) not in (None, scan.url)


def _joined(headers: Headers, name: bytes) -> str:
    return ", ".join(map(header_text, headers.get(name, ())))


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
