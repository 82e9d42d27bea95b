"""Read a sitemap in any of its forms (XML, index, text, RSS, Atom; gzipped or not), as a stream."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from crawlkit.parsing.sitemaps.entries import BLANK, MAX_BYTES, MAX_ENTRIES, Entry, SitemapError
from crawlkit.parsing.sitemaps.stream import text_chunks
from crawlkit.parsing.sitemaps.xml import xml_entries

__all__ = ["MAX_BYTES", "MAX_ENTRIES", "Entry", "SitemapError", "read_sitemap"]

_URL_LINE = re.compile(r"^[^\S\n]*+(https?://[^\n\t]+)", re.IGNORECASE | re.MULTILINE)
_XML_START = re.compile(r"<\?xml\s|<(?:\w+:)?(?:urlset|sitemapindex)[\s>]")
_HTML_START = re.compile(r"<(?:!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE)
_SEARCHED_FOR_HTML = 4096  # characters


def read_sitemap(body: bytes) -> Iterator[Entry]:
    """Yield every whole entry, and then raise `SitemapError` if something is wrong with the file."""
    damaged = None
    for count, entry in enumerate(_entries(text_chunks(body)), 1):
        if count > MAX_ENTRIES:
            raise SitemapError(f"it has more than {MAX_ENTRIES:,} entries")
        if "\ufffd" in entry.loc:
            damaged = damaged or entry
        else:
            yield entry
    if damaged:
        raise SitemapError(f"the URL on line {damaged.line} holds markup or bytes that cannot be decoded")


def _entries(chunks: Iterator[str]) -> Iterator[Entry]:
    line = 1
    for chunk in chunks:
        head = chunk.lstrip(BLANK)
        line += chunk.count("\n", 0, len(chunk) - len(head))
        if head:
            break
    else:
        raise SitemapError("it is empty")
    xml = _XML_START.search(head)
    html = _HTML_START.search(head, 0, _SEARCHED_FOR_HTML)
    if html and not head.startswith("<") and not xml:
        raise SitemapError("it is an HTML page, not a sitemap")
    if xml and not html and not head.startswith(("<?", "<!", "http")):
        # Skip what a script printed by mistake, such as a warning, before the document.
        line += head.count("\n", 0, xml.start())
        head = head[xml.start() :]
    if head.startswith("<"):
        return xml_entries(head, chunks, line, looks_like_html=bool(html))
    return _text_entries(chain([head], chunks), line)


def _text_entries(chunks: Iterable[str], line: int) -> Iterator[Entry]:
    """Read one URL a line. Other lines, such as a title, are passed over."""
    found = False
    for block in _whole_lines(chunks):
        position = 0
        for match in _URL_LINE.finditer(block):
            line += block.count("\n", position, match.start())
            position = match.start()
            found = True
            yield Entry(match[1].strip(BLANK), False, line)
        line += block.count("\n", position)
    if not found:
        raise SitemapError("it is neither XML nor a list of URLs")


def _whole_lines(chunks: Iterable[str]) -> Iterator[str]:
    """Regroup chunks into whole lines. If the stream fails, its last line may be half a URL, and is never given."""
    unfinished: list[str] = []
    for chunk in chunks:
        lines, newline, rest = chunk.rpartition("\n")
        if newline:
            yield "".join([*unfinished, lines, newline])
            unfinished.clear()
        unfinished.append(rest)
    yield "".join(unfinished)
