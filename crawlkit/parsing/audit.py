"""The facts that only the audit's checks need, where headers and markup both have a say."""

import re
from collections.abc import Callable, Mapping

from crawlkit import urls
from crawlkit.parsing.directives import header_text, links_in_header
from crawlkit.parsing.document import Document
from crawlkit.parsing.html.audit import alternates_in, canonicals_in, read_markup_facts
from crawlkit.parsing.html.trees import Tree

_HSTS = b"Strict-Transport-Security"
# Each header, and what its value must hold to do its work.
SECURITY_HEADERS = {
    _HSTS: re.compile(rb'(?i)max-age\s*=\s*"?0*[1-9]'),
    b"Content-Security-Policy": re.compile(rb"\S"),
    b"X-Content-Type-Options": re.compile(rb"(?i)^\s*nosniff"),
}
_MOST_ALTERNATES = 500


def read_audit_facts(
    document: Document,
    url: str,
    headers: Mapping[bytes, list[bytes]],
    tree: Tree | None,
    resolve: Callable[[str], str | None],
) -> None:
    """`resolve` takes a URL as the markup has it."""
    related = list(links_in_header(", ".join(map(header_text, headers.get(b"Link", ())))))
    alternates = [
        [code, urls.identity(written, url) or written]
        for written, rel, codes in related
        if "alternate" in rel
        for code in codes
    ]
    canonicals = [urls.identity(written, url) for written, rel, _ in related if "canonical" in rel]
    if tree:
        read_markup_facts(tree, document)
        document.absent_headers = [
            name.decode()
            for name, works in SECURITY_HEADERS.items()
            if not any(map(works.search, headers.get(name, ()))) and (name != _HSTS or url.startswith("https:"))
        ]
        alternates += [[code, resolve(written) or written] for code, written in alternates_in(tree)]
        for written, in_head in canonicals_in(tree):
            if in_head:
                canonicals.append(resolve(written))
            else:
                document.canonical_fault = "a canonical tag stands outside the head, where search engines ignore it"
    if len(different := list(dict.fromkeys(filter(None, canonicals)))) > 1:
        document.canonical_fault = f"it names two canonical URLs, {different[0]} and {different[1]}"
    document.alternates = alternates[:_MOST_ALTERNATES]
