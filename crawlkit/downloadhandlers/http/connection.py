"""One socket, which carries one exchange at a time."""

import asyncio
import select
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import cast

from crawlkit.downloadhandlers.http.response import ResponseReader
from crawlkit.downloadhandlers.messages import FetchRequest, FetchResponse
from crawlkit.outcomes import Fault, FetchError

# About what a new connection costs, and so the longest that is worth waiting to keep this one.
DRAIN_SECONDS = 0.1

_TCP_QUICKACK: int | None = getattr(socket, "TCP_QUICKACK", None)


def timed_out(ask: FetchRequest, started: bool = False) -> FetchError:
    return FetchError(Fault.TIMEOUT, f"no {'complete ' if started else ''}answer within {ask.timeout:g} s")


class Connection(asyncio.Protocol):
    transport: asyncio.Transport
    _ask: FetchRequest
    _waiter: asyncio.Future[FetchResponse]
    _timer: asyncio.TimerHandle

    def __init__(self, loop: asyncio.AbstractEventLoop, ip: str) -> None:
        self.ip = ip
        self.open = True
        self.silent = False
        """Whether the last exchange ended with the connection lost before any byte came."""
        self._loop = loop
        self._reader: ResponseReader | None = None
        self._draining = False
        self._socket: socket.socket | None = None
        self._poll: Callable[[int], object] | None = None

    def exchange(self, ask: FetchRequest, request: bytes, seconds: float) -> asyncio.Future[FetchResponse]:
        """Send a request. The caller closes the connection if it gives up on the future."""
        if not self.open:
            raise FetchError(Fault.CUT_OFF, "the connection was closed without an answer")
        self.transport.write(request)
        self._ask = ask
        self._reader = ResponseReader(ask)
        self._draining = False
        self._waiter = self._loop.create_future()
        self._timer = self._loop.call_later(seconds, self._time_is_up)
        return self._waiter

    def is_quiet(self) -> bool:
        """Whether it is fit for reuse. A busy loop may not have seen yet that the server hung up."""
        return self.open and not self.transport.is_closing() and not (self._poll and self._poll(0))

    def close(self) -> None:
        if self._reader:
            self._reader = None
            self._timer.cancel()
            self._waiter.cancel()
        if self.open:
            self.open = False
            # Aborting spares the wait for a TLS goodbye. It raises if the loop is closed already.
            with suppress(RuntimeError):
                self.transport.abort()

    def interrupt(self, error: FetchError) -> None:
        """Close, and fail the exchange that is under way."""
        if self._reader:
            self._settle(self._reader, error)
        self.close()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self._socket = transport.get_extra_info("socket")
        if self._socket and hasattr(select, "poll"):
            poll = select.poll()
            poll.register(self._socket.fileno(), select.POLLIN)
            self._poll = poll.poll

    def data_received(self, data: bytes) -> None:
        reader = self._reader
        if reader is None:
            self.close()
            return
        try:
            answer = reader.feed(data)
        except FetchError as error:
            self._settle(reader, error)
            return
        if answer:
            self._settle(reader, answer)
            return
        if reader.received == len(data):
            self._acknowledge()
        if reader.draining and not self._draining:
            self._draining = True
            self._timer.cancel()
            self._timer = self._loop.call_later(DRAIN_SECONDS, self._time_is_up)

    def connection_lost(self, exc: Exception | None) -> None:
        self.open = False
        if reader := self._reader:
            self.silent = not reader.received
            try:
                self._settle(reader, reader.closed(cleanly=exc is None))
            except FetchError as error:
                self._settle(reader, error)

    def _acknowledge(self) -> None:
        """A server that writes head and body apart may hold the body (Nagle) for our ACK, 40 ms late."""
        if _TCP_QUICKACK and self._socket:
            with suppress(OSError):
                self._socket.setsockopt(socket.IPPROTO_TCP, _TCP_QUICKACK, 1)

    def _time_is_up(self) -> None:
        if reader := self._reader:
            try:
                self._settle(reader, reader.abandon(timed_out(self._ask, reader.started)))
            except FetchError as error:
                self._settle(reader, error)

    def _settle(self, reader: ResponseReader, outcome: FetchResponse | FetchError) -> None:
        self._reader = None
        self._timer.cancel()
        # An early answer can leave part of the request unsent.
        if not reader.reusable or (self._ask.body and self.transport.get_write_buffer_size()):
            self.close()
        waiter = self._waiter
        del self._waiter, self._ask  # an idle connection must not keep a body alive
        if waiter.done():
            return
        if isinstance(outcome, FetchResponse):
            outcome.wire_bytes = reader.received
            outcome.ip = self.ip
            waiter.set_result(outcome)
        else:
            # The frames of the traceback hold the body so far, until the collector finds the cycle.
            waiter.set_exception(outcome.with_traceback(None))
