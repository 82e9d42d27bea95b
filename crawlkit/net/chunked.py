"""The chunked transfer coding, read by llhttp."""

from collections.abc import Iterator

from httptools import HttpParserError, HttpResponseParser

from crawlkit.net.messages import Fault, FetchError

# The real head may be one that llhttp refuses, so it is given this one to start it on the body.
_HEAD = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"


class _Events:
    """llhttp's callbacks. They live apart from the parser so that the two form no reference cycle."""

    def __init__(self) -> None:
        self.pieces: list[bytes] = []
        self.ended = False
        self.surplus = False

    def on_message_begin(self) -> None:
        self.surplus = self.ended

    def on_body(self, piece: bytes) -> None:
        if not self.ended:
            self.pieces.append(piece)

    def on_message_complete(self) -> None:
        self.ended = True


class Chunks:
    def __init__(self) -> None:
        self._events = _Events()
        self._parser = HttpResponseParser(self._events)
        self._parser.set_dangerous_leniencies(
            lenient_headers=True, lenient_optional_cr_before_lf=True, lenient_spaces_after_chunk_size=True
        )
        self._parser.feed_data(_HEAD)

    @property
    def ended(self) -> bool:
        return self._events.ended

    @property
    def surplus(self) -> bool:
        """Whether bytes followed the body."""
        return self._events.surplus

    def feed(self, data: bytes) -> Iterator[bytes]:
        """Yield the content in `data`, and only then raise for a fault that follows it."""
        events = self._events
        malformed = False
        try:
            self._parser.feed_data(data)
        except HttpParserError:
            events.surplus = events.ended
            malformed = not events.ended
        content = b"".join(events.pieces)
        events.pieces.clear()
        yield content
        if malformed:
            raise FetchError(Fault.PROTOCOL, "the body's chunked encoding is malformed")
