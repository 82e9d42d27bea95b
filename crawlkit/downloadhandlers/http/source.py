"""The `bind` option: which local address or interface connections come from."""

import socket
from contextlib import suppress

from aiohappyeyeballs import AddrInfoType

from crawlkit.downloadhandlers.http.resolver import look_up
from crawlkit.errors import OptionError
from crawlkit.links.addresses import family, known_addresses

_SO_BINDTODEVICE: int | None = getattr(socket, "SO_BINDTODEVICE", None)


class Source:
    def __init__(self, bind: str) -> None:
        self._interface = b""
        self._addresses: dict[int, str] = {}
        if _is_interface(bind):
            self._use_interface(bind)
        else:
            self._use_host(bind)

    def reaches(self, address: str) -> bool:
        return bool(self._interface) or family(address) in self._addresses

    def make_socket(self, remote: AddrInfoType) -> socket.socket:
        sock = socket.socket(remote[0], socket.SOCK_STREAM)
        try:
            if self._interface and _SO_BINDTODEVICE:
                sock.setsockopt(socket.SOL_SOCKET, _SO_BINDTODEVICE, self._interface)
            else:
                sock.bind((self._addresses[remote[0]], 0))
        except OSError:
            sock.close()
            raise
        return sock

    def _use_interface(self, name: str) -> None:
        if _SO_BINDTODEVICE:
            with suppress(OSError), socket.socket() as sock:
                sock.setsockopt(socket.SOL_SOCKET, _SO_BINDTODEVICE, name.encode())
                self._interface = name.encode()
        if not self._interface:
            raise OptionError(f"bind: this system does not allow binding to {name!r}; give its IP address")

    def _use_host(self, host: str) -> None:
        try:
            addresses = known_addresses(host.strip("[]")) or look_up(host)
        except (OSError, ValueError):
            raise OptionError(f"bind: {host!r} is not an IP address, an interface or a known host") from None
        for address in addresses:
            with suppress(OSError), socket.socket(family(address)) as sock:
                sock.bind((address, 0))
                self._addresses.setdefault(family(address), address)
        if not self._addresses:
            raise OptionError(f"bind: {host!r} is not an address of this machine")


def _is_interface(name: str) -> bool:
    try:
        socket.if_nametoindex(name)
    except (OSError, ValueError):
        return False
    return True
