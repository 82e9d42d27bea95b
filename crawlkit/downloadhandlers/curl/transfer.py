"""One request on its way through libcurl: from its callbacks to a `FetchResponse` or a `FetchError`."""

import asyncio
import re
import socket
import sys
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pycurl

from crawlkit.downloadhandlers.body import Body
from crawlkit.downloadhandlers.curl import failures
from crawlkit.downloadhandlers.curl.route import Route
from crawlkit.downloadhandlers.curl.tls import certificate_expiry
from crawlkit.downloadhandlers.messages import FetchRequest, FetchResponse, Headers
from crawlkit.urls.addresses import is_private_address
from crawlkit.urls.outcomes import FetchError

# An unwanted body is read to keep the connection only while that is cheaper than a new one.
DRAIN_SECONDS = 0.1
MAX_DRAIN_BYTES = 64 * 1024
OPTIONAL_BODY_SECONDS = 2.0  # a firewall sends its challenge at once

_TCP_QUICKACK: int | None = getattr(socket, "TCP_QUICKACK", None)
_STATUS_LINE = re.compile(rb"(HTTP/[\d.]+)\s+(\d{3})(?!\d)", re.IGNORECASE)
# What the callbacks return.
_GO_ON = 0
_STOP = -1  # from a header or data callback
_ABORT: int = pycurl.PREREQFUNC_ABORT
_NO_SOCKET: int = pycurl.SOCKET_BAD


class StaleConnectionError(Exception):
    """A kept connection cannot be used. Nothing was sent, so the request can go on a new one."""


class _BorrowedSocket(socket.socket):
    """A view of one of libcurl's sockets, which stays open after the `with` block."""

    __slots__ = ()

    def close(self) -> None:
        self.detach()


@dataclass(slots=True)
class Connection:
    """A connection that libcurl keeps, with two things that libcurl does not do for it."""

    fd: int
    http2: bool | None
    """None until the first response on a connection that may have agreed on HTTP/2."""

    def local_port(self) -> int | None:
        with suppress(OSError), self._socket() as sock:
            return int(sock.getsockname()[1])
        return None

    def is_stale(self) -> bool:
        """Whether the server hung up or wrote while it was idle. libcurl looks only after a second of idleness."""
        try:
            with self._socket() as sock:
                sock.setblocking(False)
                sock.recv(1, socket.MSG_PEEK)
        except BlockingIOError:
            return False
        except OSError:
            pass
        return True

    def acknowledge(self) -> None:
        """Send the ACK now. A server that writes head and body apart may hold the body 40 ms for it (Nagle)."""
        if _TCP_QUICKACK:
            with suppress(OSError), self._socket() as sock:
                sock.setsockopt(socket.IPPROTO_TCP, _TCP_QUICKACK, 1)

    def _socket(self) -> _BorrowedSocket:
        return _BorrowedSocket(socket.AF_INET, socket.SOCK_STREAM, 0, self.fd)


