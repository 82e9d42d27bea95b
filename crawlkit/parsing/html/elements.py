"""The links in a page's elements, as written, and what its `meta` and `link` elements say."""

from collections.abc import Container, Iterable
from functools import lru_cache
from itertools import repeat

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawlkit.links.link import CLICKABLE, LOADED, NOFOLLOW, Link
from crawlkit.parsing import tags as tag_sets
from crawlkit.parsing.css import css_urls
from crawlkit.parsing.directives import refresh_url, srcset_urls
from crawlkit.parsing.html.lines import Lines
from crawlkit.parsing.tags import Pair, TagSet

MAX_TEXT = 200
_MAX_RAW_TEXT = 5000  # before spaces are collapsed

Attributes = dict[str, str | None]

_HINTS = {"preconnect", "dns-prefetch"}
_LOADING_RELS = {"stylesheet", "icon", "apple-touch-icon", "manifest", "preload", "modulepreload", "prefetch"}
_PREVIEW_IMAGES = {"og:image", "og:image:url", "og:image:secure_url", "twitter:image"}
_SELF_EXPLAINING = ("alt", "aria-label", "title")


@lru_cache(maxsize=32)
def _selector(tags: TagSet, base_tag: Pair) -> str:
    names = {name.rpartition(":")[2] for _, name in tags.pairs} | {"href", base_tag[1].rpartition(":")[2]}
    names |= {"srcdoc"} if tags.refresh else set()
    names |= {"style"} if tags.assets else set()
    escaped = (name.replace(".", r"\.") for name in sorted(names))
    return f":is({','.join(f'[{name}]' for name in escaped)},meta{',style' if tags.assets else ''})"


@lru_cache(maxsize=32)
def _unusual_on_a(tags: TagSet) -> frozenset[str]:
    """The attributes that make an `a` element more than its `href`."""
    return frozenset({"rel", "style", *(name for tag, name in tags.pairs if tag in ("a", "*"))} - {"href"})


