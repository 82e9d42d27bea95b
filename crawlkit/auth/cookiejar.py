"""A cookie jar by RFC 6265, which keeps the Cookie header within what servers take.

`http.cookiejar` follows older rules: it sends a host's cookie to its subdomains, and refuses `Domain=localhost`.
Text here is the header's bytes as Latin-1, so that a value goes back exactly as it came.
"""

import math
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from functools import cache, lru_cache
from itertools import count
from typing import Any
from urllib.parse import unquote, urlsplit

from crawlkit import urls

MAX_HEADER_BYTES = 7000  # nginx and Apache take 8 kB in one line, Tomcat in the whole head
MAX_PER_DOMAIN = 180  # as in browsers
_MAX_COOKIE_BYTES = 4096
_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f]")
_SECONDS = re.compile("-?[0-9]+")

_is_loopback = lru_cache(maxsize=1024)(urls.is_loopback)


@dataclass(slots=True, repr=False)
class Cookie:
    """One cookie, with what decides where it is sent."""

    name: str
    value: str
    domain: str
    path: str = "/"
    host_only: bool = True
    secure: bool = False
    expires: float = math.inf
    pinned: bool = False
    """Evicted last. A cookie that replaces a pinned one is pinned too."""
    created: int = 0
    updated: int = 0


class CookieJar:
    """Stores the cookies that sites set, and finds those for a URL."""

    def __init__(self) -> None:
        self._domains: dict[str, dict[tuple[str, str], Cookie]] = {}
        self._clock = count()

    def __iter__(self) -> Iterator[Cookie]:
        now = time.time()
        return (cookie for held in self._domains.values() for cookie in held.values() if cookie.expires > now)

    def store(self, url: str, set_cookie: str, pinned: bool = False) -> Cookie | None:
        """Take a Set-Cookie header as if `url` had sent it. Gives None if the RFC says to ignore it."""
        cookie = _parse(url, set_cookie)
        if cookie is None:
            return None
        held = self._domains.setdefault(cookie.domain, {})
        cookie.created = cookie.updated = next(self._clock)
        cookie.pinned = pinned
        if old := held.pop((cookie.name, cookie.path), None):
            cookie.created = old.created
            cookie.pinned = pinned or old.pinned
        if cookie.expires > time.time():
            held[cookie.name, cookie.path] = cookie
            self._trim(list(held.values()), lambda cookies: len(cookies) > MAX_PER_DOMAIN)
        return cookie

    def cookies_for(self, url: str) -> list[Cookie]:
        """Return the cookies to send, in the order to send them."""
        parts = urlsplit(url)
        now = time.time()
        host = parts.hostname or ""
        path = unquote(parts.path, "latin-1") or "/"
        secure = parts.scheme == "https" or _is_loopback(host)  # as in browsers
        cookies = [
            cookie
            for domain in _domains_of(host)
            for cookie in self._domains.get(domain, {}).values()
            if (domain == host or not cookie.host_only)
            and (secure or not cookie.secure)
            and cookie.expires > now
            and (path == cookie.path or path.startswith(cookie.path.removesuffix("/") + "/"))
        ]
        self._trim(cookies, lambda cookies: sum(len(c.name) + len(c.value) + 3 for c in cookies) > MAX_HEADER_BYTES)
        return sorted(cookies, key=lambda cookie: (-len(cookie.path), cookie.created))

    def _trim(self, cookies: list[Cookie], too_many: Callable[[list[Cookie]], bool]) -> None:
        while too_many(cookies):
            cookie = _least_needed(cookies)
            cookies.remove(cookie)
            del self._domains[cookie.domain][cookie.name, cookie.path]


def _least_needed(cookies: list[Cookie]) -> Cookie:
    """Return the least recently set cookie of the largest pile.

    A session cookie is often set once and so is the oldest of all. What piles up has generated names, which begin alike
    or are equally long, so the cookies with the most lookalikes go first.
    """
    cookies = [cookie for cookie in cookies if not cookie.pinned] or cookies
    starts = Counter(c.name[:4] for c in cookies)
    lengths = Counter(len(c.name) for c in cookies)
    lookalikes = [starts[cookie.name[:4]] + lengths[len(cookie.name)] for cookie in cookies]
    many = 0.75 * max(lookalikes)
    pile = (cookie for cookie, number in zip(cookies, lookalikes, strict=True) if number >= many)
    return min(pile, key=lambda cookie: cookie.updated)


def _parse(url: str, set_cookie: str) -> Cookie | None:
    """Sections 5.2 and 5.3."""
    (name, has_value, value), *attributes = (
        [piece.strip(" \t") for piece in part.partition("=")] for part in set_cookie.split(";")
    )
    if not (name and has_value) or len(name) + len(value) > _MAX_COOKIE_BYTES or _CONTROL.search(set_cookie):
        return None
    parts = urlsplit(url)
    host = parts.hostname or ""
    folder = parts.path.rpartition("/")[0] or "/"
    cookie = Cookie(name, value, host)
    domain = ""
    path = folder
    max_age = None
    for attribute, _, text in attributes:
        match attribute.lower():
            case "domain" if text:
                domain = text.removeprefix(".").lower()
            case "path":
                path = text if text.startswith("/") else folder
            case "secure":
                cookie.secure = True
            case "max-age" if _SECONDS.fullmatch(text):
                max_age = float(text)
            case "expires":
                with suppress(ValueError, OverflowError):
                    if date := parsedate_tz(text):
                        cookie.expires = mktime_tz(date)
    cookie.path = unquote(path, "latin-1")
    if max_age is not None:
        cookie.expires = time.time() + max_age
    if domain in _domains_of(host) and not _is_public_suffix(domain):
        cookie.domain = domain
        cookie.host_only = False
    elif domain and domain != host:
        return None
    return cookie


@lru_cache(maxsize=1024)
def _domains_of(host: str) -> tuple[str, ...]:
    """Return the host and every domain above it. An IP address has none above it."""
    labels = host.split(".")
    return (host,) if labels[-1].isdigit() else tuple(".".join(labels[start:]) for start in range(len(labels)))


def _is_public_suffix(domain: str) -> bool:
    return "." not in domain or not _bundled_suffixes()(domain).domain


@cache
def _bundled_suffixes() -> Any:
    from tldextract import TLDExtract

    return TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)
