"""A libcurl handle, which carries one transfer at a time and is used again for the next."""

import re

import pycurl

from crawlkit.downloadhandlers.curl.route import Route
from crawlkit.downloadhandlers.curl.tls import CurlOptions
from crawlkit.downloadhandlers.curl.transfer import Transfer
from crawlkit.downloadhandlers.messages import FetchRequest
from crawlkit.urls.outcomes import Fault, FetchError

_METHODS_WITH_BODY = ("POST", "PUT", "PATCH")
_LONGEST_MS = 2**31 - 1
_LINE_BREAK_OR_NULL = re.compile(rb"[\r\n\0]")
_TOKEN = re.compile(rb"[\w!#$%&'*+.^`|~-]+")
# libcurl leaves out a header of its own that is given with no value.
_DEFAULT_HEADERS = {
    b"accept": b"Accept:",
    b"accept-encoding": b"Accept-Encoding: gzip, deflate, br, zstd",
    b"content-type": b"Content-Type:",
    b"expect": b"Expect:",
}


class Handle:
    """Sets libcurl up for a request. The route, the headers and the method are set only when they have changed."""

    transfer: Transfer

    def __init__(self, options: CurlOptions) -> None:
        self.curl = pycurl.Curl()
        self._route: Route | None = None
        self._headers: list[tuple[bytes, bytes]] | None = None
        self._plain_get = True
        callbacks = {
            pycurl.OPENSOCKETFUNCTION: lambda _purpose, address: self.transfer.open_socket(address),
            pycurl.SOCKOPTFUNCTION: lambda fd, _purpose: self.transfer.socket_opened(fd),
            pycurl.PREREQFUNCTION: lambda ip, _own_ip, _port, own_port: self.transfer.about_to_send(ip, own_port),
            pycurl.HEADERFUNCTION: lambda line: self.transfer.header_line(line),
            pycurl.WRITEFUNCTION: lambda data: self.transfer.data(data),
        }
        self._apply(options | callbacks)

    def prepare(self, request: FetchRequest, route: Route, target: str, timeout: float, fresh: bool) -> None:
        curl = self.curl
        if route is not self._route or request.headers != self._headers:
            self._headers = None
            for_site, for_proxy = _header_lines(request.headers, tunnelled=not route.target_prefix)
            curl.setopt(pycurl.HTTPHEADER, for_site)
            if route.proxy:
                curl.setopt(pycurl.PROXYHEADER, for_proxy or None)
            self._headers = request.headers.copy()
        if route is not self._route:
            self._route = None
            self._apply(route.options)
            self._route = route
        if request.method != "GET" or request.body or not self._plain_get:
            self._set_method(request)
        curl.setopt(pycurl.REQUEST_TARGET, route.target_prefix + target)
        curl.setopt(pycurl.TIMEOUT_MS, min(int(timeout * 1000) + 1, _LONGEST_MS) if timeout else 0)
        curl.setopt(pycurl.FRESH_CONNECT, fresh)

    def _set_method(self, request: FetchRequest) -> None:
        method = request.method
        if not _TOKEN.fullmatch(method.encode(errors="replace")):
            raise _unsendable("the method holds a character that HTTP forbids")
        self._plain_get = method == "GET" and not request.body
        self._apply({pycurl.HTTPGET: True, pycurl.CUSTOMREQUEST: None if self._plain_get else method})
        if method == "HEAD":
            self.curl.setopt(pycurl.NOBODY, True)
        elif request.body or method in _METHODS_WITH_BODY:
            self.curl.setopt(pycurl.POSTFIELDS, request.body)

    def _apply(self, options: CurlOptions) -> None:
        for option, value in options.items():
            self.curl.setopt(option, value)


def _header_lines(headers: list[tuple[bytes, bytes]], tunnelled: bool) -> tuple[list[bytes], list[bytes]]:
    """Give the lines for the site, and those for an HTTP proxy alone."""
    for_site, for_proxy = [], []
    defaults = _DEFAULT_HEADERS.copy()
    for name, value in headers:
        if not _TOKEN.fullmatch(name):
            raise _unsendable("a header name holds a character that HTTP forbids")
        if _LINE_BREAK_OR_NULL.search(value):
            raise _unsendable(f"the {name.decode()} header holds a line break or a null byte")
        key = name.lower()
        line = name + b": " + value if value else name + b";"
        defaults.pop(key, None)
        if key == b"proxy-authorization" or (tunnelled and key == b"user-agent"):
            for_proxy.append(line)
        if key not in (b"proxy-authorization", b"content-length", b"transfer-encoding"):
            for_site.append(line)
    return [*for_site, *defaults.values()], for_proxy


def _unsendable(message: str) -> FetchError:
    return FetchError(Fault.PROTOCOL, message, transient=False)
