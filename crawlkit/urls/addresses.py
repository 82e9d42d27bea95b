"""Tell addresses on the public internet from those that a link must not lead a crawl to."""

import re
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

# Spelt out because what `ipaddress` calls private differs between patch releases of Python.
_PRIVATE = [
    ip_network(network)
    for network in (
        "0.0.0.0/8",  # unspecified, and "this network"
        "10.0.0.0/8",
        "100.64.0.0/10",  # shared (RFC 6598)
        "127.0.0.0/8",
        "169.254.0.0/16",
        "172.16.0.0/12",
        "192.0.0.0/24",  # protocol assignments
        "192.168.0.0/16",
        "198.18.0.0/15",  # benchmarking
        "224.0.0.0/3",  # multicast, reserved and broadcast
        "64:ff9b:1::/48",  # local NAT64
        "fc00::/7",
        "fe80::/9",  # link-local and site-local
        "ff00::/8",
    )
]
# Mapped, compatible (which covers :: and ::1) and NAT64 addresses end in an IPv4 address.
_ENDS_IN_IPV4 = [ip_network(network) for network in ("::ffff:0:0/96", "::/96", "64:ff9b::/96")]
_NUMERIC = re.compile(r"\d[\da-fx.]*", re.IGNORECASE)


def is_private_address(text: str) -> bool:
    """Whether an IP address is outside the public internet."""
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        if any(address in network for network in _ENDS_IN_IPV4):
            address = IPv4Address(address.packed[-4:])
        else:
            address = address.sixtofour or address
    return any(address in network for network in _PRIVATE)


def known_addresses(host: str) -> list[str]:
    """The addresses of an IP literal or of a localhost name (RFC 6761). Empty if it takes a look-up."""
    host = host.lower().removesuffix(".")
    if host == "localhost" or host.endswith(".localhost"):
        return ["127.0.0.1", "::1"]
    try:
        if _NUMERIC.fullmatch(host):
            return [socket.inet_ntoa(socket.inet_aton(host))]  # reads 127.1 and 0x7f000001 too
        return [str(IPv6Address(host))] if ":" in host else []
    except (OSError, ValueError):
        return []


def is_private_host(host: str) -> bool:
    """Judge a host by its spelling alone, as when a proxy is the one to resolve it."""
    return any(map(is_private_address, known_addresses(host)))


def family(address: str) -> socket.AddressFamily:
    """The socket family of an IP address."""
    return socket.AF_INET6 if ":" in address else socket.AF_INET
