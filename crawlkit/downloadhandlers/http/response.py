"""One response, from its first byte to its last. No I/O: bytes go in, an `FetchResponse` comes out."""

from crawlkit.downloadhandlers.body import Body
from crawlkit.downloadhandlers.http.chunked import Chunks
from crawlkit.downloadhandlers.http.head import END_OF_HEAD, check_start, content_length, parse_head, tokens
from crawlkit.downloadhandlers.messages import FetchRequest, FetchResponse
from crawlkit.outcomes import Fault, FetchError

MAX_HEAD_BYTES = 1024 * 1024
MAX_DRAIN_BYTES = 64 * 1024


class ResponseReader:
    """`feed`, `closed` and `abandon` each give the answer once it is settled, or raise `FetchError`."""

    __slots__ = (
        "_answer",
        "_ask",
        "_body",
        "_chunks",
        "_held",
        "_keep_alive",
        "_left",
        "received",
        "reusable",
    )

    _answer: FetchResponse

    def __init__(self, ask: FetchRequest) -> None:
        self.received = 0
        self.reusable = False
        self._ask = ask
        self._held = b""
        self._body: Body | None = None
        self._chunks: Chunks | None = None
        self._left: int | None = None
        self._keep_alive = False

    @property
    def started(self) -> bool:
        """Whether the headers have arrived."""
        return self._body is not None

    @property
    def draining(self) -> bool:
        """Whether the answer is known, and bytes are read only to keep the connection."""
        return self._body is not None and not self._body.wanted

    def feed(self, data: bytes) -> FetchResponse | None:
        self.received += len(data)
        try:
            while self._body is None:
                rest = self._read_head(data)
                if rest is None:
                    return None
                data = rest
            return self._read_body(self._body, data)
        except FetchError as error:
            return self.abandon(error)

    def closed(self, cleanly: bool) -> FetchResponse:
        if self._body is None:
            how = "closed" if cleanly else "reset"
            when = "in the middle of the headers" if self.received else "without an answer"
            raise FetchError(Fault.CUT_OFF, f"the connection was {how} {when}")
        whole = self._chunks.complete if self._chunks else cleanly and self._left is None
        if not whole:
            return self.abandon(FetchError(Fault.CUT_OFF, "the body was cut off"))
        try:
            self._body.end()
        except FetchError as error:
            return self.abandon(error)
        return self._answer

    def abandon(self, error: FetchError) -> FetchResponse:
        if self._body is None:
            raise error
        self._body.end_early(error)
        return self._answer

    def _read_head(self, data: bytes) -> bytes | None:
        """What follows the head, or None if more of it is to come."""
        held = self._held
        if not held:
            data = data.lstrip()
        overlap = held[-2:]  # the blank line may straddle two reads
        end = END_OF_HEAD.search(overlap + data)
        cut = end.end() - len(overlap) if end else len(data)
        if self.received - len(data) + cut > MAX_HEAD_BYTES:
            raise FetchError(Fault.PROTOCOL, "the headers are larger than 1 MiB")
        if not end:
            self._held += data
            check_start(self._held)
            return None
        self._held = b""
        status, headers, self._keep_alive = parse_head(held + data[:cut])
        if status >= 200 or status == 101:
            self._answer = FetchResponse(status, headers)
            self._body = Body(self._ask, self._answer)
            self._choose_framing(self._body)
        return data[cut:]

    def _choose_framing(self, body: Body) -> None:
        """RFC 9112, 6.3."""
        status, headers, method = self._answer.status, self._answer.headers, self._ask.method
        codings = headers.get(b"Transfer-Encoding")
        lengths = headers.get(b"Content-Length")
        if method == "CONNECT":
            self._left = 0
            self._keep_alive = 200 <= status < 300
        elif status in (101, 204, 304) or method == "HEAD":
            self._left = 0
            # Some servers send the body they announce even here, and it would pass for the next answer.
            if codings or status == 101 or (lengths and lengths != [b"0"]):
                self._keep_alive = False
        elif codings and b"chunked" in tokens(codings):
            self._chunks = Chunks()
        elif lengths and (length := content_length(lengths)) is not None:
            self._left = length
            body.expect(length)
        else:
            self._keep_alive = False

    def _read_body(self, body: Body, data: bytes) -> FetchResponse | None:
        if self._chunks:
            for content in self._chunks.feed(data):
                if body.wanted:
                    body.feed(content)
            ended, surplus = self._chunks.ended, self._chunks.surplus
        else:
            ended = surplus = False
            if self._left is not None:
                surplus = len(data) > self._left
                data = data[: self._left]
                self._left -= len(data)
                ended = not self._left
            if body.wanted:
                body.feed(data)
        if ended:
            self.reusable = self._keep_alive and not surplus
            body.end()
            return self._answer
        if body.wanted:
            return None
        worth_draining = self._keep_alive and (self._left or self.received) <= MAX_DRAIN_BYTES
        return None if worth_draining else self._answer
