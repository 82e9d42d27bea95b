"""Readers for the options that hold secrets. No message here quotes a value."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from urllib.parse import urlsplit

from crawlkit import urls
from crawlkit.options import values

TOKEN = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")  # RFC 9110, 5.6.2
PROXY_SCHEMES = ("http", "https", "socks4", "socks4a", "socks5", "socks5h")

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\ud800-\udfff]")
_HOST = re.compile(r"(?i)(https?://)?([\w.-]+|\[[0-9a-f:.]+\])(:\d+)?/?")
_FRAMING_HEADERS = ("content-length", "transfer-encoding")
_PASSWORD = re.compile(r"(?<=://).*@|(?<=[?&])password=[^&]*&?")


def headers(value: object) -> dict[str, str]:
    table = _sendable(values.table(value, lambda text: _pairs(text, r"[\r\n]+", ":", "Name: value")))
    for name in table:
        if name.lower() in _FRAMING_HEADERS:
            raise ValueError(f"{name} cannot be set, since requests have no body")
    return table


def host_headers(value: object) -> dict[str, dict[str, str]]:
    """Read the headers of each host. A host keeps its scheme and port if they were written."""
    by_host: dict[str, dict[str, str]] = {}
    for position, (host, entries) in enumerate(_host_rules(value), 1):
        parts = _HOST.fullmatch(host)
        url = parts and urls.identity(f"https://{parts[2]}{parts[3] or ''}/")
        if not (parts and url and entries):
            raise ValueError(f"rule {position} is not HOST NAME: VALUE, such as 'github.com Authorization: env:LOGIN'")
        key = (parts[1] or "").lower() + urls.hostname(url) + (parts[3] or "")
        by_host.setdefault(key, {}).update(headers(entries))
    return by_host


def cookies(value: object) -> dict[str, str]:
    table = _sendable(values.table(value, lambda text: _pairs(text, r"[;\r\n]+", "=", "name=value")))
    for name, entry in table.items():
        if ";" in entry:
            raise ValueError(f"the value of {name} holds a semicolon, which would end the cookie")
    return table


def login(value: object) -> dict[str, str]:
    """Read a form's fields. A name can be anything, as `user[email]` is, and a value can hold a semicolon."""
    table = values.table(value, lambda text: _pairs(text, r"[\r\n]+", "=", "name=value"))
    if not all(table):
        raise ValueError("an entry has no name")
    return {name: from_environment(entry) for name, entry in table.items()}


def auth(value: object) -> str:
    if isinstance(value, list | tuple) and len(value) == 2:
        value = "{}:{}".format(*value)
    user, colon, password = from_environment(value if isinstance(value, str) else "").partition(":")
    if not colon:
        raise ValueError("expected user:password or env:NAME")
    pair = f"{user}:{from_environment(password)}"
    if _CONTROL.search(pair):
        raise ValueError("the value holds a line break or another control character")
    return pair


def proxy(value: object) -> str:
    url = from_environment(str(value).strip())
    url = url if "://" in url else "http://" + url
    with suppress(ValueError):
        parts = urlsplit(url)
        is_bare = parts.path in ("", "/") and not (parts.query or parts.fragment or re.search(r"\s", url))
        if parts.scheme in PROXY_SCHEMES and parts.hostname and parts.port != 0 and is_bare:
            return url
    raise ValueError(
        f"expected SCHEME://[user:password@]host:port, where SCHEME is one of {', '.join(PROXY_SCHEMES)}"
        " and the password is percent-encoded"
    )


def redis_url(value: object) -> str:
    url = from_environment(str(value).strip())
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("redis", "rediss") and parts.port != 0 and "@" not in parts.path + parts.fragment:
            return url
        if parts.scheme == "unix" and parts.path:
            return url
    raise ValueError("expected redis://[user:password@]host:6379/0, rediss://… or unix:///path")


def without_password(url: str) -> str:
    bare = _PASSWORD.sub("", url)
    return url if bare == url else bare.rstrip("?&")


def from_environment(value: str) -> str:
    """Replace `env:NAME` by the variable's value, and return any other text as it is."""
    if not value.startswith("env:"):
        return value
    name = value.removeprefix("env:").strip()
    # A CI system gives an empty variable for a secret that the job may not see.
    if not (found := os.environ.get(name, "").strip()):
        raise ValueError(f"the environment variable {name!r} is not set, or is empty")
    return found


def _pairs(text: str, between: str, sign: str, form: str) -> Iterator[tuple[str, str]]:
    for piece in filter(None, map(str.strip, re.split(between, text))):
        # A variable may stand for whole entries as well as for one value.
        for entry in filter(str.strip, re.split(between, from_environment(piece))):
            name, found, rest = entry.partition(sign)
            if not found:
                raise ValueError(f"an entry has no {sign!r}; write {form}, or a JSON table")
            yield name, rest


def _sendable(table: dict[str, str]) -> dict[str, str]:
    """Fill in the environment's variables, and refuse what HTTP cannot carry."""
    filled = {}
    for position, (name, entry) in enumerate(table.items(), 1):
        if not TOKEN.fullmatch(name):
            raise ValueError(f"the name of entry {position} is empty or holds a character that HTTP forbids")
        filled[name] = from_environment(entry)
        if _CONTROL.search(filled[name]):
            raise ValueError(f"the value of {name} holds a line break or another control character")
    return filled


def _host_rules(value: object) -> Iterator[tuple[str, object]]:
    for member in values.members(value):
        if isinstance(member, str) and member.lstrip().startswith("{"):
            member = values.json_table(member)
        if isinstance(member, Mapping):
            yield from ((str(host), entries) for host, entries in member.items())
        else:
            for line in filter(str.strip, str(member).splitlines()):
                host, *header = line.split(maxsplit=1)
                yield host, header
