"""The links in a page's elements, as written, and what its `meta` and `link` elements say."""

import re
from collections.abc import Container, Iterable
from functools import lru_cache
from itertools import chain

from turbohtml import Element

from crawlkit.parsing import tags as tag_sets
from crawlkit.parsing.css import css_urls
from crawlkit.parsing.directives import hides_referrer, names_a_page, parse_refresh, srcset_urls, upgrades_requests
from crawlkit.parsing.html.actions import action_flags
from crawlkit.parsing.html.regions import region_flags
from crawlkit.parsing.html.trees import Tree
from crawlkit.parsing.import_maps import import_map_urls
from crawlkit.parsing.long_work import steps
from crawlkit.parsing.tags import Pair, TagSet
from crawlkit.urls.link import ASSET, CLICKABLE, LOADED, NO_REFERRER, NOFOLLOW, REFRESH, Link

MAX_TEXT = 200
_NODES_IN_A_STEP = 5000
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


def _having(names: Iterable[str]) -> str:
    return ",".join("[" + name.replace(".", r"\.").replace(":", r"\:") + "]" for name in sorted(names))


@lru_cache(maxsize=32)
def _selector(tags: TagSet, base_tag: Pair) -> str:
    names = {name for _, name in tags.pairs} | {"href", base_tag[1]}
    names |= {"srcdoc"} if tags.refresh else set()
    names |= {"style"} if tags.assets else set()
    return f"{_having(names)},meta{',style,script[type=importmap i]' if tags.assets else ''}"


@lru_cache(maxsize=32)
def _unusual_on_a(tags: TagSet) -> frozenset[str]:
    """The attributes that make an `a` element more than its `href`."""
    return frozenset(
        {"rel", "style", "referrerpolicy", *(name for tag, name in tags.pairs if tag in ("a", "*"))} - {"href"}
    )


class Elements:
    def __init__(
        self, tree: Tree, tags: TagSet, base_tag: Pair, own_places: Container[str] = (), actions: bool = False
    ) -> None:
        """Links that are only a fragment in `own_places` are left out, unless there is a base element."""
        self._tags, self._base_tag, self._actions = tags, base_tag, actions
        self._region = 0  # of the element being read
        self.links: list[Link] = []
        self.bases: list[str] = []
        self.canonical: str | None = None
        self.upgrades_requests = False
        self._refreshed = False
        self.metas: list[tuple[str, str]] = []  # lower-case name, content
        self.inner_pages: list[tuple[str, Position]] = []  # each srcdoc
        self._read(tree, () if own_places and tree.find(base_tag[0]) else own_places)

    def _read(self, tree: Tree, own_places: Container[str]) -> None:
        selector = _selector(self._tags, self._base_tag)
        region_of = region_flags(tree, selector).get
        plain_a, is_usual = ("a" if ("a", "href") in self._tags.pairs else None), _unusual_on_a(self._tags).isdisjoint
        links, nodes = self.links, tree.select(selector)
        for node in chain.from_iterable(nodes[step] for step in steps(len(nodes), _NODES_IN_A_STEP)):
            href, region = node.attr("href"), region_of(node, 0) | (self._actions and action_flags(node))
            if href and node.tag == plain_a and is_usual(node.attrs):  # nearly every link there is
                if href not in own_places:
                    line, column = _position(node, "href")
                    text = _tidy(node.text[:_MAX_RAW_TEXT]) or _label(node)
                    links.append(Link(href, text, "a", line, href, CLICKABLE | region, "", column))
            else:
                self._region = region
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
                self.inner_pages.append((_value(node, name), _position(node, name)))
        if tag == "meta":
            self._meta(node)
        elif tag == "style" and self._tags.assets:
            self._add_from_text(node, css_urls(node.text))
        elif tag == "script" and self._tags.assets and _value(node, "type").lower() == "importmap":
            self._add_from_text(node, import_map_urls(node.text))

    def _attribute(self, node: Element, tag: str, name: str) -> None:
        value = _value(node, name)
        flags = LOADED if (tag, name) in tag_sets.LOADED else 0
        if (tag, name) in tag_sets.CLICKABLE or (not flags and (tag, name) not in tag_sets.MENTIONED):
            flags |= CLICKABLE  # whatever a user names may lead to a page
        if (tag, name) in tag_sets.ASSETS and (
            tag != "script" or _RUN_AS_SCRIPT.fullmatch(_value(node, "type").lower())
        ):
            flags |= ASSET
        flags |= _wishes(node)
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
        href, rel = _value(node, "href"), _rel(node)
        if not href.strip():
            return
        if "canonical" in rel and not (node.closest("head") and not node.closest("template")):
            rel.remove("canonical")  # search engines ignore it there, since a visitor may have written it
        if "canonical" in rel:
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
        name, header = _value(node, "name").strip().lower(), _value(node, "http-equiv").strip().lower()
        self.metas.append((name, content))
        if header == "refresh" and self._tags.refresh:
            self._refresh(node, content)
        elif header == "content-security-policy" and node.closest("head"):
            self.upgrades_requests |= upgrades_requests(content)
        elif self._tags.assets and _PREVIEW_IMAGES & {name, _value(node, "property").lower()}:
            self._add(filter(str.strip, [content]), node, "content", ASSET)

    def _refresh(self, node: Element, content: str) -> None:
        """Browsers obey the first one. One in `noscript` is for the few visitors who have scripts off."""
        if refresh := parse_refresh(content):
            is_obeyed = not self._refreshed and not node.closest("noscript,template")
            self._refreshed |= is_obeyed
            flags = CLICKABLE | (REFRESH if is_obeyed and refresh.is_instant else 0)
            self._add(filter(None, [refresh.url]), node, "content", flags)

    def _add_from_text(self, node: Element, found: Iterable[tuple[str, int, int]]) -> None:
        """`found` has the URLs in an element's text, with their lines and columns in that text."""
        location = node.source_location
        for url, line, column in found:
            if location:
                column += location.start_tag.end_col if line == 1 else 0
                line += location.start_tag.end_line - 1
            self.links.append(Link(url, "", node.tag, line, url, LOADED | ASSET | self._region, "", column))

    def _add(self, urls: Iterable[str], node: Element, name: str, flags: int, text: str = "") -> None:
        if urls := list(urls):
            tag, (line, column) = node.tag.lower(), _position(node, name)
            self.links += [Link(url, text, tag, line, url, flags | self._region, "", column) for url in urls]


def _position(node: Element, name: str) -> Position:
    """Where an attribute begins. An unclosed element that the parser repeats only knows where its tag does."""
    if (location := node.source_location) and (span := location.attrs.get(name)):
        return span[0], span[1] + 1
    position = node.position
    return (position[0], position[1] + 1) if position else (None, None)


@lru_cache(maxsize=2048)  # a menu's texts come again on every page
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