class Transfer:
    """Builds a response from libcurl's callbacks. These must not raise: pycurl would print the traceback."""

    def __init__(self, request: FetchRequest, route: Route, private_hosts: bool, known: dict[int, Connection]) -> None:
        self._request = request
        self._route = route
        self._private_hosts = private_hosts
        self._known = known  # by local port
        self._socket: socket.socket | None = None  # until libcurl has its duplicate
        self._opened: list[int] = []
        self._refusal: FetchError | None = None  # why a socket was not opened
        self._connection: Connection | None = None
        self._ip: str | None = None  # set once the request is sent
        self._lines: list[bytes] = []
        self._response: FetchResponse | None = None
        self._body: Body | None = None
        self._bodiless = False
        self._own_length: int | None = None  # one that browsers read, and libcurl does not
        self._received = 0
        self._error: Exception | None = None
        self._timer: asyncio.Handle | None = None
        self._done: asyncio.Future[Any]

    async def run(self, multi: pycurl.AsyncCurlMulti, curl: pycurl.Curl) -> FetchResponse:
        self._done = multi.add_handle(curl)
        reason = ""
        try:
            code = pycurl.E_OK if await self._done else pycurl.E_ABORTED_BY_CALLBACK
        except pycurl.error as error:
            code, reason = error.args
        finally:
            del self._done
            if self._timer:
                self._timer.cancel()
        response = self._response
        body = self._body
        route = self._route
        if not (response and body):
            raise self._error or self._failure(curl, code, reason)
        if self._error or (code and body.wanted and not self._is_whole(response, code, reason)):
            failure = self._error or self._failure(curl, code, reason)
            if not isinstance(failure, FetchError):
                raise failure
            body.end_early(failure)
        else:
            body.end()
        if response.size is None and not (code or response.body_read):
            response.size = self._received
        if self._opened and route.origin.scheme == "https":
            route.certificate_expires = certificate_expiry(curl) or route.certificate_expires
        response.certificate_expires = route.certificate_expires
        response.wire_bytes += self._received
        return response

    def stop(self, error: FetchError | None = None) -> None:
        """End it from outside a callback."""
        self._error = self._error or error
        with suppress(AttributeError, asyncio.InvalidStateError):  # it has ended already
            self._done.set_result(None)

    def open_socket(self, address: Any) -> socket.socket | int:
        # The user chose a proxy or a `resolve` address, so those may well be private.
        checked = not (self._private_hosts or self._route.proxy or self._route.fixed)
        if checked and is_private_address(address.addr[0]):
            return _NO_SOCKET
        try:
            self._socket = socket.socket(address.family, address.socktype, address.protocol)
            self._socket.dup().close()  # pycurl duplicates it, and says nothing if no file is left for that
        except OSError as error:
            self._close_socket()
            self._refusal = failures.local_failure(str(error.strerror).lower())
            return _NO_SOCKET
        sys.audit("socket.connect", self._socket, address.addr)  # as Python would, if it made the connection
        return self._socket

    def socket_opened(self, fd: int) -> int:
        self._close_socket()
        self._opened.append(fd)
        return _GO_ON

    def about_to_send(self, ip: str, local_port: int) -> int:
        """Allow or refuse the sending. libcurl calls it again to repeat a request whose reused connection was dead."""
        if self._ip and not (self._request.resend or (self._connection and self._connection.http2 is not False)):
            self._error = failures.hung_up()
            return _ABORT
        if self._opened:
            self._note_connection(local_port)
        self._connection = connection = self._known.get(local_port)
        if connection and not self._opened and connection.http2 is False and connection.is_stale():
            self._error = StaleConnectionError()
            return _ABORT
        self._ip = ip
        try:
            if self._request.on_sent:
                self._request.on_sent()
        except Exception as error:
            self._error = error
            return _ABORT
        return _GO_ON

    def header_line(self, line: bytes) -> int | None:
        if self._ip is None or self._body:  # a proxy's response to CONNECT, or a trailer
            return None
        if line != b"\r\n" and line != b"\n":
            self._lines.append(line)
            return None
        try:
            return self._head_ended()
        except Exception as error:
            self._error = error
            return _STOP

    def data(self, data: bytes) -> int | None:
        self._received += len(data)
        body = self._body
        if body and body.wanted:
            try:
                body.feed(data)
            except Exception as error:
                self._error = error
                return _STOP
            if self._received == self._own_length:
                return _STOP
            return None if body.wanted else self._drain()
        return _STOP if self._received > MAX_DRAIN_BYTES else None

    def _close_socket(self) -> None:
        if self._socket:
            self._socket.close()
            self._socket = None

    def _note_connection(self, local_port: int) -> None:
        """Remember the socket that won the race for the host's addresses."""
        for fd in self._opened:
            connection = Connection(fd, None if self._route.origin.scheme == "https" else False)
            if connection.local_port() == local_port:
                self._known[local_port] = connection

    def _head_ended(self) -> int | None:
        lines = self._lines
        self._lines = []
        match = _STATUS_LINE.match(lines[0]) if lines else None
        if not match:
            raise failures.bad_head("it does not begin with a status line")
        status = int(match[2])
        if status < 200 and status != 101:
            return None
        headers: Headers = {}
        for line in lines[1:]:
            name, _, value = line.partition(b":")
            headers.setdefault(name.rstrip().title(), []).append(value.strip())
            if name[-1:].isspace() and name.rstrip().lower() == b"content-length" and value.strip().isdigit():
                self._own_length = int(value[:20])
        ip = None if self._route.proxy else self._ip
        response = FetchResponse(status, headers, ip=ip, protocol=match[1].decode().upper())
        response.wire_bytes = sum(map(len, lines)) + 2
        if self._connection:
            self._connection.http2 = response.protocol == "HTTP/2"
        body = Body(self._request, response)
        self._response = response
        self._body = body
        if status in (204, 304) or self._request.method == "HEAD":
            # Some servers send the body they announce even here, and it would pass for the next response.
            self._bodiless = True
            return _STOP if response.size else None
        if self._own_length == 0:
            return _STOP
        if not body.wanted:
            return self._drain()
        body.check_announced_size()
        self._timer = self._done.get_loop().call_soon(self._limit_waiting)
        return None

    def _drain(self) -> int | None:
        """Read a small unwanted body to its end, so that the connection can be used again."""
        assert self._response
        if (self._response.size or 0) > MAX_DRAIN_BYTES:
            return _STOP
        if self._timer:
            self._timer.cancel()
        self._timer = self._done.get_loop().call_soon(self._limit_waiting)
        return None

    def _limit_waiting(self) -> None:
        """Limit the wait for the rest of the body, once libcurl has handed over what came with the head."""
        assert self._response and self._body
        if self._received == self._response.size or not hasattr(self, "_done"):
            return
        if self._connection:
            self._connection.acknowledge()
        if not self._body.wanted:
            self._timer = self._done.get_loop().call_later(DRAIN_SECONDS, self.stop)
        elif self._body.is_optional:
            self._timer = self._done.get_loop().call_later(OPTIONAL_BODY_SECONDS, self.stop)

    def _is_whole(self, response: FetchResponse, code: int, reason: str) -> bool:
        """Whether nothing of the body is missing, though libcurl reports an error."""
        framed = response.size is not None or b"Transfer-Encoding" in response.headers or response.protocol == "HTTP/2"
        is_over = self._bodiless or self._received == self._own_length
        return is_over or (not framed and failures.is_abrupt_tls_end(code, reason))

    def _failure(self, curl: pycurl.Curl, code: int, reason: str) -> FetchError:
        if code == pycurl.E_OPERATION_TIMEDOUT:
            if self._route.proxy and not (self._ip or curl.getinfo(pycurl.NUM_CONNECTS)):
                return failures.proxy_failed(f"it took no connection within {self._request.timeout:g} s")
            return failures.timed_out(self._request.timeout, started=bool(self._body))
        if self._body:
            return failures.in_the_body(code, reason)
        if self._ip is None or code == pycurl.E_COULDNT_CONNECT:
            if self._refusal and not self._opened:
                return self._refusal
            return failures.before_sending(curl, self._route, code, reason)
        return failures.before_the_body(curl, code, reason, began=bool(self._lines))
