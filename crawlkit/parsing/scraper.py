"""Typed values from a page, by CSS selector: `Scraper`, and the fields of the `extract` option."""

from __future__ import annotations

import builtins
import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from html import escape
from typing import TYPE_CHECKING, Any

from crawlkit.text import without_surrogates

if TYPE_CHECKING:
    from parsel import Selector

_UNSEEN = frozenset({"script", "style", "template"})
_RAW_TEXT = frozenset({"script", "style"})
_BREAKS_WORDS = re.compile(
    "address|article|aside|blockquote|br|caption|d[dlt]|details|div|fieldset|figcaption|figure|footer|form"
    "|h[1-6r]|header|legend|li|main|nav|[ou]l|option|p|pre|section|summary|table|t[dhr]"
)
_PREFIX = re.compile("(text|html|int|float|exists):", re.IGNORECASE | re.ASCII)
_LITERAL = re.compile(r"""\\.|"(?:\\.|[^"\\])*+"?|'(?:\\.|[^'\\])*+'?""", re.DOTALL)
_SUFFIX = re.compile(r"@([^@\])]*+)$")
_ATTRIBUTE_NAME = re.compile(r"[\w:.-]+")

_GROUP = r"(?!0)\d{1,3}"
# Each notation has two groups, the whole part and the fraction. The first that fits wins.
_NOTATIONS = (
    rf"({_GROUP}(?:,\d\d)*(?:,\d{{3}})+)(?!\d)(?:\.(\d+))?",  # 1,234.50 and 1,23,456.50
    rf"({_GROUP}(?:\.\d{{3}}){{2,}})(?!\d)(?:,(\d+))?",  # 1.234.567
    rf"({_GROUP}\.\d{{3}}),(\d+)",  # 1.234,50
    rf"({_GROUP}(?:[ \u00a0\u2009\u202f'’]\d{{3}})+)(?!\d)(?:[.,](\d+))?",  # 1 234,50 and 1'234.50
    r"(\d+),(\d++)(?!,\d)",  # 1,5 but not the list 1,5,9
    r"(\d+)(?:\.(\d+))?",
    r"(?<![\w.])()\.(\d+)",  # .5 but not No.5
)
_NUMBER = re.compile("|".join(_NOTATIONS))
# A minus starts a word, and only a currency sign (as in -$5 or -R$ 5) may part it from its number.
_MINUS = re.compile(r"(?<![\w-])[-\u2212\u2013](?:[A-Z]{0,2}(\S)\s?)?\Z")


class Scraper:
    """Reads values from a page. Each method takes a CSS selector, and gives None for what is missing.

    Of several matches the first counts. parsel's `::text` and `::attr(name)` work too. A selector that
    is not valid CSS raises `ValueError`.
    """

    def __init__(self, html_or_selector: str | bytes | Selector) -> None:
        from parsel import Selector

        page = html_or_selector
        if isinstance(page, bytes):
            from crawlkit.parsing.charsets import decode

            page = decode(page, None).text
        if isinstance(page, str):
            page = Selector(text=without_surrogates(page), type="html")
        if not isinstance(page, Selector):
            raise TypeError(f"Scraper takes HTML or a parsel Selector, not {type(page).__name__}")
        self._selector = page

    def exists(self, css: str) -> bool:
        """Whether anything matches."""
        return bool(self._matches(css))

    def text(self, css: str) -> str | None:
        """The text, with whitespace collapsed and without that of any scripts and styles inside."""
        matches = self._matches(css)
        if not matches:
            return None
        if isinstance(matches[0], str):
            # `::text` also matches the indentation between elements.
            text = next((match for match in matches if isinstance(match, str) and match.strip()), "")
        else:
            text = "".join(_text_pieces(matches[0]))
        return " ".join(text.split())

    def html(self, css: str) -> str | None:
        """The markup inside the element, without the element's own tags."""
        from lxml import etree

        matches = self._matches(css)
        if not matches:
            return None
        element = matches[0]
        if isinstance(element, str):
            return escape(element, quote=False)
        text = element.text or ""
        method = "xml" if self._selector.type == "xml" else "html"
        children = (etree.tostring(child, method=method, encoding="unicode") for child in element)
        return (text if element.tag in _RAW_TEXT else escape(text, quote=False)) + "".join(children)

    def attr(self, css: str, name: str) -> str | None:
        """The attribute's value, from the first match that has the attribute."""
        for match in self._matches(css):
            attributes: dict[str, str] = {} if isinstance(match, str) else dict(match.attrib)
            value = attributes.get(name, attributes.get(name.lower()))
            if value is not None:
                return value
        return None

    def int(self, css: str) -> builtins.int | None:
        """The first number in the text, less any fraction."""
        return _to_int(self.text(css))

    def float(self, css: str) -> builtins.float | None:
        """The first number in the text, as `to_float` reads it."""
        return self.to_float(self.text(css))

    @staticmethod
    def to_float(text: str | None) -> builtins.float | None:
        """The first number in a text: -1234.5 for "Now: -$1,234.50!" and for "-1.234,50 €".

        Where one mark could be either, "1,234" is 1234 and "1.234" is 1.234.
        """
        number = _first_number(text or "")
        return None if number is None else float(number)

    def _matches(self, css: str) -> list[Any]:
        """lxml elements, or strings for `::text` and `::attr()`."""
        from cssselect import SelectorError

        if self._selector.type == "json":
            return []
        try:
            return [match.root for match in self._selector.css(css)]
        except SelectorError as error:
            raise ValueError(f"bad CSS selector {css!r}: {error}") from None


