"""Readers for the options that say how a server is reached."""

import re
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from crawlkit import urls
from crawlkit.options import values
from crawlkit.options.credentials import from_environment
from crawlkit.options.values import shown

PROXY_SCHEMES = ("http", "https", "socks4", "socks4a", "socks5", "socks5h")

_RESOLVE_ENTRY = re.compile(r"([^:/@*\[\]]+):(\d{1,5}):(.+)")
_BETWEEN_ENTRIES = r",?\s+|,$|,(?=[^:,\[\]]+:\d+:(?:\d+\.|\[))"  # a comma also separates the addresses of one entry


def proxy(value: object) -> str:
    """No message quotes the value, which may hold a password."""
    url = from_environment(str(value).strip())
    url = url if "://" in url else "http://" + url
    with suppress(ValueError):
        parts = urlsplit(url)
        bare = parts.path in ("", "/") and not (parts.query or parts.fragment or re.search(r"\s", url))
        if parts.scheme in PROXY_SCHEMES and parts.hostname and parts.port != 0 and bare:
            return url
    raise ValueError(
        f"expected SCHEME://[user:password@]host:port, where SCHEME is one of {', '.join(PROXY_SCHEMES)}"
        " and the password is percent-encoded"
    )


def resolve(value: object) -> tuple[str, ...]:
    """Entries `HOST:PORT:ADDRESS[,ADDRESS]`, as curl's --resolve takes them."""
    entries = values.split(value, _BETWEEN_ENTRIES)
    return tuple(f"{host}:{port}:{','.join(found)}" for (host, port), found in fixed_addresses(entries).items())


def fixed_addresses(entries: Iterable[str]) -> dict[tuple[str, int], list[str]]:
    """The addresses that `resolve` entries give each host and port."""
    table: dict[tuple[str, int], list[str]] = {}
    for entry in entries:
        match = _RESOLVE_ENTRY.fullmatch(entry)
        home = match and urls.identity(f"http://{match[1]}/")
        if not (match and home and 0 < int(match[2]) < 65536):
            raise ValueError(f"{shown(entry)} is not HOST:PORT:ADDRESS, such as example.com:443:203.0.113.7")
        found = table.setdefault((urls.hostname(home), int(match[2])), [])
        for address in match[3].split(","):
            try:
                found.append(str(ip_address(address.strip("[]"))))
            except ValueError:
                raise ValueError(f"{shown(address)} in {shown(entry)} is not an IP address") from None
    return table


def unmatched_starts(entries: Iterable[str], starts: Iterable[str]) -> tuple[str, ...]:
    """Notices for start URLs that `resolve` seems meant for and misses, so that the live site would be crawled."""
    table, notices = fixed_addresses(entries), []
    for url in starts if table else ():
        host, digits = urls.split_site(urls.site(url))
        port = int(digits or (443 if url.startswith("https:") else 80))
        if (host, port) not in table:
            notices.append(f"resolve has no entry for {host}:{port}, so that host is looked up as usual")
    return tuple(dict.fromkeys(notices))
