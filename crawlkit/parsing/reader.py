"""The reader: from a response, as plain data, to its `Document`."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

from crawlkit import urls
from crawlkit.parsing import charsets, facts, media, scripts
from crawlkit.parsing.assets import css_urls
from crawlkit.parsing.audit import SECURITY_HEADERS, read_audit_facts
from crawlkit.parsing.document import Document
from crawlkit.parsing.headers import (
    Headers,
    header_text,
    hides_referrer,
    joined,
    links_in_header,
    names_a_page,
    parse_refresh,
    robots_directives,
    upgrades_requests,
)
from crawlkit.parsing.links import LinkFinder, has_wrapped_links
from crawlkit.parsing.long_work import steps
from crawlkit.parsing.references import undefined_references
from crawlkit.parsing.scan import Received, Scan, Scripted
from crawlkit.parsing.tags import Pair, TagSet, parse_pair
from crawlkit.parsing.trees import parse, parse_page
from crawlkit.urls.anchors import is_missing
from crawlkit.urls.link import ASSET, CLICKABLE, LOADED, NO_REFERRER, NOFOLLOW, REDIRECT, REFRESH, SAME_PAGE, Link
from crawlkit.urls.outcomes import REDIRECT_STATUSES
from crawlkit.urls.parameters import Unwanted, drop_session_ids
from crawlkit.urls.resolver import resolve_links, trim, upgrade
from crawlkit.urls.routes import SCRIPT_REDIRECT, is_same_page, keep_routes

if TYPE_CHECKING:
    from crawlkit.options import Options

__all__ = ["Reader", "Received", "Scripted"]

_LINKS_IN_A_STEP = 20_000
_ROBOTS, _LINK, _REFRESH = b"X-Robots-Tag", b"Link", b"Refresh"
_POLICY, _REFERRER = b"Content-Security-Policy", b"Referrer-Policy"
_SEARCH_ENGINES = ("googlebot", "bingbot", "msnbot")
# Cloudflare's stand-in for `mailto:`, which its script turns back, and the hidden links of its maze for bots.
_NEVER_VISITED = ("/cdn-cgi/l/email-protection", "/cdn-cgi/content?id=")


@dataclass
class Reader:
    """Reads responses. It is only a few settings, so it is cheap to pickle and to send to another process.

    `read` is `scan`, `resolve` and `finish`. A caller that has a user's extractors and transformers calls those
    three itself, and runs them in between.
    """

    tags: TagSet
    facts: frozenset[str] = frozenset()  # what to read beyond that which every crawl needs; see `of`
    base_tag: Pair = ("base", "href")
    last_base: bool = False
    base_headers: tuple[bytes, ...] = ()  # in title case, highest priority first
    agent: str = "crawlkit"  # in lower case
    render: bool = False
    columns: bool = True  # whether every link needs its column. Only a user's code looks at those
    unwanted: Unwanted = field(default_factory=Unwanted)
    extract: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, options: "Options", columns: bool = True) -> Self:
        """The reader of a crawl. Its `facts` are the `reads` of the checks that are on, and what options ask for."""
        from crawlkit.inputs.kinds import input_of  # a process that is given its reader needs neither of these
        from crawlkit.options.checks import facts_to_read

        wanted = {
            "external_anchors": options.check_external_anchors,
            "signature": options.detect_traps and input_of(options).is_live,
            "not_found": input_of(options).is_built,  # a repository answers 404 for what it does not have
            "actions": options.has_credentials,
            "content": options.content,
        }
        return cls(
            tags=TagSet.parse(options.tags),
            facts=facts_to_read(options) | {name for name, is_wanted in wanted.items() if is_wanted},
            base_tag=parse_pair(options.base_tag),
            last_base=options.base_choice == "last",
            base_headers=tuple(name.encode().title() for name in options.base_headers),
            agent=options.robots_agent.lower(),
            render=options.render,
            columns=columns,
            unwanted=Unwanted(tuple(options.drop_params), options.ignore_query),
            extract=dict(options.extract),
        )

    def read(self, page: Received) -> Document:
        """Read a response that is in scope. Raises `ValueError` for markup that would take too long to parse."""
        if page.status in REDIRECT_STATUSES:
            return self._read_redirect(page)
        if not 200 <= page.status < 300:
            return Document()
        scan = self.scan(page)
        return self.finish(scan, self.resolve(scan, scan.document.links))

    def read_external(self, page: Received) -> Document:
        """Read a 2xx response that is out of scope, of which only `noindex` and the anchors are kept."""
        try:
            scan = replace(self, facts=self.facts & {"anchors"}, columns=False).scan(page)
        except ValueError:
            return Document()
        document = Document(noindex=scan.document.noindex)
        if "external_anchors" in self.facts and scan.tree is not None:
            document.anchors = scripts.external_anchors(scan.tree, scan.document.anchors or [])
        return document

    def scan(self, page: Received) -> Scan:
        """Parse a 2xx response, and read its facts and its links as they are written."""
        url = page.url.partition("#")[0]
        scan = Scan(page, url, self._base_of(page, url), Document(header_digest=self.header_digest(page.headers)))
        document = scan.document
        media_type = media.type_of(page.headers, page.body)
        if media_type in media.HTML_TYPES:
            self._scan_page(scan, media_type)
        elif media_type == media.CSS and self.tags.assets:
            _scan_stylesheet(scan)
        if document.header_digest:
            self._scan_headers(scan)
        if "markup" in self.facts:
            read_audit_facts(scan)
        if scan.link_flags:
            for link in document.links:
                link.flags |= scan.link_flags
        if scan.upgrades_requests:
            upgrade(document.links, url, scan.base, scan.codec)
        if refresh := next((link for link in document.links if link.flags & REFRESH), None):
            document.refreshes = urls.identity(refresh.url, scan.base) not in (None, url)
        return scan

    def resolve(self, scan: Scan, links: list[Link]) -> list[Link]:
        """Make the links absolute and normal, in steps between which the work on a large page can be given up."""
        resolved = []
        for step in steps(len(links), _LINKS_IN_A_STEP):
            resolved += scan.resolve_links(trim(links[step]))
        return resolved

    def finish(self, scan: Scan, links: list[Link]) -> Document:
        """Complete the document with its resolved links, and with the facts that are slow to read."""
        document, scripted = scan.document, scan.page.scripted
        self.clean(links)
        if self.render and scan.tree is not None:
            tree = scan.tree
            scripts.restore_docsify_anchors(tree, links, scan.url)
            keep_routes(links, scan.url + self._route_of(scan.page), lambda name: tree.find(id=name) is not None)
        if scripted:
            links = links + self._script_redirect(scan, scripted.moved_to, links)
            links += [Link(url, tag="fetch", written=url, flags=LOADED) for url in scripted.failed_loads]
        if "anchors" in self.facts:  # a link within the page is kept only to be reported
            anchors = set(document.anchors or ())
            document.links = [
                link for link in links if not link.flags & SAME_PAGE or is_missing(link.fragment, anchors)
            ]
        else:
            document.links = [link for link in links if not link.flags & SAME_PAGE]
        if scan.tree is not None:
            if b"xref " in scan.page.body:
                document.links += undefined_references(scan.tree)
            facts.inspect(scan, scan.tree, self.facts, self.extract)
        return document

    def clean(self, links: list[Link]) -> list[Link]:
        """Drop session ids and the unwanted parameters from resolved links, in place."""
        return self.unwanted.drop(drop_session_ids(links))

    def links_in(self, html: str) -> list[Link]:
        """The links, as written, of a piece of markup that takes its base from the page around it."""
        return LinkFinder(self.tags, self.base_tag, "actions" in self.facts).find(parse(html))

    def header_digest(self, headers: Headers) -> int:
        """A digest of the headers that `scan` reads, Content-Type aside, or 0 if there are none."""
        names = [_ROBOTS, _LINK, _REFRESH, _REFERRER, *self.base_headers]
        if "markup" in self.facts:
            names += SECURITY_HEADERS
        read = [(name, headers[name]) for name in names if name in headers]
        if _POLICY in headers and upgrades_requests(joined(headers, _POLICY)):
            read.append((_POLICY, []))  # the rest of it may hold a nonce
        return zlib.crc32(repr(read).encode()) + 1 if read else 0

    def _read_redirect(self, page: Received) -> Document:
        """A redirect is a resource with one link."""
        location = header_text(next(iter(page.headers.get(b"Location", ())), b""))
        if not location:
            return Document()
        url = page.requested or page.url
        links = resolve_links([Link(location, tag="redirect", written=location, flags=REDIRECT)], url, url)
        for link in links:
            link.flags &= ~SAME_PAGE
            if self.render and not (link.fragment or link.malformed) and urls.site(link.url) == urls.site(url):
                link.url += self._route_of(page)  # a browser carries it over
        return Document(links)

    def _base_of(self, page: Received, url: str) -> str:
        """The base before any base element. Relative links inherit the spelling that the page was requested in."""
        requested = page.requested.partition("#")[0]
        base = requested if requested not in ("", url) and urls.identity(requested) == url else url
        for name in reversed(self.base_headers):
            if values := page.headers.get(name):
                base = _joined_url(header_text(values[0]), base) or base
        return base

    def _scan_page(self, scan: Scan, media_type: str | None) -> None:
        page, document = scan.page, scan.document
        tree, document.charset = parse_page(page.body, media.content_type(page.headers), media_type)
        scan.tree = tree
        scan.codec = charsets.query_codec(document.charset)
        document.anchors = facts.anchors(tree) if "anchors" in self.facts else []

        finder = LinkFinder(self.tags, self.base_tag, "actions" in self.facts)
        own_anchors = document.anchors if scan.base == scan.url else ()
        tag_lines = not self.columns and not has_wrapped_links(page.body, document.charset)
        document.links = finder.find(tree, own_anchors, tag_lines)
        if b"/cdn-cgi/" in page.body:
            document.links = [link for link in document.links if not any(path in link.url for path in _NEVER_VISITED)]
        scan.upgrades_requests = finder.upgrades_requests
        if finder.bases:
            scan.base = _joined_url(finder.bases[-1 if self.last_base else 0], scan.base) or scan.base
        if finder.canonical:
            document.canonical = scan.resolve(finder.canonical)
        for name, content in finder.metas:
            self._read_meta(scan, name, content)
        facts.describe(scan, tree, self.facts, self.render)

    def _read_meta(self, scan: Scan, name: str, content: str) -> None:
        if name == "description":
            scan.document.description = scan.document.description or facts.tidy(content)
        elif name in ("robots", self.agent):
            self._obey_robots(scan, content)
        elif name in _SEARCH_ENGINES:
            scan.document.noindex |= "noindex" in robots_directives(content, _SEARCH_ENGINES)
        elif name == "referrer" and hides_referrer(content):
            scan.link_flags |= NO_REFERRER

    def _scan_headers(self, scan: Scan) -> None:
        headers, document = scan.page.headers, scan.document
        for value in headers.get(_ROBOTS, ()):
            self._obey_robots(scan, header_text(value))
        scan.upgrades_requests |= upgrades_requests(joined(headers, _POLICY))
        if hides_referrer(joined(headers, _REFERRER)):
            scan.link_flags |= NO_REFERRER

        pages = [
            link for link in links_in_header(joined(headers, _LINK)) if names_a_page(link.rel, bool(link.hreflang))
        ]
        canonical = next((link.target for link in pages if "canonical" in link.rel and not link.hreflang), None)
        if canonical and document.canonical in (None, scan.url):
            document.canonical = urls.identity(canonical, scan.url) or document.canonical
        found = [(link.target, CLICKABLE) for link in pages]
        if refresh := parse_refresh(header_text(headers.get(_REFRESH, [b""])[0])):
            for link in document.links:  # the header comes before any `meta`
                link.flags &= ~REFRESH
            found.append((refresh.url, CLICKABLE | (REFRESH if refresh.is_instant else 0)))
        for written, flags in found:
            if written and self.tags.refresh:
                url = _joined_url(written, scan.url) or written  # a header is read before any base element is
                document.links.append(Link(url, tag="header", written=written, flags=flags))

    def _obey_robots(self, scan: Scan, directives: str) -> None:
        """Note `noindex` and `nofollow`. A sitemap is for search engines, so their `noindex` counts too."""
        if "noindex" in robots_directives(directives, (self.agent, *_SEARCH_ENGINES)):
            scan.document.noindex = True
        if "nofollow" in robots_directives(directives, (self.agent,)):
            scan.link_flags |= NOFOLLOW

    def _route_of(self, page: Received) -> str:
        """The route that a rendered page was requested with, from its `#`. Empty if there is none."""
        _, mark, route = (page.requested or page.url).partition("#")
        return mark + route if self.render else ""

    def _script_redirect(self, scan: Scan, address: str | None, links: list[Link]) -> list[Link]:
        """The link that the page's scripts follow at once, if they send every visitor to another page."""
        if not address or scan.document.refreshes:
            return []
        here = scan.url + self._route_of(scan.page)
        moves = scan.resolve_links([Link(address, tag=SCRIPT_REDIRECT, written=address, flags=CLICKABLE | REFRESH)])
        keep_routes(self.clean(moves), here, lambda name: False)
        if not moves or moves[0].malformed or is_same_page(here, moves[0].url):
            return []
        if any(link.tag in ("meta", "header") and link.url == moves[0].url for link in links):
            return []  # it was a refresh with a delay
        scan.document.refreshes = True
        return moves


def _scan_stylesheet(scan: Scan) -> None:
    page, document = scan.page, scan.document
    document.charset = charsets.charset_of(page.body, media.content_type(page.headers), media.CSS)
    scan.codec = charsets.query_codec(document.charset)
    document.is_markup = media.begins_with_a_tag(page.body)
    document.links = [
        Link(url, tag="css", line=line, written=url, flags=LOADED | ASSET, column=column)
        for url, line, column in css_urls(scan.text)
    ]


def _joined_url(reference: str, base: str) -> str | None:
    """The reference resolved against the base, or None if a browser would not take it as a base."""
    try:
        url = urls.join(reference, base)
    except ValueError:
        return None
    return None if url.startswith(("data:", "javascript:")) else url
