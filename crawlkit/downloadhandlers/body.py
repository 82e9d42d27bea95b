"""Decide whether a body is wanted, collect it within its size limit, and decompress it."""

import zlib
from contextlib import suppress
from io import BytesIO

from crawlkit.downloadhandlers.messages import FetchRequest, FetchResponse, Read
from crawlkit.parsing.challenges import LARGEST_CHALLENGE
from crawlkit.parsing.media import HTML_TYPES, looks_like_html, media_type
from crawlkit.urls.outcomes import Fault, FetchError, Meaning, meaning_of

_SNIFF_BYTES = 1024
_CODINGS = (b"gzip", b"x-gzip", b"deflate", b"br", b"zstd")
_MAX_CODINGS = 5
_BLOCK = 64 * 1024


class Body:
    """Fills in a response's body and size. Call `feed` while `wanted` holds, then `end` or `end_early`."""

    __slots__ = (
        "_codings",
        "_limit",
        "_pieces",
        "_received",
        "_request",
        "_response",
        "_sniff_at",
        "is_optional",
        "wanted",
    )

    def __init__(self, request: FetchRequest, response: FetchResponse) -> None:
        self._request, self._response = request, response
        self._pieces: list[bytes] = []
        self._received = 0
        self._sniff_at = 0  # how many bytes to wait for, if the type has to be sniffed
        self._codings: list[bytes] = []  # those to undo, in that order
        self._limit = request.max_bytes
        self.is_optional = False  # wanted only to see if it is a bot challenge, so nothing about it is a failure
        read, headers = request.read, response.headers
        length = headers.get(b"Content-Length", (b"",))[0]
        response.size = int(length) if length.isdigit() and len(length) < 19 else None
        media = media_type(headers.get(b"Content-Type", (None,))[-1])
        if media in HTML_TYPES and _may_be_a_challenge(response) and read is not Read.EVERYTHING:
            # Only its markup tells a bot challenge from a dead end.
            self.wanted, self._limit = True, min(self._limit or _BLOCK, _BLOCK)
        elif media in HTML_TYPES and read is Read.NOTHING and 200 <= response.status < 300:
            self.wanted = self.is_optional = (response.size or 0) <= LARGEST_CHALLENGE
            self._limit = 0
        elif read is Read.NOTHING or not 200 <= response.status < 300:
            self.wanted = read is Read.EVERYTHING
        elif read is Read.PAGES or read is Read.MARKUP:
            self._sniff_at = 0 if media else _SNIFF_BYTES
            self.wanted = not media or media in HTML_TYPES or (media == "text/css" and read is Read.PAGES)
        else:
            self.wanted = True
        if self.wanted and b"Content-Encoding" in headers:
            self._choose_codings()

    def check_announced_size(self) -> None:
        too_large = 0 < self._limit < (self._response.size or 0)
        if too_large and self.wanted and not (self._sniff_at or self._request.truncate):
            raise self._too_large()

    def feed(self, data: bytes) -> None:
        self._pieces.append(data)
        self._received += len(data)
        if self.is_optional and self._received > LARGEST_CHALLENGE:
            self.wanted = False
        if 0 < self._sniff_at <= self._received:
            self._sniff()
        if 0 < self._limit < self._received and self.wanted and not self._sniff_at:
            raise self._too_large()

    def end(self) -> None:
        """The server has sent all it meant to."""
        self.end_early(None)

    def end_early(self, error: FetchError | None) -> None:
        """Settle for what has come if the request allows that, else raise the error."""
        if self._sniff_at and (self._received or not error):
            self._sniff()
        if not self.wanted:
            return
        if self.is_optional:
            self._keep_if_small(is_whole=error is None)
            return
        response, max_bytes = self._response, self._request.max_bytes
        body, problem = self._decoded(self._limit)
        if 0 < max_bytes < len(body):
            body, problem = body[:max_bytes], self._too_large()
        if error := error or problem:
            if 200 <= response.status < 300 and not self._tolerates(error.kind, body):
                error.status = response.status
                raise error
            response.partial = True
        else:
            response.size = len(body)
        response.body, response.body_read = body, True

    def _keep_if_small(self, is_whole: bool) -> None:
        body, problem = self._decoded(LARGEST_CHALLENGE)
        if len(body) <= LARGEST_CHALLENGE:
            response = self._response
            response.body, response.body_read, response.partial = body, True, bool(problem or not is_whole)
            if not response.partial:
                response.size = len(body)

    def _choose_codings(self) -> None:
        """Codings are undone from the last to the first, as far as they are known. The rest stay in the header."""
        headers = self._response.headers
        left = [coding for coding in tokens(headers.pop(b"Content-Encoding")) if coding != b"identity"]
        while left and left[-1] in _CODINGS and len(self._codings) < _MAX_CODINGS:
            self._codings.append(left.pop())
        if left:
            headers[b"Content-Encoding"] = [b", ".join(left)]
        if self._codings:  # compressed data can be longer than its content, and gives nothing until a block is whole
            self._limit += _BLOCK if self._limit else 0
            self._sniff_at += 2 * _BLOCK if self._sniff_at else 0

    def _decoded(self, limit: int) -> tuple[bytes, FetchError | None]:
        data, problem = b"".join(self._pieces), None
        for coding in self._codings if data else ():
            data, valid = _decompress(data, coding.decode(), limit)
            if not valid:
                problem = problem or FetchError(Fault.DECODING, f"the body is not valid {coding.decode()} data")
            elif 0 < limit < len(data):
                problem = problem or self._too_large()
        return data, problem

    def _sniff(self) -> None:
        self._sniff_at = 0
        self.wanted = looks_like_html(self._decoded(_SNIFF_BYTES)[0])

    def _tolerates(self, fault: Fault, body: bytes) -> bool:
        if fault is Fault.TOO_LARGE:
            return self._request.truncate
        salvageable = fault is Fault.CUT_OFF or (fault in (Fault.DECODING, Fault.PROTOCOL) and bool(body))
        return salvageable and self._request.keep_partial

    def _too_large(self) -> FetchError:
        return FetchError(Fault.TOO_LARGE, f"the body is larger than {self._request.max_bytes:,} bytes")


