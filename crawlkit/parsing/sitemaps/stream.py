"""From the bytes of a sitemap to its text, a chunk at a time: gzip, the size limit and the encoding."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from typing import Any

import webencodings

from crawlkit.parsing.sitemaps.entries import MAX_BYTES, SitemapError

CHUNK_BYTES = 256 * 1024
_MAX_GZIP_LAYERS = 4

_BOMS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DECLARED = re.compile(rb"<\?xml\s[^<>]{0,100}?encoding\s*=\s*[\"']([\w.:-]{1,40})")
_UNDECODED = re.compile("[\udc80-\udcff]")
_AS_WINDOWS_1252 = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}


class _Layer(io.RawIOBase):
    """A stream that ends at the size limit or at a fault, and notes why, so that what came before is kept."""

    def __init__(self, source: io.BufferedIOBase, faults: list[str]) -> None:
        self._source = source
        self._faults = faults
        self._room = MAX_BYTES
        self._ended = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = b"" if self._ended else self._read(min(len(buffer), self._room) or 1)
        if len(data) > self._room:
            self._faults.append(f"it is larger than {MAX_BYTES >> 20} MiB uncompressed")
            data = b""
        self._ended = not data
        self._room -= len(data)
        buffer[: len(data)] = data
        return len(data)

    def _read(self, size: int) -> bytes:
        try:
            return self._source.read1(size)
        except EOFError:
            self._faults.append("it is cut off")
        except (gzip.BadGzipFile, zlib.error) as error:
            # The first member's signature was checked, so this message means junk after the last.
            if not str(error).startswith("Not a gzipped file"):
                self._faults.append("its gzip data is corrupt")
        return b""


def text_chunks(body: bytes) -> Iterator[str]:
    """The text, with "\\n" for every line break. Raises `SitemapError` after all that could be read."""
    faults: list[str] = []
    stream = _inflated(body, faults)
    data = stream.read(CHUNK_BYTES)
    encoding = _encoding(data)
    errors = "surrogateescape" if encoding == "utf-8" else "replace"
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(errors), translate=True)
    try:
        while data:
            yield _mended(decoder.decode(data))
            data = stream.read(CHUNK_BYTES)
        if faults:
            raise SitemapError(faults[0])
        yield _mended(decoder.decode(b"", final=True))
    except UnicodeError:
        raise SitemapError(f"it is not valid {encoding}") from None


def _inflated(body: bytes, faults: list[str]) -> io.BufferedIOBase:
    stream = io.BufferedReader(_Layer(io.BytesIO(body), faults))
    for _ in range(_MAX_GZIP_LAYERS + 1):
        if not stream.peek(2).startswith(b"\x1f\x8b"):
            return stream
        stream = io.BufferedReader(_Layer(gzip.GzipFile(fileobj=stream), faults))
    raise SitemapError(f"it is gzipped more than {_MAX_GZIP_LAYERS} times over")


def _encoding(head: bytes) -> str:
    """XML 1.0, appendix F: the byte order mark, the look of the first bytes, then the declaration."""
    for bom, name in _BOMS:
        if head.startswith(bom):
            return name
    if re.match(rb"(?:[^\0]\0){2}", head):
        return "utf-16-le"
    if re.match(rb"(?:\0[^\0]){2}", head):
        return "utf-16-be"
    declared = _DECLARED.search(head)
    encoding = webencodings.lookup(declared[1].decode()) if declared else None
    # A declaration that could be read as ASCII is wrong to say UTF-16.
    if encoding is None or encoding.name.startswith(("utf-16", "replacement", "x-user-defined")):
        return "utf-8"
    return str(encoding.codec_info.name)


def _mended(text: str) -> str:
    """Bytes that are not UTF-8 are read as windows-1252, as in a page that names no charset."""
    return text.translate(_AS_WINDOWS_1252) if not text.isascii() and _UNDECODED.search(text) else text
