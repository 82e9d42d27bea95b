"""The links in a page's elements, as written, and what its `meta` and `link` elements say."""

from collections.abc import Container, Iterable
from functools import lru_cache

from turbohtml import Element

from crawlkit.links.link import CLICKABLE, LOADED, NOFOLLOW, Link
from crawlkit.parsing import tags as tag_sets
from crawlkit.parsing.css import css_urls
from crawlkit.parsing.directives import refresh_url, srcset_urls
from crawlkit.parsing.html.regions import region_flags
from crawlkit.parsing.html.trees import Tree
from crawlkit.parsing.tags import Pair, TagSet

MAX_TEXT = 200
_MAX_RAW_TEXT = 5000  # before spaces are collapsed

Position = tuple[int, int] | tuple[None, None]  # line and column, both from 1

_HINTS = {"preconnect", "dns-prefetch"}
_LOADING_RELS = {"stylesheet", "icon", "apple-touch-icon", "manifest", "preload", "modulepreload", "prefetch"}
_PREVIEW_IMAGES = {"og:image", "og:image:url", "og:image:secure_url", "twitter:image"}
_SELF_EXPLAINING = ("alt", "aria-label", "title")


def _having(names: Iterable[str]) -> str:
    return ",".join("[" + name.replace(".", r"\.").replace(":", r"\:") + "]" for name in sorted(names))


@lru_cache(maxsize=32)
def _selector(tags: TagSet, base_tag: Pair) -> str:
    names = {name for _, name in tags.pairs} | {"href", base_tag[1]}
    names |= {"srcdoc"} if tags.refresh else set()
    names |= {"style"} if tags.assets else set()
    return f"{_having(names)},meta{',style' if tags.assets else ''}"


@lru_cache(maxsize=32)
def _unusual_on_a(tags: TagSet) -> frozenset[str]:
    """The attributes that make an `a` element more than its `href`."""
    return frozenset({"rel", "style", *(name for tag, name in tags.pairs if tag in ("a", "*"))} - {"href"})


class Elements:
    def __init__(self, tree: Tree, tags: TagSet, base_tag: Pair, own_places: Container[str] = ()) -> None:
        """Links that are only a fragment in `own_places` are left out, unless there is a base element."""
        self._tags, self._base_tag = tags, base_tag
        self._region = 0  # of the element being read
        self.links: list[Link] = []
        self.bases: list[str] = []
        self.canonical: str | None = None
        self.metas: list[tuple[str, str]] = []  # lower-case name, content
        self.inner_pages: list[tuple[str, Position]] = []  # each srcdoc
        self._read(tree, () if own_places and tree.find(base_tag[0]) else own_places)

    def _read(self, tree: Tree, own_places: Container[str]) -> None:
        selector = _selector(self._tags, self._base_tag)
        region_of = region_flags(tree, selector).get
        plain_a, is_usual = ("a" if ("a", "href") in self._tags.pairs else None), _unusual_on_a(self._tags).isdisjoint
        links = self.links
        for node in tree.select(selector):
            href = node.attr("href")
            if href and node.tag == plain_a and is_usual(node.attrs):  # nearly every link there is
                if href not in own_places:
                    line, column = _position(node, "href")
                    text = _tidy(node.text[:_MAX_RAW_TEXT]) or _label(node)
                    links.append(Link(href, text, "a", line, href, CLICKABLE | region_of(node, 0), "", column))
            else:
                self._region = region_of(node, 0)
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
                self._add([url for url, _, _ in css_urls(_value(node, name))], node, name, LOADED)
            elif name == "srcdoc" and tag == "iframe" and self._tags.refresh:
                self.inner_pages.append((_value(node, name), _position(node, name)))
        if tag == "meta":
            self._meta(node)
        elif tag == "style" and self._tags.assets:
            self._style_element(node)

    def _attribute(self, node: Element, tag: str, name: str) -> None:
        value = _value(node, name)
        flags = LOADED if (tag, name) in tag_sets.LOADED else 0
        if (tag, name) in tag_sets.CLICKABLE or (not flags and (tag, name) not in tag_sets.MENTIONED):
            flags |= CLICKABLE  # whatever a user names may lead to a page
        if "nofollow" in _rel(node):
            flags |= NOFOLLOW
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
        if "canonical" in rel:
            self.canonical = self.canonical or href
        named = ("link", "href") in self._tags.pairs or ("*", "href") in self._tags.pairs
        if "canonical" in rel and (named or self._tags.refresh):
            self._add([href], node, "href", CLICKABLE)
        elif named and not (rel and rel <= _HINTS):
            flags = (LOADED if rel & _LOADING_RELS else 0) | (NOFOLLOW if "nofollow" in rel else 0)
            self._add([href], node, "href", flags)

    def _meta(self, node: Element) -> None:
        content = node.attr("content")
        if not content:
            return
        name = _value(node, "name").strip().lower()
        self.metas.append((name, content))
        if self._tags.refresh and _value(node, "http-equiv").strip().lower() == "refresh":
            self._add(filter(None, [refresh_url(content)]), node, "content", CLICKABLE)
        elif self._tags.assets and _PREVIEW_IMAGES & {name, _value(node, "property").lower()}:
            self._add(filter(str.strip, [content]), node, "content", 0)

    def _style_element(self, node: Element) -> None:
        for url, line, column in css_urls(node.text):
            if location := node.source_location:
                column += location.start_tag.end_col if line == 1 else 0
                line += location.start_tag.end_line - 1
            self.links.append(Link(url, "", "style", line, url, LOADED | self._region, "", column))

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


def _label(node: Element) -> str:
    """What stands for the text of a link that has none."""
    image = node.select_one("img[alt]") if node.tag == "a" else None
    labels = [image.attr("alt") if image else None, *map(node.attr, _SELF_EXPLAINING)]
    return _tidy(next(filter(None, labels), "")[:_MAX_RAW_TEXT])
