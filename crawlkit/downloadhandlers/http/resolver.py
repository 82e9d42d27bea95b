"""Host names to addresses, cached."""

import asyncio
import socket
import threading
from contextlib import suppress
from time import monotonic

from crawlkit.links.addresses import known_addresses
from crawlkit.outcomes import Fault, FetchError

CACHE_SECONDS = 300.0
MAX_CACHED = 10_000


def look_up(host: str) -> list[str]:
    # As bytes, because Python's IDNA codec refuses some ASCII names that resolve.
    found = socket.getaddrinfo(host.encode(), None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(info[4][0]) for info in found))


class Resolver:
    """Each look-up has a daemon thread. In an executor, stuck ones would hold up other hosts, and exit."""

    def __init__(self) -> None:
        self._cache: dict[str, tuple[list[str], float]] = {}
        self._under_way: dict[str, asyncio.Future[list[str]]] = {}

    async def resolve(self, host: str) -> list[str]:
        if addresses := known_addresses(host):
            return addresses
        addresses, expiry = self._cache.get(host, ([], 0.0))
        if expiry > monotonic():
            return addresses
        if host not in self._under_way:
            loop = asyncio.get_running_loop()
            threading.Thread(target=self._work, args=(loop, host), name="crawlkit-dns", daemon=True).start()
            self._under_way[host] = loop.create_future()
        addresses = await asyncio.shield(self._under_way[host])
        if not addresses:
            raise FetchError(Fault.DNS, "the host name could not be resolved")
        return addresses

    def _work(self, loop: asyncio.AbstractEventLoop, host: str) -> None:
        addresses: list[str] = []
        try:
            with suppress(OSError):
                addresses = look_up(host)
        finally:
            with suppress(RuntimeError):  # the loop closed meanwhile
                loop.call_soon_threadsafe(self._finish, host, addresses)

    def _finish(self, host: str, addresses: list[str]) -> None:
        self._cache.pop(host, None)
        if addresses:
            if len(self._cache) >= MAX_CACHED:
                del self._cache[next(iter(self._cache))]
            self._cache[host] = addresses, monotonic() + CACHE_SECONDS
        self._under_way.pop(host).set_result(addresses)
