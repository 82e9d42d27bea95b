"""The facts about a page that its `Document` keeps. Those that only the audit needs are in `audit`."""

from collections.abc import Container, Mapping
from typing import Any
from zlib import crc32

from crawlkit import urls
from crawlkit.parsing import media, scripts
from crawlkit.parsing.main_text import count_words, main_text, without_punctuation
from crawlkit.parsing.near_duplicates import text_signature
from crawlkit.parsing.not_found import fingerprint, says_not_found
from crawlkit.parsing.scan import Scan
from crawlkit.parsing.trees import Tree

_LONGEST_FACT = 1000
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"000000000")
_ZERO = ord("0")
_WORDS_COMPARED = 200  # pages that differ only further on are taken to be alike, which costs just a probe
_LARGEST_JSON_INTEGER = 2**63 - 1


def describe(scan: Scan, tree: Tree, wanted: Container[str], is_rendered: bool) -> None:
    """Fill the document with what the page's markup and main text say. Its links are still as written."""
    document = scan.document
    title = tree.select_one("title:not(svg *, template *)")
    heading = tree.find("h1")
    text = main_text(tree)

    document.is_html = True
    document.is_markup = media.begins_with_a_tag(scan.page.body)
    document.title = tidy(title.text) if title else None
    document.h1 = tidy(heading.text) if heading else None
    document.words = count_words(text)
    document.text_digest = _text_digest(scan.url, document.title, text)
    document.has_scripts = scripts.has_scripts(tree)
    document.is_shell = document.has_scripts and scripts.is_shell(tree, text, document.words, is_rendered)
    if urls.without_index(scan.url).partition("?")[0].endswith("/"):
        document.index_digest = _index_digest(scan, text)
    if "signature" in wanted:
        from crawlkit.parsing.page_signature import sign

        document.signature = sign(scan.url, document.title or "", text, tree, document.links, scan.resolve).encode()
    if "text" in wanted and document.words:
        document.text_signature = text_signature(without_punctuation(text))


def inspect(scan: Scan, tree: Tree, wanted: Container[str], extract: Mapping[str, str]) -> None:
    """Add the facts that take another pass over the page, and that only a page of the site needs."""
    document = scan.document
    if extract:
        document.fields = _extracted(scan, extract)
    if "markup_errors" in wanted:
        from crawlkit.parsing.markup import markup_errors

        is_xhtml = media.type_of(scan.page.headers, scan.page.body) == media.XHTML
        document.markup_errors = markup_errors(scan.text, is_xhtml)
    if "content" in wanted and scan.page.status == 200:
        from crawlkit.content import blocks, extraction

        document.blocks = blocks.encode(extraction.blocks_of(tree, scan.base))
    if "search_tags" in wanted:
        from crawlkit.parsing.search_tags import read_search_tags

        read_search_tags(scan, tree)
    if "scripted_links" in wanted:
        from crawlkit.parsing.scripted_links import scripted_links

        document.scripted_links = scripted_links(tree)
    if "sketch" in wanted or ("not_found" in wanted and says_not_found(document, tree)):
        document.sketch = fingerprint(tree, scan.url)


def anchors(tree: Tree) -> list[str]:
    """The names that a fragment can lead to. It does not reach into a shadow root."""
    outside = ":not(template *)" if tree.find("template") else ""
    names = [node.attr("id") for node in tree.select(f"[id]{outside}")]
    names += [node.attr("name") for node in tree.select(f"a[name]{outside}")]
    return [name for name in names if name]


def tidy(text: str) -> str | None:
    """The text with its spaces collapsed, cut to a length worth keeping. None if it is empty."""
    return " ".join(text.split())[:_LONGEST_FACT] or None


def _text_digest(url: str, title: str | None, text: bytes) -> int:
    """A digest of how a page begins, which tells whether pages show one text, as they do during maintenance.

    It leaves out the words that hold a digit or the path that was requested.
    """
    shown = (title or "").encode(errors="replace") + b" " + text
    words = shown.translate(_DIGITS_TO_ZERO).split(maxsplit=_WORDS_COMPARED)[:_WORDS_COMPARED]
    words = [word for word in words if _ZERO not in word]
    path = urls.path(url).encode()
    if path != b"/" and path in shown:
        words = [word for word in words if path not in word]
    return crc32(b" ".join(words))


def _index_digest(scan: Scan, text: bytes) -> int:
    """A digest of what a page shows. A token in an attribute, or the canonical, may differ between two copies."""
    targets = [link.written for link in scan.document.links if link.tag in ("a", "frame", "iframe", "img")]
    return crc32(text, crc32(ascii([scan.document.title, targets]).encode()))


def _extracted(scan: Scan, extract: Mapping[str, str]) -> dict[str, Any]:
    """The values of the `extract` option. If reading one fails, that is logged and all are None."""
    from crawlkit.hooks import logged
    from crawlkit.parsing.scraper import Field, Scraper  # it loads parsel and lxml

    with logged("extract", scan.url):
        scraper = Scraper(scan.text)
        return {name: _storable(Field.parse(spec).read(scraper)) for name, spec in extract.items()}
    return dict.fromkeys(extract)


def _storable(value: Any) -> Any:
    """Turn an integer that JSON readers could not take into text."""
    return str(value) if isinstance(value, int) and abs(value) > _LARGEST_JSON_INTEGER else value
