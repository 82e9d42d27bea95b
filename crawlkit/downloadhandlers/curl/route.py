"""How a request reaches its server."""

from dataclasses import dataclass
from functools import cached_property

import pycurl

from crawlkit.downloadhandlers.curl.proxies import Proxy
from crawlkit.downloadhandlers.curl.request import Origin, bracketed
from crawlkit.downloadhandlers.curl.resolver import Addresses
from crawlkit.downloadhandlers.curl.tls import CurlOptions
from crawlkit.urls.addresses import is_private_address, is_private_host


@dataclass(eq=False, repr=False)
class Route:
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
        """An HTTP proxy is asked for the whole URL, unless the request goes through a tunnel."""
        forwarded = self.proxy and self.proxy.scheme.startswith("http") and self.origin.scheme == "http"
        return self.origin.url if forwarded and not self.fixed else ""

    @cached_property
    def options(self) -> CurlOptions:
        """They undo those of any other route, since handles are reused."""
        _, _, host, port = self.origin
        addresses = list(map(bracketed, self.fixed or self.addresses))
        redirected = bool(self.fixed and self.proxy)
        return {
            pycurl.URL: self.origin.url,
            pycurl.PROXY: self.proxy.url.encode(errors="surrogateescape") if self.proxy else "",
            pycurl.HTTPPROXYTUNNEL: redirected,
            pycurl.CONNECT_TO: [f"::{addresses[0]}:"] if redirected else None,
            pycurl.RESOLVE: [f"{bracketed(host)}:{port}:{','.join(addresses)}"] if addresses else None,
        }
