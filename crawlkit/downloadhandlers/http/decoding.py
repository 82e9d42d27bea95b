"""Undo content codings as a stream, in small pieces, so that the reader can stop a bomb at any size."""

import sys
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from itertools import chain

from crawlkit.outcomes import Fault, FetchError

_PIECE = 64 * 1024
_MAX_CODINGS = 5


class _Coding(ABC):
    """One coding: a compressed stream, then more of them where the format allows, then ignored bytes."""

    name: str
    error: type[Exception]
    magic: tuple[bytes, ...] = ()  # how a further stream starts
    lookahead = 1  # bytes needed to tell how to read a stream

    def __init__(self) -> None:
        self.inside = False
        self._streams = 0
        self._over = False
        self._held = b""

    @abstractmethod
    def _open(self, start: bytes) -> None: ...

    @abstractmethod
    def _inflate(self, data: bytes) -> Iterator[bytes]:
        """Yield all that `data` gives, and call `_ended` if the stream ends in it."""

    def _ended(self, unused: bytes) -> None:
        self.inside = False
        self._held = unused

    @property
    def whole(self) -> bool:
        return not self.inside and bool(self._streams or not self._held)

    def decode(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        for data in pieces:
            try:
                if self.inside:
                    yield from self._inflate(data)
                elif not self._over:
                    self._held += data
                while len(self._held) >= self.lookahead:
                    start, self._held = self._held, b""
                    if self._streams and not start.startswith(self.magic):
                        self._over = True
                        break
                    self._streams += 1
                    self.inside = True
                    self._open(start)
                    yield from self._inflate(start)
            except self.error:
                raise FetchError(Fault.DECODING, f"the body is not valid {self.name} data") from None


class _Gzip(_Coding):
    name = "gzip"
    error = zlib.error
    magic: tuple[bytes, ...] = (b"\x1f\x8b",)
    lookahead = 2

    def _open(self, start: bytes) -> None:
        self._stream = zlib.decompressobj(32 + zlib.MAX_WBITS)

    def _inflate(self, data: bytes) -> Iterator[bytes]:
        stream = self._stream
        while True:
            piece = stream.decompress(data, _PIECE)
            yield piece
            if stream.eof:
                self._ended(stream.unused_data)
                return
            data = stream.unconsumed_tail
            if not data and len(piece) < _PIECE:
                return


class _Deflate(_Gzip):
    """Meant to have a zlib header (RFC 9110, 8.4.1.2), but often sent without."""

    name = "deflate"
    magic = ()

    def _open(self, start: bytes) -> None:
        has_header = start[0] & 0x0F == 8 and int.from_bytes(start[:2]) % 31 == 0
        self._stream = zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)


class _Brotli(_Coding):
    name = "brotli"

    def _open(self, start: bytes) -> None:
        import brotli

        self.error = brotli.error
        self._new_stream = brotli.Decompressor
        self._stream = brotli.Decompressor()
        self._earlier_input: list[bytes] = []
        self._given = 0

    def _inflate(self, data: bytes) -> Iterator[bytes]:
        try:
            for piece in self._process(data):
                self._given += len(piece)
                yield piece
        except self.error:
            yield from self._replay(data)
        self._earlier_input.append(data)

    def _process(self, data: bytes) -> Iterator[bytes]:
        while True:
            piece = self._stream.process(data, output_buffer_limit=_PIECE)
            yield piece
            if self._stream.is_finished():
                self._ended(b"")
                return
            if not piece and self._stream.can_accept_more_data():
                return
            data = b""

    def _replay(self, data: bytes) -> Iterator[bytes]:
        """The library takes bytes after the end for damage. Going again byte by byte tells them apart."""
        self._stream = self._new_stream()
        skip = self._given
        for part in chain(self._earlier_input, (data[at : at + 1] for at in range(len(data)))):
            for piece in self._process(part):
                if len(piece) > skip:
                    yield piece[skip:]
                skip = max(0, skip - len(piece))
            if not self.inside:
                return


class _Zstd(_Coding):
    name = "zstd"
    magic = (b"\x28\xb5\x2f\xfd", *(bytes([first]) + b"\x2a\x4d\x18" for first in range(0x50, 0x60)))
    lookahead = 4

    def _open(self, start: bytes) -> None:
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd

        self.error = zstd.ZstdError
        self._stream = zstd.ZstdDecompressor()

    def _inflate(self, data: bytes) -> Iterator[bytes]:
        stream = self._stream
        while True:
            yield stream.decompress(data, _PIECE)
            if stream.eof:
                self._ended(stream.unused_data)
                return
            if stream.needs_input:
                return
            data = b""


_CODINGS: dict[bytes, type[_Coding]] = {
    b"gzip": _Gzip,
    b"x-gzip": _Gzip,
    b"deflate": _Deflate,
    b"br": _Brotli,
    b"zstd": _Zstd,
}


class Decoder:
    """Undoes codings from the last applied to the first, as far as it knows them. The rest are `left`."""

    def __init__(self, codings: list[bytes], max_bytes: int) -> None:
        self.left = [coding for coding in codings if coding != b"identity"]
        self._stages: list[_Coding] = []
        while self.left and self.left[-1] in _CODINGS and len(self._stages) < _MAX_CODINGS:
            self._stages.append(_CODINGS[self.left.pop()]())
        self._max_bytes = max_bytes
        self._passed_on = 0

    def decode(self, data: bytes) -> Iterable[bytes]:
        pieces: Iterable[bytes] = (data,)
        for stage in self._stages:
            pieces = stage.decode(self._bounded(pieces) if self._max_bytes else pieces)
        return pieces

    def check_whole(self) -> None:
        for stage in self._stages:
            if not stage.whole:
                raise FetchError(Fault.CUT_OFF, f"the {stage.name} data of the body is cut off")

    def _bounded(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        """Limit what goes into a coding too: endless padding comes out as nothing."""
        for piece in pieces:
            yield piece
            self._passed_on += len(piece)
            if self._passed_on > (self._max_bytes + 4 * _PIECE) * len(self._stages):
                raise too_large(self._max_bytes)


def too_large(max_bytes: int, status: int | None = None) -> FetchError:
    return FetchError(Fault.TOO_LARGE, f"the body is larger than {max_bytes:,} bytes", status)
