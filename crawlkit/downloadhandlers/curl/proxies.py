"""Which proxy a request goes through, by curl's rules.

libcurl could read the environment, but the choice is needed first: it decides who resolves the host, and the form of
the request's target.
"""

import os
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from typing import NamedTuple

from crawlkit.options.connections import PROXY_SCHEMES
from crawlkit.urls.outcomes import Fault, FetchError


class Proxy(NamedTuple):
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
        """Empty for a direct connection."""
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
