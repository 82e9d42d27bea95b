"""How a request reaches its server: the origin that its URL names, the proxy, and the addresses."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from typing import NamedTuple

import pycurl

from crawlkit.downloadhandlers.curl.resolver import Addresses
from crawlkit.downloadhandlers.curl.tls import CurlOptions
from crawlkit.options.credentials import PROXY_SCHEMES
from crawlkit.urls.addresses import is_private_address, is_private_host
from crawlkit.urls.outcomes import Fault, FetchError

_URL = re.compile(r"([^:/?#]+://[^/?#]*)([!-\"$-~]*)(?:#|\Z)")
_ORIGIN = re.compile(
    r"(https?)://(?:.*@)?((\[[0-9a-f:.]+\]|[\w!$&'()*+,;=~{}`\".-]+)(?::(\d{0,5}))?)", re.IGNORECASE | re.ASCII
)
_LAST_PORT = 65535


class Origin(NamedTuple):
    """A server, as a URL names it."""

    url: str
    scheme: str
    host: str  # without the brackets of an IPv6 literal
    port: int


def split_url(url: str) -> tuple[Origin, str]:
    """Give the server that a URL names, and its path and query exactly as written."""
    match = _URL.match(url)
    origin = _parse_origin(match[1]) if match else None
    if not match or not origin:
        raise FetchError(Fault.PROTOCOL, "not a valid http or https URL", transient=False)
    target = match[2]
    return origin, target if target.startswith("/") else "/" + target


@lru_cache(maxsize=4096)
def _parse_origin(text: str) -> Origin | None:
    match = _ORIGIN.fullmatch(text.lower())
    if not match:
        return None
    scheme, authority, host, digits = match.groups()
    port = int(digits or (443 if scheme == "https" else 80))
    if port > _LAST_PORT:
        return None
    return Origin(f"{scheme}://{authority.rstrip(':')}", scheme, host.strip("[]"), port)


class Proxy(NamedTuple):
    """An HTTP or SOCKS proxy."""

    url: str
    scheme: str

    @classmethod
    def at(cls, url: str) -> "Proxy":
        scheme = url.partition("://")[0].lower() if "://" in url else "http"
        if scheme not in PROXY_SCHEMES:
            message = f"the proxy's scheme is not one of {', '.join(PROXY_SCHEMES)}"
            raise FetchError(Fault.PROXY, message, transient=False)
        return cls(url, scheme)

    @property
    def resolves_names(self) -> bool:
        return self.scheme not in ("socks4", "socks5")


class ProxyRules:
    """Chooses the proxy for a request, by curl's rules.

    libcurl could read the environment, but the choice is needed first: it decides who resolves the host, and the form
    of the request's target.
    """

    def __init__(self, proxy: str | None) -> None:
        """`proxy` takes the place of the environment's proxies, and `no_proxy` holds for it too."""
        fallback = _variable("all_proxy")
        self._urls = {
            # Not HTTP_PROXY: under CGI, a visitor's Proxy header sets that.
            "http": proxy or os.environ.get("http_proxy") or fallback,
            "https": proxy or _variable("https_proxy") or fallback,
        }
        self._exempt = {name.strip(".[]") for name in _variable("no_proxy").lower().replace(",", " ").split()}
        self._networks: list[IPv4Network | IPv6Network] = []
        for name in self._exempt:
            with suppress(ValueError):
                self._networks.append(ip_network(name, strict=False))

    def url_for(self, scheme: str, host: str, port: int) -> str:
        """Give the proxy's URL, which is empty for a direct connection."""
        url = self._urls[scheme]
        return "" if not url or self._is_exempt(host.removesuffix("."), port) else url

    def _is_exempt(self, host: str, port: int) -> bool:
        if "*" in self._exempt or f"{host}:{port}" in self._exempt:
            return True
        try:
            address = ip_address(host)
        except ValueError:
            return any(host == name or host.endswith("." + name) for name in self._exempt)
        return any(address in network for network in self._networks)


def _variable(name: str) -> str:
    return os.environ.get(name) or os.environ.get(name.upper(), "")


@dataclass(eq=False, repr=False)
class Route:
    """The way to one origin, which every request to it shares."""

    origin: Origin
    proxy: Proxy | None
    fixed: Addresses
    """What the `resolve` option gives for the origin."""
    shows_certificate: bool
    addresses: Addresses = ()
    """What a look-up gave. Once it is set, a change makes a new route."""
    certificate_expires: float | None = None

    @cached_property
    def needs_look_up(self) -> bool:
        return not self.fixed and not (self.proxy and self.proxy.resolves_names)

    @cached_property
    def is_private(self) -> bool:
        """Whether it has only private addresses. Where a proxy resolves the host, only its spelling can tell."""
        addresses = self.fixed or self.addresses
        return all(map(is_private_address, addresses)) if addresses else is_private_host(self.origin.host)

    @cached_property
    def target_prefix(self) -> str:
        """What goes before the path: an HTTP proxy gets the whole URL, unless the request goes through a tunnel."""
        forwarded = self.proxy and self.proxy.scheme.startswith("http") and self.origin.scheme == "http"
        return self.origin.url if forwarded and not self.fixed else ""

    @cached_property
    def options(self) -> CurlOptions:
        """libcurl's options for the route. They undo those of any other, since handles are reused."""
        _, _, host, port = self.origin
        addresses = list(map(_bracketed, self.fixed or self.addresses))
        redirected = bool(self.fixed and self.proxy)
        return {
            pycurl.URL: self.origin.url,
            pycurl.PROXY: self.proxy.url.encode(errors="surrogateescape") if self.proxy else "",
            pycurl.HTTPPROXYTUNNEL: redirected,
            pycurl.CONNECT_TO: [f"::{addresses[0]}:"] if redirected else None,
            pycurl.RESOLVE: [f"{_bracketed(host)}:{port}:{','.join(addresses)}"] if addresses else None,
        }


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
