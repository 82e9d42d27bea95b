"""The facts in a page's markup that only the audit's checks need."""

from collections.abc import Iterator
from typing import Any

import orjson
import turbohtml

from crawlkit.parsing.document import Document

_MOST_ELEMENTS = 100
_LONGEST = 2048

_HIDDEN = "[hidden],[hidden] *,[aria-hidden=true i],[aria-hidden=true i] *,noscript *"
_LABELS = ("alt", "aria-label", "aria-labelledby", "title")
_NEEDS_ALT = f"""img:not([alt],[role=presentation],[role=none],[aria-label],[aria-labelledby],
                         [width="1"][height="1"],[width="0"],{_HIDDEN})"""


def read_markup_facts(tree: turbohtml.Document, document: Document) -> None:
    root = tree.find("html")
    present = {
        "h1": any(map(_has_a_name, tree.find_all("h1"))),
        "lang": root is not None and (root.attr("lang") or root.attr("xml:lang") or "").strip(),
        "viewport": tree.select_one('meta[name=viewport i][content]:not([content=""])'),
        "csp": tree.select_one("head meta[http-equiv=content-security-policy i][content]"),
    }
    document.absent = [name for name, found in present.items() if not found]
    document.images_without_alt = _written(tree.select(_NEEDS_ALT), "src")
    nameless = [link for link in tree.select("a[href]") if not link.text.strip() and not _has_a_name(link)]
    document.empty_links = _written([link for link in nameless if not link.matches(_HIDDEN)], "href")
    scripts = tree.select('script[type*="application/ld+json" i]')[:_MOST_ELEMENTS]
    faults = ((script.source_line, _json_ld_fault(script.text)) for script in scripts)
    document.json_ld_faults = [f"line {line}: {fault}" for line, fault in faults if fault]


def alternates_in(tree: turbohtml.Document) -> Iterator[tuple[str, str]]:
    """Each hreflang code, and its URL as written."""
    for link in tree.select("link[rel~=alternate i][hreflang][href]:not([type*=xml i],[type*=json i])"):
        yield (link.attr("hreflang") or "")[:_LONGEST], link.attr("href") or ""


def canonicals_in(tree: turbohtml.Document) -> Iterator[tuple[str, bool]]:
    """Each canonical URL as written, and whether it is in the head."""
    for link in tree.select("link[rel~=canonical i][href]")[:_MOST_ELEMENTS]:
        if written := (link.attr("href") or "").strip():
            yield written, link.closest("head") is not None


def _has_a_name(element: turbohtml.Element) -> bool:
    """Whether a screen reader would find anything to say for it."""
    if element.text.strip():
        return True
    return any((each.attr(name) or "").strip() for each in element.iter_elements(include_self=True) for name in _LABELS)


def _written(elements: list[turbohtml.Element], attribute: str) -> list[str]:
    return [(element.attr(attribute) or "")[:_LONGEST] for element in elements[:_MOST_ELEMENTS]]


def _json_ld_fault(text: str) -> str | None:
    try:
        data = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        return f"the JSON-LD does not parse: {error.msg}, on line {error.lineno} of the script"
    items = [item for top in _listed(data) for item in _items_of(top)]
    return None if items and all(map(_is_typed, items)) else "the JSON-LD has an item with no @type"


def _items_of(top: Any) -> list[Any]:
    return _listed(top["@graph"]) if isinstance(top, dict) and "@graph" in top and not _is_typed(top) else [top]


def _is_typed(item: Any) -> bool:
    """schema.org's context makes `type` another name for `@type`. An `@id` alone only points at an item."""
    return isinstance(item, dict) and bool(item.get("@type") or item.get("type") or item.keys() == {"@id"})


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
