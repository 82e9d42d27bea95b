"""Open a connection along a route: resolve, connect, tunnel, shake hands."""

import asyncio
import errno
import os
import socket

from aiohappyeyeballs import AddrInfoType, start_connection

from crawlkit.downloadhandlers.http.connection import Connection
from crawlkit.downloadhandlers.http.request import Endpoint, Route
from crawlkit.downloadhandlers.http.resolver import Resolver
from crawlkit.downloadhandlers.http.source import Source
from crawlkit.downloadhandlers.http.tls import Trust, handshake_failure
from crawlkit.downloadhandlers.messages import FetchRequest, Read
from crawlkit.links.addresses import family, is_private_address, is_private_host
from crawlkit.outcomes import Fault, FetchError

_NEXT_ADDRESS_AFTER = 0.25  # RFC 8305, section 5
_NEVER = 86_400.0  # for steps that insist on a timeout of their own; the caller's covers them all


class Dialer:
    def __init__(self, resolver: Resolver, trust: Trust, source: Source | None) -> None:
        self._resolver = resolver
        self._trust = trust
        self._source = source

    async def dial(self, route: Route, private_hosts: bool) -> Connection:
        if route.proxy is None:
            return await self._connect(route.site, private_hosts)
        if not private_hosts and is_private_host(route.site.host):
            raise _private()
        try:
            # The user chose the proxy, so it may well be on a private address.
            connection = await self._connect(route.proxy, private_hosts=True)
            if route.tunnel_request:
                await self._tunnel(connection, route.tunnel_request)
        except FetchError as error:
            raise FetchError(Fault.PROXY, f"the proxy failed: {error}", transient=error.transient) from None
        if route.tunnel_request:
            await self._secure(connection, route.site)
        return connection

    async def _connect(self, endpoint: Endpoint, private_hosts: bool) -> Connection:
        addresses = await self._usable_addresses(endpoint.host, private_hosts)
        candidates: list[AddrInfoType] = [
            (family(address), socket.SOCK_STREAM, socket.IPPROTO_TCP, "", (address, endpoint.port))
            for address in addresses
        ]
        loop = asyncio.get_running_loop()
        sock = None
        try:
            sock = await start_connection(
                candidates,
                happy_eyeballs_delay=_NEXT_ADDRESS_AFTER,
                socket_factory=self._source.make_socket if self._source else None,
            )
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            ip = sock.getpeername()[0]
        except (OSError, RuntimeError) as error:
            if sock:
                sock.close()
            raise FetchError(Fault.CONNECT, _connect_failure(error)) from None
        _, connection = await loop.create_connection(lambda: Connection(loop, ip), sock=sock)
        if endpoint.tls:
            await self._secure(connection, endpoint)
        return connection

    async def _usable_addresses(self, host: str, private_hosts: bool) -> list[str]:
        addresses = await self._resolver.resolve(host)
        if not private_hosts:
            addresses = [address for address in addresses if not is_private_address(address)]
            if not addresses:
                raise _private()
        if self._source:
            addresses = list(filter(self._source.reaches, addresses))
            if not addresses:
                raise FetchError(Fault.CONNECT, "the host has no address of the IP version that bind names")
        return addresses

    async def _tunnel(self, connection: Connection, request: bytes) -> None:
        try:
            answer = await connection.exchange(FetchRequest("", "CONNECT", read=Read.NOTHING), request, _NEVER)
            if not 200 <= answer.status < 300:
                raise FetchError(Fault.PROXY, f"it answered {answer.status} when asked for a tunnel")
        except BaseException:
            connection.close()
            raise

    async def _secure(self, connection: Connection, endpoint: Endpoint) -> None:
        transport = None
        try:
            if connection.open:
                transport = await asyncio.get_running_loop().start_tls(
                    connection.transport,
                    connection,
                    self._trust.context,
                    server_hostname=endpoint.host.removesuffix("."),
                    ssl_handshake_timeout=_NEVER,
                )
            if transport is None:
                raise ConnectionResetError
            connection.transport = transport
        except (OSError, RuntimeError, ValueError) as error:
            raise handshake_failure(error) from None
        finally:
            if transport is None:
                connection.close()


def _private() -> FetchError:
    return FetchError(Fault.PRIVATE, "the host is on a private address")


def _connect_failure(error: Exception) -> str:
    """The system's words for it, without the address that asyncio adds."""
    code = getattr(error, "errno", None)
    # Addresses that failed in different ways leave only their texts. A refusal says the most.
    if not code and f"[Errno {errno.ECONNREFUSED}]" in str(error):
        code = errno.ECONNREFUSED
    return os.strerror(code).lower() if code else "no address of the host could be reached"
