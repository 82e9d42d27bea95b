"""The links in a page's elements, as written, and what its `meta` and `link` elements say."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from turbohtml import Element

from crawlkit.parsing import tags as tag_sets
from crawlkit.parsing.assets import css_urls, import_map_urls, srcset_urls
from crawlkit.parsing.headers import hides_referrer, names_a_page, parse_refresh, upgrades_requests
from crawlkit.parsing.link_flags import action_flags, region_flags
from crawlkit.parsing.long_work import steps
from crawlkit.parsing.tags import Pair, TagSet
from crawlkit.parsing.trees import Tree, parse
from crawlkit.urls.link import ASSET, CLICKABLE, LOADED, NO_REFERRER, NOFOLLOW, REFRESH, Link

MAX_TEXT = 200
_NODES_IN_A_STEP = 5000
_MAX_SRCDOC_NESTING = 5
_MAX_RAW_TEXT = 5000  # before spaces are collapsed

Position = tuple[int, int] | tuple[None, None]  # line and column, both from 1

# No visitor loads these: connection hints, endpoints for other programs, and names of vocabularies.
_NEVER_LOADED_RELS = {
    *("preconnect", "dns-prefetch", "shortlink", "profile", "pingback", "trackback", "webmention", "hub"),
    *("http://webmention.org/", "edituri", "wlwmanifest", "https://api.w.org/", "micropub", "microsub"),
    *("authorization_endpoint", "token_endpoint", "openid.server", "openid2.provider", "schema.dc", "schema.dcterms"),
}
_ASSET_RELS = {"stylesheet", "icon", "apple-touch-icon", "modulepreload"}
_ASSET_KINDS = {"font", "image", "script", "style"}  # of a preload
_LOADING_RELS = _ASSET_RELS | {"manifest", "preload", "prefetch"}
_RUN_AS_SCRIPT = re.compile("|module|.*(?:java|ecma)script.*")
_PREVIEW_IMAGES = {"og:image", "og:image:url", "og:image:secure_url", "twitter:image"}
_SELF_EXPLAINING = ("alt", "aria-label", "title")

# The start tag of an `a` element that does not end on the line where it begins, unless `href` comes first.
_WRAPPED_A = re.compile(rb"""<[aA](?! href=)[\s/](?:(?<=[\r\n])|(?:[^>"'\r\n]++|"[^"\r\n]*+"|'[^'\r\n]*+')*+(?!>))""")


def has_wrapped_links(body: bytes, charset: str) -> bool:
    """Whether the `href` of an `a` element may be on a later line than its tag."""
    return charset.startswith("utf-16") or bool(_WRAPPED_A.search(body))


@lru_cache(maxsize=32)
def _selector(tags: TagSet, base_tag: Pair) -> str:
    """The CSS selector of every element that may hold a link or speak for the page."""
    attributes = {name for _, name in tags.pairs} | {"href", base_tag[1]}
    elements = ["meta"]
    if tags.refresh:
        attributes.add("srcdoc")
    if tags.assets:
        attributes.add("style")
        elements += ["style", "script[type=importmap i]"]
    escaped = [name.replace(".", r"\.").replace(":", r"\:") for name in sorted(attributes)]
    return ",".join([*(f"[{name}]" for name in escaped), *elements])


@lru_cache(maxsize=32)
def _unusual_on_a(tags: TagSet) -> frozenset[str]:
    """The attributes that make an `a` element more than its `href`."""
    return frozenset(
        {"rel", "style", "referrerpolicy", *(name for tag, name in tags.pairs if tag in ("a", "*"))} - {"href"}
    )


class LinkFinder:
    """Finds the links of one page, and notes what its `base`, `link` and `meta` elements say on the way."""

    def __init__(self, tags: TagSet, base_tag: Pair, flags_actions: bool = False, nesting: int = 0) -> None:
        self._tags = tags
        self._base_tag = base_tag
        self._flags_actions = flags_actions
        self._nesting = nesting  # of `srcdoc` in `srcdoc`
        self._flags = 0  # that the element being read gives to its links
        self._has_refresh = False
        self._links: list[Link] = []
        self._inner_links: list[Link] = []
        self.bases: list[str] = []
        self.canonical: str | None = None
        self.upgrades_requests = False
        self.metas: list[tuple[str, str]] = []  # lower-case name, content

    def find(self, tree: Tree, own_anchors: Collection[str] = (), tag_lines: bool = False) -> list[Link]:
        """The links as written, in the page's order, and then those of its `srcdoc` frames.

        A link that is only the fragment of one of `own_anchors` is left out, unless there is a base element. A manual
        has more of those than of links to other pages, and they need no more work.

        With `tag_lines`, a plain `a` element gets the line of its tag and no column, which saves up to a fifth.
        """
        has_base = own_anchors and tree.find(self._base_tag[0])
        own_fragments = set() if has_base else {f"#{name}" for name in own_anchors}
        selector = _selector(self._tags, self._base_tag)
        regions = region_flags(tree, selector)
        nodes = tree.select(selector)
        for step in steps(len(nodes), _NODES_IN_A_STEP):
            self._read(nodes[step], regions, own_fragments, tag_lines)
        return self._links + self._inner_links

    def _read(
        self, nodes: list[Element], regions: dict[Element, int], own_fragments: set[str], tag_lines: bool
    ) -> None:
        reads_a = ("a", "href") in self._tags.pairs
        unusual = _unusual_on_a(self._tags)
        for node in nodes:
            href = node.attr("href")
            is_plain = reads_a and node.tag == "a" and unusual.isdisjoint(node.attrs)
            if is_plain and href in own_fragments:
                continue
            flags = regions.get(node, 0)
            if self._flags_actions:
                flags |= action_flags(node)
            if is_plain and href:  # nearly every link there is
                line, column = (node.source_line, None) if tag_lines else _position(node, "href")
                text = _tidy(node.text[:_MAX_RAW_TEXT]) or _label(node)
                self._links.append(Link(href, text, "a", line, href, CLICKABLE | flags, "", column))
            else:
                self._flags = flags
                self._element(node, node.tag.lower())

    def _element(self, node: Element, tag: str) -> None:
        pairs = self._tags.pairs
        if tag == self._base_tag[0] and (base := node.attr(self._base_tag[1])) is not None:
            self.bases.append(base)
        for name in node.attrs:
            if tag == "link" and name == "href":
                self._link_element(node)
            elif (tag, name) in pairs or ("*", name) in pairs:
                self._attribute(node, tag, name)
            elif name == "style" and self._tags.assets:
                self._add([url for url, _, _ in css_urls(_value(node, name))], node, name, LOADED | ASSET)
            elif name == "srcdoc" and tag == "iframe" and self._tags.refresh:
                self._srcdoc(node)
        if tag == "meta":
            self._meta(node)
        elif tag == "style" and self._tags.assets:
            self._add_from_text(node, css_urls(node.text))
        elif tag == "script" and self._tags.assets and _value(node, "type").lower() == "importmap":
            self._add_from_text(node, import_map_urls(node.text))

    def _attribute(self, node: Element, tag: str, name: str) -> None:
        value = _value(node, name)
        flags = _role(node, tag, name) | _wishes(node)
        if name.endswith("srcset"):
            values: Iterable[str] = srcset_urls(value)
        elif name == "ping":
            values = value.split()
        elif tag in ("a", "area"):
            values = [value]
        else:
            values = [value] if value.strip()[:1] not in ("", "#") else []
        text = _tidy(node.text[:_MAX_RAW_TEXT]) if tag == "a" else ""
        self._add(values, node, name, flags, text or _label(node))

    def _link_element(self, node: Element) -> None:
        href = _value(node, "href")
        rel = _rel(node)
        if not href.strip():
            return
        if "canonical" in rel and not (node.closest("head") and not node.closest("template")):
            rel.remove("canonical")  # search engines ignore it there, since a visitor may have written it
        if "canonical" in rel and not version_attribute(node):
            self.canonical = self.canonical or href
        named = ("link", "href") in self._tags.pairs or ("*", "href") in self._tags.pairs
        if names_a_page(rel, bool(node.attr("hreflang"))) and (named or self._tags.refresh):
            self._add([href], node, "href", CLICKABLE | _wishes(node))
        elif named and not (rel and rel <= _NEVER_LOADED_RELS):
            is_asset = rel & _ASSET_RELS or ("preload" in rel and _value(node, "as").lower() in _ASSET_KINDS)
            flags = (LOADED if rel & _LOADING_RELS else 0) | (ASSET if is_asset else 0)
            self._add([href], node, "href", flags | _wishes(node))

    def _meta(self, node: Element) -> None:
        content = node.attr("content")
        if not content:
            return
        name = _value(node, "name").strip().lower()
        header = _value(node, "http-equiv").strip().lower()
        self.metas.append((name, content))
        if header == "refresh" and self._tags.refresh:
            self._refresh(node, content)
        elif header == "content-security-policy" and node.closest("head"):
            self.upgrades_requests |= upgrades_requests(content)
        elif self._tags.assets and _PREVIEW_IMAGES & {name, _value(node, "property").lower()}:
            self._add(filter(str.strip, [content]), node, "content", ASSET)

    def _refresh(self, node: Element, content: str) -> None:
        """Add the link of a refresh. Browsers obey the first, and one in `noscript` only if scripts are off."""
        if refresh := parse_refresh(content):
            is_obeyed = not self._has_refresh and not node.closest("noscript,template")
            self._has_refresh |= is_obeyed
            flags = CLICKABLE | (REFRESH if is_obeyed and refresh.is_instant else 0)
            self._add(filter(None, [refresh.url]), node, "content", flags)

    def _srcdoc(self, node: Element) -> None:
        """Add the links of the page inside a frame, at their lines in the outer page."""
        if self._nesting >= _MAX_SRCDOC_NESTING:
            return
        line, column = _position(node, "srcdoc")
        finder = LinkFinder(self._tags, self._base_tag, self._flags_actions, self._nesting + 1)
        for link in finder.find(parse(_value(node, "srcdoc"))):
            if not link.url.strip().startswith("#"):
                link.flags &= ~REFRESH
                link.column = column if link.line == 1 else None
                link.line = line + link.line - 1 if line and link.line else None
                self._inner_links.append(link)

    def _add_from_text(self, node: Element, found: Iterable[tuple[str, int, int]]) -> None:
        """Add the URLs that were found in an element's text, each with its line and column in that text."""
        location = node.source_location
        for url, line, column in found:
            if location:
                if line == 1:
                    column += location.start_tag.end_col
                line += location.start_tag.end_line - 1
            self._links.append(Link(url, "", node.tag, line, url, LOADED | ASSET | self._flags, "", column))

    def _add(self, urls: Iterable[str], node: Element, name: str, flags: int, text: str = "") -> None:
        for url in urls:
            line, column = _position(node, name)
            self._links.append(Link(url, text, node.tag.lower(), line, url, flags | self._flags, "", column))


def version_attribute(canonical: Element) -> str | None:
    """The attribute by which a canonical `link` suggests another version of the page, so that Google ignores it."""
    return next((name for name in ("hreflang", "lang", "media", "type") if _value(canonical, name).strip()), None)


def _role(node: Element, tag: str, name: str) -> int:
    """The `CLICKABLE`, `LOADED` and `ASSET` flags of an attribute. Whatever a user names may lead to a page."""
    pair = tag, name
    flags = LOADED if pair in tag_sets.LOADED else 0
    if pair in tag_sets.CLICKABLE or (pair not in tag_sets.LOADED and pair not in tag_sets.MENTIONED):
        flags |= CLICKABLE
    if pair in tag_sets.ASSETS and (tag != "script" or _RUN_AS_SCRIPT.fullmatch(_value(node, "type").lower())):
        flags |= ASSET
    return flags


def _position(node: Element, name: str) -> Position:
    """Where an attribute begins. An unclosed element that the parser repeats only knows where its tag does."""
    if (location := node.source_location) and (span := location.attrs.get(name)):
        return span[0], span[1] + 1
    position = node.position
    return (position[0], position[1] + 1) if position else (None, None)


def _tidy(text: str) -> str:
    return " ".join(text.split())[:MAX_TEXT]


def _value(node: Element, name: str) -> str:
    return node.attr(name) or ""


def _rel(node: Element) -> set[str]:
    return set(_value(node, "rel").lower().replace(",", " ").split())


def _wishes(node: Element) -> int:
    """The flags for what an element asks of those who follow it."""
    rel = _rel(node)
    is_private = "noreferrer" in rel or hides_referrer(_value(node, "referrerpolicy"))
    return (NOFOLLOW if "nofollow" in rel else 0) | (NO_REFERRER if is_private else 0)


def _label(node: Element) -> str:
    """What stands for the text of a link that has none."""
    image = node.select_one("img[alt]") if node.tag == "a" else None
    labels = [image.attr("alt") if image else None, *map(node.attr, _SELF_EXPLAINING)]
    return _tidy(next(filter(None, labels), "")[:_MAX_RAW_TEXT])