class Elements:
    """Give it the page's tree, or each of its slices in turn."""

    def __init__(self, text: str, tags: TagSet, base_tag: Pair) -> None:
        self._tags, self._base_tag = tags, base_tag
        self._lines = Lines(text)
        self._href_line: int | None = None  # of the element being read, if it is known without a search
        self.links: list[Link] = []
        self.bases: list[str] = []
        self.canonical: str | None = None
        self.metas: list[tuple[str, str]] = []  # lower-case name, content
        self.inner_pages: list[tuple[str, int | None]] = []  # each srcdoc, with its line

    def read(self, tree: LexborHTMLParser, known_places: Container[str] = ()) -> None:
        """Links that are only a fragment in `known_places` are left out, unless there is a base element."""
        nodes = tree.css(_selector(self._tags, self._base_tag))
        tags, attribute_sets = [node.tag for node in nodes], [node.attributes for node in nodes]
        hrefs = [attributes["href"] or "" for attributes in attribute_sets if "href" in attributes]
        lines = iter(self._lines.of_every_href(hrefs) or repeat(None))
        plain_a, is_usual = ("a" if ("a", "href") in self._tags.pairs else None), _unusual_on_a(self._tags).isdisjoint
        known_places = () if self._base_tag[0] in tags else known_places
        links = self.links
        for node, tag, attributes in zip(nodes, tags, attribute_sets, strict=True):
            href = attributes.get("href")
            if href and tag == plain_a and (len(attributes) == 1 or is_usual(attributes)):  # nearly every link there is
                line = next(lines)
                if href not in known_places:
                    text = _tidy(node.text_lexbor()[:_MAX_RAW_TEXT]) or _label(node, attributes)
                    links.append(Link(href, text, "a", line or self._lines.of("href", href), href))
            else:
                self._href_line = next(lines) if "href" in attributes else None
                self._element(node, (tag or "").lower(), attributes)

    def _element(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        pairs = self._tags.pairs
        if tag == self._base_tag[0] and self._base_tag[1] in attributes:
            self.bases.append(attributes[self._base_tag[1]] or "")
        for name, value in attributes.items():
            if tag == "link" and name == "href":
                self._link_element(value or "", attributes)
            elif (tag, name) in pairs or ("*", name) in pairs:
                self._attribute(node, tag, name, value or "", attributes)
            elif value and name == "style" and self._tags.assets:
                self._add([url for url, _ in css_urls(value)], tag, name, value, LOADED)
            elif value and name == "srcdoc" and tag == "iframe" and self._tags.refresh:
                self.inner_pages.append((value, self._lines.of(name, value)))
        if tag == "meta":
            self._meta(attributes)
        elif tag == "style" and self._tags.assets:
            self._style_element(node.text())

    def _attribute(self, node: LexborNode, tag: str, name: str, value: str, attributes: Attributes) -> None:
        flags = LOADED if (tag, name) in tag_sets.LOADED else 0
        if (tag, name) in tag_sets.CLICKABLE or (not flags and (tag, name) not in tag_sets.MENTIONED):
            flags |= CLICKABLE  # whatever a user names may lead to a page
        if "nofollow" in _rel(attributes):
            flags |= NOFOLLOW
        if name.endswith("srcset"):
            values: Iterable[str] = srcset_urls(value)
        elif name == "ping":
            values = value.split()
        elif tag in ("a", "area"):
            values = [value]
        else:
            values = [value] if value.strip()[:1] not in ("", "#") else []
        text = _tidy(node.text_lexbor()[:_MAX_RAW_TEXT]) if tag == "a" else ""
        self._add(values, tag, name, value, flags, text or _label(node, attributes))

    def _link_element(self, href: str, attributes: Attributes) -> None:
        rel = _rel(attributes)
        if not href.strip():
            return
        if "canonical" in rel:
            self.canonical = self.canonical or href
        named = ("link", "href") in self._tags.pairs or ("*", "href") in self._tags.pairs
        if "canonical" in rel and (named or self._tags.refresh):
            self._add([href], "link", "href", href, CLICKABLE)
        elif named and not (rel and rel <= _HINTS):
            flags = (LOADED if rel & _LOADING_RELS else 0) | (NOFOLLOW if "nofollow" in rel else 0)
            self._add([href], "link", "href", href, flags)

    def _meta(self, attributes: Attributes) -> None:
        content = attributes.get("content")
        if not content:
            return
        name = (attributes.get("name") or "").strip().lower()
        self.metas.append((name, content))
        if self._tags.refresh and (attributes.get("http-equiv") or "").strip().lower() == "refresh":
            self._add(filter(None, [refresh_url(content)]), "meta", "content", content, CLICKABLE)
        elif self._tags.assets and _PREVIEW_IMAGES & {name, (attributes.get("property") or "").lower()}:
            self._add(filter(str.strip, [content]), "meta", "content", content, 0)

    def _style_element(self, css: str) -> None:
        if found := list(css_urls(css)):
            first = self._lines.of_text(css)
            self.links += [Link(url, "", "style", first and first + line - 1, url, LOADED) for url, line in found]

    def _add(self, urls: Iterable[str], tag: str, name: str, value: str, flags: int, text: str = "") -> None:
        if urls := list(urls):
            line = (name == "href" and self._href_line) or self._lines.of(name, value)
            self.links += [Link(url, text, tag, line, url, flags) for url in urls]


@lru_cache(maxsize=2048)  # a menu's texts come again on every page
def _tidy(text: str) -> str:
    return " ".join(text.split())[:MAX_TEXT]


def _rel(attributes: Attributes) -> set[str]:
    return set((attributes.get("rel") or "").lower().replace(",", " ").split())


def _label(node: LexborNode, attributes: Attributes) -> str:
    """What stands for the text of a link that has none."""
    image = node.css_first("img[alt]") if node.tag == "a" else None
    labels = [image.attributes.get("alt") if image else None, *map(attributes.get, _SELF_EXPLAINING)]
    return _tidy(next(filter(None, labels), "")[:_MAX_RAW_TEXT])
