"""The entries of an XML sitemap, sitemap index, RSS feed or Atom feed.

Parsers that recover from errors drop text and so invent URLs. This uses a strict one, expat, and hides
from it the characters that people get wrong: each "&" and each control character is swapped for a Unicode
noncharacter, and swapped back in the URLs. So expat never meets an entity reference, either.
"""

import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from html.entities import html5
from itertools import chain
from typing import NoReturn
from xml.parsers import expat

from crawlkit import urls
from crawlkit.parsing.sitemaps.entries import BLANK, Entry, SitemapError

_MAX_DEPTH = 256
_MAX_ALTERNATES = 500
_MAX_BASE_LENGTH = 2048
# expat reads an unfinished tag or comment again with each chunk, which is quadratic in its length.
_MAX_TOKEN_BYTES = 8 * 1024 * 1024

# By root element: the elements that are entries, and their child that holds the URL.
_FORMATS = {
    "urlset": (("url", "sitemap"), "loc"),
    "sitemapindex": (("url", "sitemap"), "loc"),
    "rss": (("item",), "link"),
    "rdf": (("item",), "link"),
    "feed": (("entry",), "link"),
}

_AMPERSAND = "\U0001fffe"
_HIDDEN_CONTROLS = {code: 0xFDD0 + code for code in range(0x20) if chr(code) not in "\t\n\r"}
_HIDE = _HIDDEN_CONTROLS | {0xFFFE: 0xFFFD, 0xFFFF: 0xFFFD}
_REVEAL = {hidden: code for code, hidden in _HIDDEN_CONTROLS.items()} | {ord(_AMPERSAND): ord("&")}
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_REFERENCE = re.compile(_AMPERSAND + r"(?:#0*([0-9]{1,7});|#[xX]0*([0-9A-Fa-f]{1,6});|(\w{2,32};))")
_DECLARATION = re.compile(r"<\?xml(?=\s)", re.IGNORECASE)


def xml_entries(head: str, chunks: Iterable[str], first_line: int, looks_like_html: bool) -> Iterator[Entry]:
    """Read the document that is `head` and then `chunks`, and that starts on `first_line` of its file."""
    parser = _EntryParser(first_line)
    # As a plain processing instruction, the declaration may come late, and has no say in the encoding.
    head = _DECLARATION.sub("<?declaration", head)
    for chunk in chain([head], chunks, [None]):
        if parser.finished:
            continue  # What follows the root is ignored, but a fault in the stream still counts.
        problem = parser.feed(chunk)
        yield from parser.take_entries(is_last=bool(problem) or chunk is None)
        if problem and looks_like_html and not parser.root:
            raise SitemapError("it is an HTML page, not a sitemap")
        if problem:
            raise SitemapError(problem)


@dataclass(slots=True)
class _OpenTag:
    """An element whose end has not been read yet."""

    prefix: str
    name: str
    line: int
    base: str | None
    text: list[str] | None = None
    """Kept only where it may be a URL or a date."""


