"""The HTTP client: a `FetchRequest` goes in, and a `FetchResponse` or a `FetchError` comes out."""

import logging
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from time import monotonic

import pycurl

from crawlkit.downloadhandlers.curl import failures, tls
from crawlkit.downloadhandlers.curl.handle import Handle
from crawlkit.downloadhandlers.curl.resolver import Resolver, interface_option
from crawlkit.downloadhandlers.curl.route import Origin, Proxy, ProxyRules, Route, split_url
from crawlkit.downloadhandlers.curl.transfer import Connection, StaleConnectionError, Transfer
from crawlkit.downloadhandlers.messages import FetchRequest, FetchResponse
from crawlkit.urls.addresses import is_private_address, is_private_host
from crawlkit.urls.outcomes import Fault, FetchError
from crawlkit.workers import loops

logger = logging.getLogger(__name__)

MAX_IDLE = 128  # connections: half of the 256 open files that macOS allows a process by default
_IDLE_SECONDS = 4  # under the 5 s after which Apache and Node hang up, so that a request does not cross their goodbye
_LOOK_UP_SECONDS = 10.0
_MAX_ROUTES = 10_000
_A_DAY = 86_400


class Client:
    """Sends requests through libcurl. It follows no redirect and keeps no cookie.

    It is made in any thread, and then used on one event loop.
    """

    def __init__(
        self,
        *,
        verify_tls: bool = True,
        ca_file: str | Path | None = None,
        ca_dir: str | Path | None = None,
        bind: str | None = None,
        private_hosts: bool = True,
        http2: bool = True,
        proxy: str | None = None,
        resolve: Mapping[tuple[str, int], Sequence[str]] | None = None,
        client_cert: str | Path | None = None,
        client_key: str | Path | None = None,
        client_cert_origins: Collection[str] = (),
    ) -> None:
        """`resolve` gives the addresses of a host and port. Only `client_cert_origins` are shown the certificate."""
        self.private_hosts = private_hosts
        self._proxies = ProxyRules(proxy)
        self._fixed = resolve or {}
        self._certificate = tls.client_certificate_options(client_cert, client_key) if client_cert else {}
        self._certificate_origins = client_cert_origins
        self._options = tls.trust_options(verify_tls, ca_file, ca_dir) | {
            pycurl.HTTP_VERSION: pycurl.CURL_HTTP_VERSION_2TLS if http2 else pycurl.CURL_HTTP_VERSION_1_1,
            pycurl.NOPROXY: "",  # `ProxyRules` has decided
            pycurl.USERAGENT: "",
            pycurl.NOSIGNAL: True,
            pycurl.CONNECTTIMEOUT: _A_DAY,  # a request's own timeout covers connecting
            pycurl.MAXAGE_CONN: _IDLE_SECONDS,
            pycurl.OPT_CERTINFO: True,
            pycurl.BUFFERSIZE: 128 * 1024,
        }
        if bind:
            self._options[pycurl.INTERFACE] = interface_option(bind)
        self._multi = pycurl.AsyncCurlMulti()
        self._multi.setopt(pycurl.M_MAXCONNECTS, MAX_IDLE)
        self._resolver = Resolver()
        self._routes: dict[tuple[Origin, str | None], Route] = {}
        self._connections: dict[int, Connection] = {}  # by local port
        # By whether they have the client certificate, which pycurl cannot take off a handle.
        self._idle: dict[bool, list[Handle]] = {False: [], True: []}
        self._transfers: set[Transfer] = set()
        self._thread: loops.LoopThread | None = None  # for libcurl, if the caller's loop cannot watch its sockets

    async def fetch(self, request: FetchRequest) -> FetchResponse:
        """Send a request. Raises only `FetchError`, or `CancelledError`, which ends the transfer."""
        started = monotonic()
        try:
            origin, target = split_url(request.url)
            route = self._routes.get((origin, request.proxy))
            if route is None or (route.needs_look_up and route.addresses is not self._resolver.cached(origin.host)):
                route = await self._find_route(origin, request)
            if not (self.private_hosts or route.fixed) and route.is_private:
                raise failures.private_address()
            transfer = self._transfer if loops.can_watch_sockets() else self._transfer_in_a_thread
            try:
                response = await transfer(request, route, target, started, request.fresh)
            except StaleConnectionError:
                response = await transfer(request, route, target, started, fresh=True)
        except FetchError:
            raise
        except Exception as error:
            logger.debug("Unexpected failure of a request", exc_info=True)
            raise failures.unexpected(error) from error
        response.seconds = monotonic() - started
        return response

    async def is_private(self, url: str, by_spelling: bool = False) -> bool:
        """Whether the URL's host has a private address. Where a proxy resolves it, only its spelling can tell."""
        try:
            origin = split_url(url)[0]
            route = self._new_route(origin, None)
            if by_spelling or not route.needs_look_up:
                return route.is_private or is_private_host(origin.host)
            return any(map(is_private_address, await self._resolver.resolve(origin.host, _LOOK_UP_SECONDS)))
        except FetchError:
            return False

    def close(self) -> None:
        """Close every connection, for good. Requests under way fail."""
        thread = self._thread
        self._thread = None
        if thread:
            thread.loop.call_soon_threadsafe(self._close_handles)
            thread.close()
        else:
            self._close_handles()

    def _close_handles(self) -> None:
        for transfer in self._transfers:
            with suppress(RuntimeError):  # the loop is closed already
                transfer.stop(_closed())
        with suppress(StopIteration):
            self._multi.aclose().send(None)  # it is a coroutine that never waits, and the loop may have stopped
        for idle in self._idle.values():
            while idle:
                idle.pop().curl.close()

    def _new_handle(self, shows_certificate: bool) -> Handle:
        return Handle(self._options | self._certificate if shows_certificate else self._options)

    def _new_route(self, origin: Origin, proxy: str | None) -> Route:
        if proxy is None:
            proxy = self._proxies.url_for(origin.scheme, origin.host, origin.port)
        fixed = tuple(self._fixed.get((origin.host, origin.port), ()))
        return Route(origin, Proxy.at(proxy) if proxy else None, fixed, origin.url in self._certificate_origins)

    async def _find_route(self, origin: Origin, request: FetchRequest) -> Route:
        key = origin, request.proxy
        route = self._routes.get(key) or self._new_route(origin, request.proxy)
        if route.needs_look_up:
            addresses = await self._resolver.resolve(origin.host, request.timeout)
            route = self._routes.get(key, route)
            if route.addresses is not addresses:
                route = replace(route, addresses=addresses)
        if len(self._routes) >= _MAX_ROUTES:
            del self._routes[next(iter(self._routes))]
        self._routes[key] = route
        return route

    async def _transfer_in_a_thread(
        self, request: FetchRequest, route: Route, target: str, started: float, fresh: bool
    ) -> FetchResponse:
        if self._multi.closed:
            raise _closed()
        if self._thread is None:
            self._thread = loops.LoopThread("crawlkit-curl", loops.new_socket_loop)
        if request.on_sent:
            request = replace(request, on_sent=loops.on_this_loop(request.on_sent))
        return await loops.run_on(self._thread.loop, self._transfer(request, route, target, started, fresh))

    async def _transfer(
        self, request: FetchRequest, route: Route, target: str, started: float, fresh: bool
    ) -> FetchResponse:
        if self._multi.closed:
            raise _closed()
        idle = self._idle[route.shows_certificate]
        handle = idle.pop() if idle else self._new_handle(route.shows_certificate)
        handle.transfer = transfer = Transfer(request, route, self.private_hosts, self._connections)
        self._transfers.add(transfer)
        try:
            seconds_left = request.timeout and max(started + request.timeout - monotonic(), 0.001)
            handle.prepare(request, route, target, seconds_left, fresh)
            return await transfer.run(self._multi, handle.curl)
        finally:
            self._transfers.remove(transfer)
            del handle.transfer  # an idle handle must not keep a body alive
            idle.append(handle)


def _closed() -> FetchError:
    return FetchError(Fault.LOCAL, "the client was closed", transient=False)
