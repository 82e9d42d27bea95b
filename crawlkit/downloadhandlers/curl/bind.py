"""The `bind` option: which local address or interface connections come from."""

import socket
from contextlib import suppress

from crawlkit.downloadhandlers.curl import resolver
from crawlkit.errors import OptionError
from crawlkit.urls.addresses import family, known_addresses


def interface_option(bind: str) -> str:
    """The value for libcurl's INTERFACE. It is checked here, or every request would fail on it."""
    with suppress(OSError, ValueError):
        socket.if_nametoindex(bind)
        return f"if!{bind}"
    host = bind.strip("[]")
    try:
        addresses = known_addresses(host) or resolver.look_up(host)
    except (OSError, ValueError):
        raise OptionError(f"bind: {bind!r} is not an IP address, an interface or a known host") from None
    for address in addresses:
        with suppress(OSError), socket.socket(family(address)) as sock:
            sock.bind((address, 0))
            return f"host!{address}"
    raise OptionError(f"bind: {bind!r} is not an address of this machine")
