"""Decide whether a body is wanted, collect it within its size limit, and decompress it."""

import zlib
from contextlib import suppress
from io import BytesIO

from crawlkit.downloadhandlers.messages import FetchRequest, FetchResponse, Read
from crawlkit.parsing.challenges import LARGEST_CHALLENGE
from crawlkit.parsing.media import HTML_TYPES, is_one_of, looks_like_html, media_type
from crawlkit.urls.outcomes import Fault, FetchError, Meaning, meaning_of

_SNIFF_BYTES = 1024
_CODINGS = (b"gzip", b"x-gzip", b"deflate", b"br", b"zstd")
_MAX_CODINGS = 5
_BLOCK = 64 * 1024
_LONGEST_LENGTH = 18  # digits, so that it fits a 64-bit integer


class Body:
    """Fills in a response's body and size. Call `feed` while `wanted` holds, then `end` or `end_early`."""

    def __init__(self, request: FetchRequest, response: FetchResponse) -> None:
        self._request = request
        self._response = response
        self._pieces: list[bytes] = []
        self._received = 0
        self._sniff_at = 0  # how many bytes to wait for, if the type has to be sniffed
        self._codings: list[bytes] = []  # those to undo, in that order
        self._limit = request.max_bytes
        self.wanted = True
        self.is_optional = False  # wanted only to see if it is a bot challenge, so nothing about it is a failure
        length = response.headers.get(b"Content-Length", (b"",))[0]
        response.size = int(length) if length.isdigit() and len(length) <= _LONGEST_LENGTH else None
        if request.read is not Read.EVERYTHING:
            self._choose_what_to_read()
        if self.wanted and b"Content-Encoding" in response.headers:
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
        """Finish a body of which the server has sent all it meant to."""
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
        response = self._response
        max_bytes = self._request.max_bytes
        body, problem = self._decoded(self._limit)
        if 0 < max_bytes < len(body):
            body = body[:max_bytes]
            problem = self._too_large()
        error = error or problem
        if error:
            if 200 <= response.status < 300 and not self._tolerates(error.kind, body):
                error.status = response.status
                raise error
            response.partial = True
        else:
            response.size = len(body)
        response.body = body
        response.body_read = True

    def _keep_if_small(self, is_whole: bool) -> None:
        body, problem = self._decoded(LARGEST_CHALLENGE)
        if len(body) <= LARGEST_CHALLENGE:
            response = self._response
            response.body = body
            response.body_read = True
            response.partial = bool(problem or not is_whole)
            if not response.partial:
                response.size = len(body)

    def _choose_what_to_read(self) -> None:
        """Decide from the status and the type whether the body is wanted, and how much of it."""
        read = self._request.read
        response = self._response
        media = media_type(response.headers.get(b"Content-Type", (None,))[-1])
        is_success = 200 <= response.status < 300
        if media in HTML_TYPES and _may_be_a_challenge(response):
            # Only its markup tells a bot challenge from a dead end.
            self._limit = min(self._limit or _BLOCK, _BLOCK)
        elif media in HTML_TYPES and read is Read.NOTHING and is_success:
            self.wanted = self.is_optional = (response.size or 0) <= LARGEST_CHALLENGE
            self._limit = 0
        elif read is Read.NOTHING or not is_success:
            self.wanted = False
        elif read is not Read.SUCCESS and not (self._request.types and is_one_of(media, self._request.types)):
            self._sniff_at = 0 if media else _SNIFF_BYTES
            self.wanted = not media or media in HTML_TYPES or (media == "text/css" and read is Read.PAGES)

    def _choose_codings(self) -> None:
        """Choose the codings to undo, from the last on, as far as they are known. The rest stay in the header."""
        headers = self._response.headers
        left = [coding for coding in tokens(headers.pop(b"Content-Encoding")) if coding != b"identity"]
        while left and left[-1] in _CODINGS and len(self._codings) < _MAX_CODINGS:
            self._codings.append(left.pop())
        if left:
            headers[b"Content-Encoding"] = [b", ".join(left)]
        if self._codings and self._limit:  # compressed data can be longer than its content
            self._limit += _BLOCK
        if self._codings and self._sniff_at:  # and it gives nothing until a block is whole
            self._sniff_at += 2 * _BLOCK

    def _decoded(self, limit: int) -> tuple[bytes, FetchError | None]:
        data = b"".join(self._pieces)
        if not data:
            return data, None
        problem = None
        for coding in self._codings:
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
    """Whether a response that would be broken may be a bot challenge. Sucuri's is a 307 that leads nowhere."""
    if response.status == 307:
        return b"Location" not in response.headers
    return response.status == 503 or (response.status < 500 and meaning_of(response.status) is Meaning.TROUBLE)


def _decompress(data: bytes, coding: str, limit: int) -> tuple[bytes, bool]:
    """Give the content, up to a block past `limit`, and whether the data was valid that far.

    This is urllib3's job because libcurl fails a transfer whose coding it does not know, such as `utf-8`.
    """
    from urllib3 import HTTPResponse
    from urllib3.exceptions import DecodeError

    stream = HTTPResponse(BytesIO(data), {"content-encoding": coding}, preload_content=False)
    content = BytesIO()
    try:
        while not 0 < limit < content.tell() and (block := stream.read(_BLOCK, decode_content=True)):
            content.write(block)
    except DecodeError:
        return content.getvalue(), False
    size = content.tell()
    return content.getvalue(), 0 < limit < size or _is_whole(data, coding, size)


def _is_whole(data: bytes, coding: str, size: int) -> bool:
    """Whether a compressed stream has its end.

    urllib3 takes half a stream for a whole one, except of zstd. A whole gzip usually ends in its content's size.
    """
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
