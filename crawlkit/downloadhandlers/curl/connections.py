"""Two things that libcurl does not do for the connections that it keeps."""

import socket
from contextlib import suppress
from dataclasses import dataclass

_TCP_QUICKACK: int | None = getattr(socket, "TCP_QUICKACK", None)


class _BorrowedSocket(socket.socket):
    """Leaving its `with` block leaves the file open."""

    __slots__ = ()

    def close(self) -> None:
        self.detach()


@dataclass(slots=True)
class Connection:
    fd: int
    http2: bool | None
    """None until the first answer on a connection that may have agreed on HTTP/2."""

    def local_port(self) -> int | None:
        with suppress(OSError), self._socket() as sock:
            return int(sock.getsockname()[1])
        return None

    def is_spoilt(self) -> bool:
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
        """A server that writes head and body apart may hold the body (Nagle) for our ACK, which comes 40 ms late."""
        if _TCP_QUICKACK:
            with suppress(OSError), self._socket() as sock:
                sock.setsockopt(socket.IPPROTO_TCP, _TCP_QUICKACK, 1)

    def _socket(self) -> _BorrowedSocket:
        return _BorrowedSocket(socket.AF_INET, socket.SOCK_STREAM, 0, self.fd)
