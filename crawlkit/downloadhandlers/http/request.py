"""Turn an `FetchRequest` into a route to connect by and the bytes to send."""

import re
from base64 import b64encode
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from crawlkit.downloadhandlers.messages import FetchRequest
from crawlkit.outcomes import Fault, FetchError

_URL = re.compile(r"([^:/?#]+://[^/?#]*)([!-\"$-~]*)(?:#|\Z)")
_ORIGIN = re.compile(
    r"(https?)://(?:(.*)@)?((\[[0-9a-f:.]+\]|[\w!$&'()*+,;=~{}`\".-]+)(?::(\d{0,5}))?)",
    re.IGNORECASE | re.ASCII,
)
_TOKEN = re.compile(rb"[\w!#$%&'*+.^`|~-]+")
_FRAMING = (b"content-length", b"transfer-encoding")
_METHODS_WITH_BODY = ("POST", "PUT", "PATCH")


class Endpoint(NamedTuple):
    tls: bool
    host: str  # without the brackets of an IPv6 literal
    port: int
    authority: bytes  # as the Host header has it


class Route(NamedTuple):
    """Requests that have the same route can share a connection."""

    site: Endpoint
    proxy: Endpoint | None = None
    tunnel_request: bytes = b""


def split_url(url: str) -> tuple[Endpoint, bytes]:
    """The server that a URL names, and its path and query exactly as written."""
    match = _URL.match(url)
    parsed = match and _parse_origin(match[1])
    if not match or not parsed:
        raise _unsendable("not a valid http or https URL")
    target = match[2].encode()
    return parsed[0], target if target.startswith(b"/") else b"/" + target


def prepare(ask: FetchRequest) -> tuple[Route, bytes]:
    site, target = split_url(ask.url)
    host, proxy_login, user_agent = site.authority, b"", b""
    encodings = b"Accept-Encoding: gzip, deflate, br, zstd\r\n"
    lines = []
    for name, value in ask.headers:
        key = _header_key(name)
        if 10 in value or 13 in value or 0 in value:
            raise _unsendable(f"the {name.decode()} header holds a line break or a null byte")
        line = b"%b: %b\r\n" % (name, value)
        if key == b"host":
            host = value
        elif key == b"proxy-authorization":
            proxy_login = line
        elif key not in _FRAMING:
            lines.append(line)
            if key == b"accept-encoding":
                encodings = b""
            elif key == b"user-agent":
                user_agent = line
    if ask.body or ask.method in _METHODS_WITH_BODY:
        lines.append(b"Content-Length: %d\r\n" % len(ask.body))

    if ask.proxy:
        proxy, login_in_url = _parse_proxy(ask.proxy)
        proxy_login = proxy_login or login_in_url
        if site.tls:
            route = Route(site, proxy, _tunnel_request(site, user_agent + proxy_login))
        else:
            route = Route(site, proxy)
            target = b"http://" + site.authority + target
            lines.append(proxy_login)
    else:
        route = Route(site)
    parts = (_method(ask.method), target, host, b"".join(lines), encodings, ask.body)
    return route, b"%b %b HTTP/1.1\r\nHost: %b\r\n%b%b\r\n%b" % parts


@lru_cache(maxsize=4096)
def _parse_origin(origin: str) -> tuple[Endpoint, str | None] | None:
    match = _ORIGIN.fullmatch(origin)
    if not match:
        return None
    scheme, userinfo, authority, host, digits = match.groups()
    tls = scheme.lower() == "https"
    port = int(digits or (443 if tls else 80))
    if port > 65535:
        return None
    return Endpoint(tls, host.strip("[]").lower(), port, authority.rstrip(":").encode()), userinfo


def _parse_proxy(url: str) -> tuple[Endpoint, bytes]:
    """The proxy, and the header line for a `user:password@` in its URL."""
    match = _URL.match(url if "://" in url else "http://" + url)
    parsed = match and _parse_origin(match[1])
    if not parsed:
        raise FetchError(Fault.PROXY, "the proxy is not an http or https URL", transient=False)
    proxy, userinfo = parsed
    if not userinfo:
        return proxy, b""
    login = unquote_to_bytes(userinfo if ":" in userinfo else userinfo + ":")
    return proxy, b"Proxy-Authorization: Basic %b\r\n" % b64encode(login)


def _tunnel_request(site: Endpoint, header_lines: bytes) -> bytes:
    host = f"[{site.host}]" if ":" in site.host else site.host
    target = f"{host}:{site.port}".encode()
    return b"CONNECT %b HTTP/1.1\r\nHost: %b\r\n%b\r\n" % (target, target, header_lines)


@lru_cache(maxsize=256)
def _header_key(name: bytes) -> bytes:
    if not _TOKEN.fullmatch(name):
        raise _unsendable("a header name holds a character that HTTP forbids")
    return name.lower()


@lru_cache(maxsize=16)
def _method(name: str) -> bytes:
    method = name.encode(errors="replace")
    if not _TOKEN.fullmatch(method):
        raise _unsendable("the method holds a character that HTTP forbids")
    return method


def _unsendable(message: str) -> FetchError:
    return FetchError(Fault.PROTOCOL, message, transient=False)
