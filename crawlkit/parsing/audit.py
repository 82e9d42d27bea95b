"""The facts that only the audit's checks need: canonicals, alternates, labels, structured data and security headers."""

import re

from turbohtml import Element

from crawlkit import urls
from crawlkit.parsing.document import Document
from crawlkit.parsing.headers import HeaderLink, joined, links_in_header
from crawlkit.parsing.links import version_attribute
from crawlkit.parsing.scan import Scan
from crawlkit.parsing.trees import Tree

_HSTS = b"Strict-Transport-Security"
# Each header, and what its value must hold to do its work.
SECURITY_HEADERS = {
    _HSTS: re.compile(rb'(?i)max-age\s*=\s*"?0*[1-9]'),
    b"Content-Security-Policy": re.compile(rb"\S"),
    b"X-Content-Type-Options": re.compile(rb"(?i)^\s*nosniff"),
}
_MOST_ALTERNATES = 500
_MOST_ELEMENTS = 100
_LONGEST = 2048

_ALTERNATES = "link[rel~=alternate i][hreflang][href]:not([type*=xml i],[type*=json i],template *)"
_HIDDEN = "[hidden],[hidden] *,[aria-hidden=true i],[aria-hidden=true i] *,noscript *"
_LABELS = ("alt", "aria-label", "aria-labelledby", "title")
_NEEDS_ALT = f"""img:not([alt],[role=presentation],[role=none],[aria-label],[aria-labelledby],
                         [width="1"][height="1"],[width="0"],{_HIDDEN})"""


def read_audit_facts(scan: Scan) -> None:
    """Fill the document from the headers of any response, and from the markup of a page."""
    related = list(links_in_header(joined(scan.page.headers, b"Link")))
    scan.document.alternates = _alternates(scan, related)[:_MOST_ALTERNATES]
    scan.document.canonical_fault = _canonical_fault(scan, related)
    if scan.tree:
        scan.document.absent_headers = _absent_headers(scan)
        _read_markup_facts(scan.tree, scan.document)


def _alternates(scan: Scan, related: list[HeaderLink]) -> list[list[str]]:
    """Each hreflang code, its URL, which stays as written if it cannot be resolved, and why it is ignored, if it is."""
    alternates = []
    for written, rel, codes in related:
        if "alternate" in rel:
            url = urls.identity(written, scan.url)
            alternates += [[code, url or written, *_why_ignored(written, url, is_in_place=True)] for code in codes]
    if scan.tree:
        for link in scan.tree.select(_ALTERNATES):
            code = (link.attr("hreflang") or "")[:_LONGEST]
            written = link.attr("href") or ""
            url = scan.resolve(written)
            alternates.append([code, url or written, *_why_ignored(written, url, link.closest("head") is not None)])
    return alternates


def _why_ignored(written: str, url: str | None, is_in_place: bool) -> list[str]:
    if not is_in_place:
        return ["an hreflang tag stands outside the head"]
    is_relative = url and not urls.trim(written).lower().startswith(urls.HTTP_PREFIXES)
    return [f"{written[:_LONGEST]!r} is not a full URL"] if is_relative else []


def _canonical_fault(scan: Scan, related: list[HeaderLink]) -> str | None:
    in_header = [link for link in related if "canonical" in link.rel and not link.hreflang]
    canonicals = [urls.identity(link.target, scan.url) for link in in_header]
    elements = scan.tree.select("link[rel~=canonical i][href]") if scan.tree else []
    fault = None
    for link in elements[:_MOST_ELEMENTS]:
        written = (link.attr("href") or "").strip()
        if not written:
            continue
        if link.closest("head") is None:
            fault = "a canonical tag stands outside the head, where search engines ignore it"
        elif attribute := version_attribute(link):
            if not scan.document.canonical and scan.resolve(written) != scan.url:  # or else nothing is lost
                fault = f"its canonical tag has the attribute {attribute}, so search engines ignore it"
        else:
            canonicals.append(scan.resolve(written))
    different = list(dict.fromkeys(filter(None, canonicals)))
    return f"it names two canonical URLs, {different[0]} and {different[1]}" if len(different) > 1 else fault


def _absent_headers(scan: Scan) -> list[str]:
    absent = []
    for name, works in SECURITY_HEADERS.items():
        is_needed = name != _HSTS or scan.url.startswith("https:")
        if is_needed and not any(map(works.search, scan.page.headers.get(name, ()))):
            absent.append(name.decode())
    return absent


def _read_markup_facts(tree: Tree, document: Document) -> None:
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
    if scripts:
        from crawlkit.parsing.structured_data import json_ld_faults

        document.json_ld_faults = json_ld_faults((each.source_line, each.text) for each in scripts)[:_MOST_ELEMENTS]


def _has_a_name(element: Element) -> bool:
    """Whether a screen reader would find anything to say for it."""
    if element.text.strip():
        return True
    return any((each.attr(name) or "").strip() for each in element.iter_elements(include_self=True) for name in _LABELS)


def _written(elements: list[Element], attribute: str) -> list[str]:
    return [(element.attr(attribute) or "")[:_LONGEST] for element in elements[:_MOST_ELEMENTS]]
