"""Decide whether a body is wanted, and collect it within its size limit."""

from crawlkit.downloadhandlers.http.decoding import Decoder, too_large
from crawlkit.downloadhandlers.http.head import tokens
from crawlkit.downloadhandlers.messages import FetchRequest, FetchResponse, Read
from crawlkit.outcomes import Fault, FetchError
from crawlkit.parsing.media import HTML_TYPES, looks_like_html, media_type

_SNIFF_BYTES = 1024


class Body:
    """Fills in an answer's body. Call `feed` while `wanted` holds, then `end` or `end_early`."""

    __slots__ = ("_answer", "_ask", "_decoder", "_pieces", "_size", "_sniffing", "wanted")

    def __init__(self, ask: FetchRequest, answer: FetchResponse) -> None:
        self._ask = ask
        self._answer = answer
        self._pieces: list[bytes] = []
        self._size = 0
        self._sniffing = False
        self._decoder: Decoder | None = None
        read = ask.read
        if read is Read.NOTHING or not 200 <= answer.status < 300:
            self.wanted = read is Read.EVERYTHING
        elif read is Read.PAGES or read is Read.MARKUP:
            values = answer.headers.get(b"Content-Type")
            media = media_type(values[-1] if values else None)
            self._sniffing = media is None
            self.wanted = self._sniffing or media in HTML_TYPES or (media == "text/css" and read is Read.PAGES)
        else:
            self.wanted = True
        if self.wanted and (codings := answer.headers.get(b"Content-Encoding")):
            self._decoder = Decoder(tokens(codings), ask.max_bytes)

    def expect(self, length: int) -> None:
        """Give up at once on a body that is announced as too large."""
        ask = self._ask
        if 0 < ask.max_bytes < length and self.wanted and not (self._sniffing or self._decoder or ask.truncate):
            raise too_large(ask.max_bytes)

    def feed(self, data: bytes) -> None:
        max_bytes = self._ask.max_bytes
        for piece in self._decoder.decode(data) if self._decoder else (data,):
            self._pieces.append(piece)
            self._size += len(piece)
            if self._sniffing:
                if self._size < _SNIFF_BYTES:
                    continue
                self._sniff()
                if not self.wanted:
                    return
            if 0 < max_bytes < self._size:
                raise too_large(max_bytes)

    def end(self) -> None:
        """The server has sent all it meant to. What this raises goes to `end_early`."""
        if self.wanted and self._decoder:
            self._decoder.check_whole()
        if self._sniffing:
            self._sniff()
        if self.wanted:
            if 0 < self._ask.max_bytes < self._size:
                raise too_large(self._ask.max_bytes)
            self._deliver()

    def end_early(self, error: FetchError) -> None:
        """Settle for what has come if the asker can use it, else raise the error."""
        if self._sniffing and self._size:
            self._sniff()
        if not self.wanted:
            return
        if 200 <= self._answer.status < 300 and not self._tolerates(error.kind):
            error.status = self._answer.status
            raise error
        self._answer.partial = True
        self._deliver()

    def _tolerates(self, fault: Fault) -> bool:
        if fault is Fault.TOO_LARGE:
            return self._ask.truncate
        if fault is Fault.CUT_OFF or (fault in (Fault.DECODING, Fault.PROTOCOL) and self._size):
            return self._ask.keep_partial
        return False

    def _sniff(self) -> None:
        self._sniffing = False
        self.wanted = looks_like_html(b"".join(self._pieces)[:_SNIFF_BYTES])

    def _deliver(self) -> None:
        answer = self._answer
        answer.body = b"".join(self._pieces)
        self._pieces.clear()
        if 0 < self._ask.max_bytes < self._size:
            answer.body = answer.body[: self._ask.max_bytes]
        answer.body_read = True
        if self._decoder:
            del answer.headers[b"Content-Encoding"]
            if self._decoder.left:
                answer.headers[b"Content-Encoding"] = [b", ".join(self._decoder.left)]
