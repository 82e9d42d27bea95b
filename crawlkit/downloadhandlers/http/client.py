"""The HTTP client: an `FetchRequest` goes in, and an `FetchResponse` or a `FetchError` comes out."""

import asyncio
import logging
from pathlib import Path
from time import monotonic

from crawlkit.downloadhandlers.http.connection import Connection, timed_out
from crawlkit.downloadhandlers.http.dialer import Dialer
from crawlkit.downloadhandlers.http.pool import Pool
from crawlkit.downloadhandlers.http.request import Route, prepare, split_url
from crawlkit.downloadhandlers.http.resolver import Resolver
from crawlkit.downloadhandlers.http.source import Source
from crawlkit.downloadhandlers.http.tls import Trust
from crawlkit.downloadhandlers.messages import FetchRequest, FetchResponse
from crawlkit.links.addresses import is_private_address, is_private_host
from crawlkit.outcomes import Fault, FetchError

logger = logging.getLogger(__name__)

_LOOK_UP_SECONDS = 10.0


class Client:
    """Made in any thread, then used on one event loop. It follows no redirect and keeps no cookie."""

    def __init__(
        self,
        *,
        verify_tls: bool = True,
        ca_file: str | Path | None = None,
        ca_dir: str | Path | None = None,
        bind: str | None = None,
        private_hosts: bool = True,
    ) -> None:
        self.private_hosts = private_hosts
        self._resolver = Resolver()
        trust = Trust(verify_tls, ca_file, ca_dir)
        self._dialer = Dialer(self._resolver, trust, Source(bind) if bind else None)
        self._pool = Pool()
        self._busy: set[Connection] = set()
        self._closed = False

    async def fetch(self, ask: FetchRequest) -> FetchResponse:
        """Raises only `FetchError`, or `CancelledError`, which closes the connection."""
        started = monotonic()
        try:
            route, request = prepare(ask)
            # A connection made while private hosts were allowed must not serve once they are not.
            key = route, self.private_hosts
            idle = None if ask.fresh else self._pool.take(key)
            while True:
                connection = idle or await self._dial(route, ask, started + ask.timeout)
                self._busy.add(connection)
                try:
                    waiter = connection.exchange(ask, request, started + ask.timeout - monotonic())
                    if ask.on_sent:
                        ask.on_sent()
                    answer = await waiter
                    break
                except BaseException as error:
                    connection.close()
                    if not (idle and ask.resend and connection.silent and isinstance(error, FetchError)):
                        raise
                    idle = None
                finally:
                    self._busy.discard(connection)
        except FetchError:
            raise
        except Exception as error:
            logger.debug("Unexpected failure of a request", exc_info=True)
            raise FetchError(Fault.PROTOCOL, f"the request failed ({type(error).__name__})") from error
        if connection.open:
            self._pool.put(key, connection)
        answer.seconds = monotonic() - started
        return answer

    async def is_private(self, url: str, proxied: bool) -> bool:
        """Whether the URL's host has a private address. Under a proxy, only its spelling can tell."""
        try:
            host = split_url(url)[0].host
            if proxied:
                return is_private_host(host)
            async with asyncio.timeout(_LOOK_UP_SECONDS):
                return any(map(is_private_address, await self._resolver.resolve(host)))
        except (FetchError, TimeoutError):
            return False

    def close(self) -> None:
        """Close every connection, for good. Requests under way fail."""
        self._closed = True
        self._pool.close()
        for connection in self._busy:
            connection.interrupt(_closed())

    async def _dial(self, route: Route, ask: FetchRequest, deadline: float) -> Connection:
        if self._closed:
            raise _closed()
        try:
            async with asyncio.timeout(deadline - monotonic()):
                connection = await self._dialer.dial(route, self.private_hosts)
        except TimeoutError:
            raise timed_out(ask) from None
        if self._closed:
            connection.close()
            raise _closed()
        return connection


def _closed() -> FetchError:
    return FetchError(Fault.CONNECT, "the client was closed", transient=False)