class _EntryParser:
    """Collects entries from expat's events."""

    def __init__(self, first_line: int) -> None:
        self._entries: list[Entry] = []
        self._whole = 0  # how many of them have ended. Language versions may follow an entry's URL
        self._alternates: list[tuple[str, str]] = []
        self._lastmod: str | None = None
        self.root = ""
        self.finished = False
        self._open: list[_OpenTag] = []
        self._lines_before = first_line - 1
        self._bytes_fed = 0
        self._cdata_start = 0
        # Without namespace processing, a wrong, missing or undeclared namespace does not matter.
        self._parser = parser = expat.ParserCreate("utf-8")
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        parser.StartCdataSectionHandler = self._start_cdata
        parser.EndCdataSectionHandler = self._end_cdata
        parser.EntityDeclHandler = lambda *_: _refuse("it declares entities, which are not read")
        parser.AttlistDeclHandler = lambda *_: _refuse("it declares attributes, which are not read")

    def feed(self, chunk: str | None) -> str | None:
        """Parse a chunk, or None for the end of the file. Returns what is wrong, if anything."""
        text = (chunk or "").replace("&", _AMPERSAND)
        data = (text.translate(_HIDE) if _FORBIDDEN.search(text) else text).encode(errors="replace")
        self._bytes_fed += len(data)
        try:
            self._parser.Parse(data, chunk is None)
        except SitemapError as error:
            return str(error)
        except expat.ExpatError as error:
            if self.finished:
                return None
            if chunk is None:
                return "it is cut off"
            line = self._lines_before + error.lineno
            return f"its XML is ill-formed on line {line}: {expat.ErrorString(error.code)}"
        if self._bytes_fed - self._parser.CurrentByteIndex > _MAX_TOKEN_BYTES and not self.finished:
            return f"it has a tag or comment of more than {_MAX_TOKEN_BYTES >> 20} MiB"
        return None

    def take_entries(self, is_last: bool) -> list[Entry]:
        """Hand over the entries that nothing later in the file can add to."""
        count = len(self._entries) if is_last else max(self._whole, len(self._entries) - 1)
        self._whole = 0
        taken, self._entries = self._entries[:count], self._entries[count:]
        return taken

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        prefix, _, name = tag.lower().rpartition(":")
        parent = self._open[-1] if self._open else None
        line = self._lines_before + self._parser.CurrentLineNumber
        element = _OpenTag(prefix, name, line, parent.base if parent else None)
        if "xml:base" in attributes:
            element.base = urls.identity(_url(attributes["xml:base"]), element.base)
            if len(element.base or "") > _MAX_BASE_LENGTH:
                _refuse(f"its xml:base on line {line} is longer than a URL may be")
        self._open.append(element)
        if parent is None:
            if name not in _FORMATS:
                _refuse(f"it is no sitemap: its root element is <{name[:40]}>")
            self.root = name
        elif len(self._open) > _MAX_DEPTH:
            _refuse(f"its elements nest more than {_MAX_DEPTH} deep on line {line}")
        else:
            self._start_child(parent, element, attributes)

    def _start_child(self, parent: _OpenTag, element: _OpenTag, attributes: dict[str, str]) -> None:
        entry_names, url_name = _FORMATS[self.root]
        if parent.text is not None:
            # Markup inside a URL leaves it in doubt. U+FFFD has it reported instead of requested.
            parent.text = ["\ufffd"] if parent.name == url_name else None
        if parent.name == "url" and "hreflang" in attributes and len(self._alternates) < _MAX_ALTERNATES:
            self._alternates.append((_url(attributes["hreflang"]), _url(attributes.get("href", ""))))
        elif (parent.name, element.name) == ("url", "lastmod") and element.prefix == parent.prefix:
            element.text = []
        elif element.name in entry_names and url_name == "loc":
            element.text = []  # Some generators leave out <loc>, and put the URL right here.
        elif element.name == url_name and parent.name in entry_names:
            # An extension's element differs in its prefix, or in a namespace such as ".../sitemap-image/1.1".
            if element.prefix not in ("", parent.prefix) or "/sitemap-" in attributes.get("xmlns", ""):
                return
            if "href" not in attributes:
                element.text = []
            elif attributes.get("rel", "alternate") == "alternate":
                self._add(_url(attributes["href"]), element, is_sitemap=False)

    def _end(self, tag: str) -> None:
        element = self._open.pop()
        self.finished = not self._open
        if element.text and element.name == "lastmod":
            self._lastmod = "".join(element.text).strip(BLANK)
        elif element.text:
            url = _url("".join(element.text))
            if element.name in ("loc", "link") or url.startswith(urls.HTTP_PREFIXES):
                in_index = self.root == "sitemapindex" or "sitemap" in (element.name, self._open[-1].name)
                self._add(url, element, is_sitemap=in_index)
        if element.name in _FORMATS[self.root][0] or self.finished:
            if (self._alternates or self._lastmod) and len(self._entries) > self._whole:
                self._entries[-1] = self._entries[-1]._replace(alternates=self._alternates or (), lastmod=self._lastmod)
            self._whole = len(self._entries)
            self._alternates = []
            self._lastmod = None

    def _text(self, text: str) -> None:
        if (pieces := self._open[-1].text) is not None:
            pieces.append(text)

    def _start_cdata(self) -> None:
        self._cdata_start = len(self._open[-1].text or ())

    def _end_cdata(self) -> None:
        if pieces := self._open[-1].text:
            # Revealed now, these ampersands start no reference later.
            pieces[self._cdata_start :] = ["".join(pieces[self._cdata_start :]).replace(_AMPERSAND, "&")]

    def _add(self, url: str, element: _OpenTag, is_sitemap: bool) -> None:
        if url and element.base and not url.startswith(urls.HTTP_PREFIXES):
            url = urls.written(url, element.base) or url
        if url:
            self._entries.append(Entry(url, is_sitemap, element.line))


def _refuse(reason: str) -> NoReturn:
    raise SitemapError(reason)


def _url(text: str) -> str:
    if not text.isascii():
        text = _REFERENCE.sub(_referent, text).translate(_REVEAL)
    return text.strip(BLANK)


def _referent(reference: re.Match[str]) -> str:
    """What a reference stands for. HTML's names count too, but only with their semicolon."""
    decimal, hexadecimal, name = reference.groups()
    if name:
        return html5.get(name, reference[0])
    code = int(decimal) if decimal else int(hexadecimal, 16)
    return chr(code) if code <= sys.maxunicode and not 0xD800 <= code <= 0xDFFF else "\ufffd"