def tokens(values: list[bytes]) -> list[bytes]:
    """The lower-cased members of a comma-separated header that may be repeated."""
    return [token for member in b",".join(values).lower().split(b",") if (token := member.strip())]


def _may_be_a_challenge(response: FetchResponse) -> bool:
    """Of the answers that would otherwise be broken. Sucuri's is a 307 that leads nowhere."""
    if response.status == 307:
        return b"Location" not in response.headers
    return response.status == 503 or (response.status < 500 and meaning_of(response.status) is Meaning.TROUBLE)


def _decompress(data: bytes, coding: str, limit: int) -> tuple[bytes, bool]:
    """The content, up to a block past `limit`, and whether the data was valid that far.

    This is urllib3's job because libcurl fails a transfer whose coding it does not know, such as `utf-8`.
    """
    from urllib3 import HTTPResponse
    from urllib3.exceptions import DecodeError

    stream, content = HTTPResponse(BytesIO(data), {"content-encoding": coding}, preload_content=False), BytesIO()
    try:
        while not 0 < limit < content.tell() and (block := stream.read(_BLOCK, decode_content=True)):
            content.write(block)
    except DecodeError:
        return content.getvalue(), False
    size = content.tell()
    return content.getvalue(), 0 < limit < size or _is_whole(data, coding, size)


def _is_whole(data: bytes, coding: str, size: int) -> bool:
    """urllib3 takes half a stream for a whole one, except of zstd. A whole gzip usually ends in its content's size."""
    if coding == "zstd" or ("gzip" in coding and int.from_bytes(data[-4:], "little") == size):
        return True
    if coding == "br":
        import brotli  # type: ignore[import-untyped]

        decompressor = brotli.Decompressor()
        decompressor.process(data)
        return bool(decompressor.is_finished())
    for bits in (32 + zlib.MAX_WBITS, -zlib.MAX_WBITS):  # gzip or zlib, and bare deflate
        with suppress(zlib.error):
            stream = zlib.decompressobj(bits)
            stream.decompress(data)
            return stream.eof
    return False
