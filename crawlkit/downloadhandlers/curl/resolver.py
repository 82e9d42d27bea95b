"""Looks up host names: those of servers, and the local one that `bind` gives.

libcurl could look them up, but it does not say whether a name is unknown or the name server failed.
"""

import asyncio
import socket
import threading
from contextlib import suppress
from time import monotonic

from crawlkit.errors import OptionError
from crawlkit.urls.addresses import family, known_addresses
from crawlkit.urls.outcomes import Fault, FetchError

CACHE_SECONDS = 300.0
MAX_CACHED = 10_000

_NO_SUCH_NAME = (socket.EAI_NONAME, getattr(socket, "EAI_NODATA", socket.EAI_NONAME))

Addresses = tuple[str, ...]


def look_up(host: str) -> Addresses:
    if host.removesuffix(".").endswith(".invalid"):  # RFC 6761: no name server need be asked
        raise socket.gaierror(socket.EAI_NONAME, "reserved as invalid")
    # As bytes, because Python's IDNA codec refuses some ASCII names that resolve.
    found = socket.getaddrinfo(host.encode(), None, type=socket.SOCK_STREAM)
    return tuple(dict.fromkeys(str(info[4][0]) for info in found))


def interface_option(bind: str) -> str:
    """Give libcurl's INTERFACE for the `bind` option. It is checked here, or every request would fail on it."""
    with suppress(OSError, ValueError):
        socket.if_nametoindex(bind)
        return f"if!{bind}"
    host = bind.strip("[]")
    try:
        addresses = known_addresses(host) or look_up(host)
    except (OSError, ValueError):
        raise OptionError(f"bind: {bind!r} is not an IP address, an interface or a known host") from None
    for address in addresses:
        with suppress(OSError), socket.socket(family(address)) as sock:
            sock.bind((address, 0))
            return f"host!{address}"
    raise OptionError(f"bind: {bind!r} is not an address of this machine")


class Resolver:
    """Looks hosts up in the background, and caches their addresses.

    Each look-up has a daemon thread. In an executor, stuck ones would hold up other hosts, and exit.
    """

    def __init__(self) -> None:
        self._cache: dict[str, tuple[Addresses, float]] = {}
        self._under_way: dict[str, asyncio.Future[Addresses | Exception]] = {}

    def cached(self, host: str) -> Addresses | None:
        addresses, expiry = self._cache.get(host, ((), 0.0))
        return addresses if expiry > monotonic() else None

    async def resolve(self, host: str, timeout: float) -> Addresses:
        if addresses := self.cached(host):
            return addresses
        if addresses := tuple(known_addresses(host)):
            self._remember(host, addresses)
            return addresses
        if host not in self._under_way:
            loop = asyncio.get_running_loop()
            threading.Thread(target=self._work, args=(loop, host), name="crawlkit-dns", daemon=True).start()
            self._under_way[host] = loop.create_future()
        pending = self._under_way[host]
        await asyncio.wait([pending], timeout=timeout or None)
        found = pending.result() if pending.done() else TimeoutError()
        if isinstance(found, Exception):
            raise _failure(found)
        return found

    def _work(self, loop: asyncio.AbstractEventLoop, host: str) -> None:
        found: Addresses | Exception
        try:
            found = look_up(host)
        except Exception as error:
            found = error
        with suppress(RuntimeError):  # the loop closed meanwhile
            loop.call_soon_threadsafe(self._finish, host, found)

    def _finish(self, host: str, found: Addresses | Exception) -> None:
        if not isinstance(found, Exception):
            self._remember(host, found)
        self._under_way.pop(host).set_result(found)

    def _remember(self, host: str, addresses: Addresses) -> None:
        self._cache.pop(host, None)
        if len(self._cache) >= MAX_CACHED:
            del self._cache[next(iter(self._cache))]
        self._cache[host] = addresses, monotonic() + CACHE_SECONDS


def _failure(error: Exception) -> FetchError:
    if isinstance(error, socket.gaierror):
        if error.errno in _NO_SUCH_NAME:
            return FetchError(Fault.DNS, "the host name could not be resolved")
    elif isinstance(error, OSError) and error.strerror:
        return FetchError(Fault.LOCAL, f"this machine could not look up the host name: {error.strerror.lower()}")
    return FetchError(Fault.DNS_TEMPORARY, "the name server gave no answer for the host name")
