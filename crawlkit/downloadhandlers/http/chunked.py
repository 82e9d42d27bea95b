"""The chunked transfer coding (RFC 9112, 7.1).

llhttp is not used: with any leniency it refuses `5; a=b` and a malformed trailer, and never sees the end
of a body whose lines end in a bare LF.
"""

import re
from collections.abc import Iterator

from crawlkit.outcomes import Fault, FetchError

_SIZE_LINE = re.compile(rb"([0-9A-Fa-f]{1,16})[ \t]*(?:;|\Z)")
_MAX_LINE = 64 * 1024


class Chunks:
    def __init__(self) -> None:
        self.complete = False  # the last chunk has come, so only trailers can follow
        self.ended = False
        self.surplus = False  # bytes followed the end
        self._left = 0
        self._held = b""

    def feed(self, data: bytes) -> Iterator[bytes]:
        """Yield the content in `data` as one piece, and only then raise for a fault that follows it."""
        pieces: list[bytes] = []
        well_formed = self._split(self._held + data, pieces)
        yield b"".join(pieces)
        if not well_formed:
            raise FetchError(Fault.PROTOCOL, "the body's chunked encoding is malformed")

    def _split(self, data: bytes, pieces: list[bytes]) -> bool:
        at = 0
        while at < len(data) and not self.ended:
            if self._left:
                piece = data[at : at + self._left]
                pieces.append(piece)
                self._left -= len(piece)
                at += len(piece)
                continue
            end = data.find(b"\n", at)
            if end < 0:
                break
            line, at = data[at:end].strip(), end + 1
            if self.complete:
                self.ended = not line
            elif line:  # an empty one is the line break after a chunk
                size = _SIZE_LINE.match(line)
                if not size:
                    return False
                self._left = int(size[1], 16)
                self.complete = not self._left
        self._held = data[at:]
        self.surplus = self.ended and bool(self._held)
        return self.ended or len(self._held) <= _MAX_LINE
