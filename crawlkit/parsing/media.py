"""Media types: which bodies hold links, and which belong in a sitemap."""

import codecs
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

from crawlkit.parsing.headers import Headers

XHTML = "application/xhtml+xml"
HTML_TYPES = frozenset({"text/html", XHTML})
CSS = "text/css"

DOCUMENT_EXTENSIONS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".epub", ".ppt", ".pptx", ".xls", ".xlsx", ".ods")
_OTHER_EXTENSIONS = """.txt .md .csv .ps .zip .gz .tgz .bz2 .xz .7z .rar .tar .dmg .exe .msi .deb .rpm .apk .whl .jar
                       .iso .css .js .png .jpg .jpeg .gif .webp .avif .svg .ico .tif .tiff .mp3 .ogg .wav .flac .m4a
                       .mp4 .webm .mov .woff .woff2 .ttf"""
# These tell, before any request, that a URL is no page.
FILE_EXTENSIONS = (*DOCUMENT_EXTENSIONS, *_OTHER_EXTENSIONS.split())

_TYPE = re.compile(rb"[\w!#$%&'*+.^`|~-]+/[\w!#$%&'*+.^`|~-]+")
_UNKNOWN = (b"unknown/unknown", b"application/unknown", b"*/*")
_HTML_START = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?<(?:!--|!doctype\s+html|(?:html|head|body|title|meta|link|base|script|style|iframe"
    r"|h[1-6]|div|font|table|a|b|br|p|img|ul|nav|main|header|frameset)[\s/>])",
    re.IGNORECASE,
)
_TAG_START = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*<")
_DOCUMENT_TYPES = HTML_TYPES | {
    "application/epub+zip",
    "application/msword",
    "application/pdf",
    "application/postscript",
    "application/rtf",
    "application/vnd.ms-excel",
    "application/vnd.ms-powerpoint",
    "application/x-pdf",
    "text/csv",
    "text/markdown",
    "text/plain",
    "text/rtf",
}
_DOCUMENT_FAMILIES = ("application/vnd.oasis.opendocument.", "application/vnd.openxmlformats-officedocument.")


def content_type(headers: Headers) -> bytes | None:
    """The Content-Type header. Of several, the last counts."""
    values = headers.get(b"Content-Type")
    return values[-1] if values else None


def type_of(headers: Headers, body: bytes) -> str | None:
    """The media type of a response: the one that it declares, or else HTML if its body begins like a page."""
    return media_type(content_type(headers)) or ("text/html" if looks_like_html(body) else None)


@lru_cache(maxsize=256)
def media_type(header: bytes | None) -> str | None:
    """The lower-case type of a Content-Type header, or None if it names none and the body must be sniffed."""
    match = _TYPE.match((header or b"").strip(b" \t\"'").lower())
    return match[0].decode() if match and match[0] not in _UNKNOWN else None


def looks_like_html(start: bytes) -> bool:
    """Whether a body begins like a page: WHATWG MIME Sniffing 7.1, widened to BOMs and a few more tags."""
    wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return bool(_HTML_START.match(start[:1024].decode("utf-16" if wide else "utf-8-sig", "replace")))


def begins_with_a_tag(body: bytes) -> bool:
    """Whether a body begins with a tag, as no script, stylesheet or bitmap does, whatever type a server gives it."""
    return bool(_TAG_START.match(body, 0, 4096))


def is_document(kind: str | None) -> bool:
    """Whether a search engine would index it as a page or a document."""
    return bool(kind and (kind in _DOCUMENT_TYPES or kind.startswith(_DOCUMENT_FAMILIES)))


def is_one_of(kind: str | None, patterns: Iterable[str]) -> bool:
    """Whether a type matches one of the patterns, such as `application/pdf` or `image/*`."""
    return any(fnmatchcase(kind or "", pattern) for pattern in patterns)


def is_table(kind: str | None) -> bool:
    """Whether a body of this type may be a table. Servers often send CSV as plain text."""
    return kind in ("text/csv", "text/plain", "application/vnd.ms-excel") or ".spreadsheet" in (kind or "")