@dataclass(frozen=True)
class Field:
    """One field of the `extract` option: `[text:|html:|int:|float:|exists:]CSS[@attribute]`."""

    kind: str
    css: str
    attribute: str | None = None

    @classmethod
    @cache
    def parse(cls, spec: str) -> Field:
        """Read a field as the option has it. Raises `ValueError` with the reason."""
        css, attribute = _split_attribute(spec.strip())
        kind = "text"
        if prefix := _PREFIX.match(css):
            rest = css[prefix.end() :].strip()
            # In `html:lang(de) h1`, what looks like a prefix is the element.
            if _css_problem(css) or not _css_problem(rest):
                kind, css = prefix[1].lower(), rest
        if problem := _css_problem(css):
            raise ValueError(f"bad CSS selector {css!r}: {problem}")
        if attribute and kind == "html":
            raise ValueError(f"html: reads an element, so it cannot take @{attribute}")
        return cls(kind, css, attribute)

    def read(self, scraper: Scraper) -> str | int | float | bool | None:
        if self.kind == "html":
            return scraper.html(self.css)
        if self.kind == "exists" and not self.attribute:
            return scraper.exists(self.css)
        value = scraper.attr(self.css, self.attribute) if self.attribute else scraper.text(self.css)
        match self.kind:
            case "exists":
                return value is not None
            case "int":
                return _to_int(value)
            case "float":
                return scraper.to_float(value)
        return value


def _first_number(text: str) -> Decimal | None:
    """The first number in a text that was written for people, or None if there is none or a float could not hold it."""
    match = _NUMBER.search(text)
    if not match:
        return None
    whole, *fraction = (group for group in match.groups() if group is not None)
    minus = _MINUS.search(text, max(0, match.start() - 5), match.start())
    sign = "-" if minus and (not minus[1] or unicodedata.category(minus[1]) == "Sc") else ""
    digits = re.sub(r"\D", "", whole)
    number = Decimal(f"{sign}{digits}.{''.join(fraction)}")
    return number if math.isfinite(number) else None


def _to_int(text: str | None) -> int | None:
    number = _first_number(text or "")
    return None if number is None else int(number)


def _text_pieces(root: Any) -> Iterator[str]:
    pending = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            yield node
        elif isinstance(node.tag, str) and (node is root or node.tag not in _UNSEEN):
            gap = " " if _BREAKS_WORDS.fullmatch(node.tag) else ""
            yield gap + (node.text or "")
            pending.append(gap)
            for child in reversed(node):
                pending += (child.tail or "", child)


def _without_literals(css: str) -> str:
    """The selector with its strings and escapes blanked out, and its length kept."""
    return _LITERAL.sub(lambda literal: "\0" * len(literal[0]), css)


def _split_attribute(spec: str) -> tuple[str, str | None]:
    suffix = _SUFFIX.search(_without_literals(spec))
    if not suffix:
        return spec, None
    name = spec[suffix.start(1) :].strip()
    if not _ATTRIBUTE_NAME.fullmatch(name):
        raise ValueError(f"expected an attribute name after @, not {name!r}")
    return spec[: suffix.start()].strip(), name


def _css_problem(css: str) -> str | None:
    """Why parsel would refuse the selector. parsel itself is slow to import, and options load early."""
    import cssselect
    from lxml import etree

    if not css:
        return "it is empty"
    if re.search(r"\|(?!=)", _without_literals(css)):
        return "namespaces are not supported"
    try:
        for selector in cssselect.parse(css):
            if not _is_known_pseudo_element(selector.pseudo_element):
                return "the only pseudo-elements are ::text and ::attr(name)"
            etree.XPath(cssselect.HTMLTranslator().selector_to_xpath(selector))
    except (cssselect.SelectorError, etree.XPathError, ValueError, RecursionError) as error:
        return str(error)
    return None


def _is_known_pseudo_element(pseudo: Any) -> bool:
    if pseudo is None or isinstance(pseudo, str):
        return pseudo in (None, "text")
    if pseudo.name != "attr" or pseudo.argument_types() not in (["IDENT"], ["STRING"]):
        return False
    return re.fullmatch(r"[A-Za-z_][\w.-]*", pseudo.arguments[0].value, re.ASCII) is not None
