"""The `headers`, `host_headers`, `auth` and `cookies` options, and the few origins that may see them."""

from base64 import b64encode
from collections.abc import Collection, Iterator, Mapping

from crawlkit import urls

_Headers = dict[bytes, tuple[bytes, bytes]]  # by the name in lower case


class Credentials:
    """Adds the credentials to the headers of a request, if its origin may see them."""

    def __init__(
        self,
        start_urls: Collection[str],
        headers: Mapping[str, str],
        auth: str | None,
        cookies: Mapping[str, str],
        host_headers: Mapping[str, Mapping[str, str]] | None = None,
    ) -> None:
        self._headers = _by_name(headers)
        if auth:
            login = b64encode(_bytes(auth if ":" in auth else auth + ":"))
            self._headers.setdefault(b"authorization", (b"Authorization", b"Basic " + login))
        # A Cookie among the headers is merged like the rest, or it would wipe out the site's session.
        _, cookie_header = self._headers.pop(b"cookie", (b"", b""))
        self._cookies = {_cookie_name(pair): pair for pair in _cookie_pairs(cookie_header)}
        self._cookies.update({_bytes(name): _bytes(f"{name}={value}") for name, value in cookies.items()})
        trusted = start_urls if self._headers or self._cookies else ()
        self.origins = {origin for url in trusted for origin in trusted_origins(url)}
        self._by_origin: dict[str, _Headers] = {}
        for host, own in (host_headers or {}).items():
            for origin in _origins_of(host, start_urls):
                self._by_origin.setdefault(origin, {}).update(_by_name(own))

    def __bool__(self) -> bool:
        return bool(self._headers or self._cookies or self._by_origin)

    def __repr__(self) -> str:
        return f"<Credentials: {len(self._headers)} headers, {len(self._cookies)} cookies>"

    def apply(self, url: str, headers: list[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
        """Return the headers to send to a URL in normal form. The given list is never changed."""
        origin = "/".join(url.split("/", 3)[:3])
        if origin in self.origins:
            headers = self._for_the_site(headers)
        return _replaced(headers, self._by_origin[origin]) if origin in self._by_origin else headers

    def needs_https(self, url: str) -> bool:
        """Tell whether the URL's host has headers that are withheld from plain http."""
        origin = "/".join(url.split("/", 3)[:3])
        return origin not in self._by_origin and origin.replace("http:", "https:", 1) in self._by_origin

    def _for_the_site(self, headers: list[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
        sent = _replaced(headers, self._headers)
        if not self._cookies:
            return sent
        pairs = [pair for name, value in sent if name.lower() == b"cookie" for pair in _cookie_pairs(value)]
        set_by_site = set(map(_cookie_name, pairs))
        pairs += [pair for name, pair in self._cookies.items() if name not in set_by_site]
        return [
            *(header for header in sent if header[0].lower() != b"cookie"),
            (b"Cookie", b"; ".join(pairs)),
        ]


def trusted_origins(start_url: str) -> Iterator[str]:
    url = urls.identity(start_url)
    if url is None:
        return
    host, port = urls.split_site(urls.site(url))
    twin = host.removeprefix("www.") if host.startswith("www.") else "www." + host
    for scheme in {"https", url.partition(":")[0]}:
        for name in (host, twin):
            if home := urls.identity(f"{scheme}://{name}:{port}/"):  # an IP address has no valid twin
                yield urls.origin(home)


def _origins_of(host: str, start_urls: Collection[str]) -> Iterator[str]:
    """Yield the origins that a rule of `host_headers` is for.

    A bare host means https, so that an old http link cannot give a token away, unless the site itself is http.
    """
    scheme, _, site = host.rpartition("://")
    is_public_http = (
        url.startswith("http:") and not urls.is_local_or_numeric(urls.hostname(url)) for url in start_urls
    )
    plain = scheme == "http" or (not scheme and (urls.split_site(site)[1] or any(is_public_http)))
    yield urls.origin(urls.resolve(f"https://{site}/").url)
    if plain:
        yield urls.origin(urls.resolve(f"http://{site}/").url)


def _by_name(headers: Mapping[str, str]) -> _Headers:
    return {name.lower().encode(): (name.encode(), _bytes(value)) for name, value in headers.items()}


def _replaced(headers: list[tuple[bytes, bytes]], own: _Headers) -> list[tuple[bytes, bytes]]:
    return [*(header for header in headers if header[0].lower() not in own), *own.values()]


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")  # a value from the environment need not be UTF-8


def _cookie_pairs(header: bytes) -> list[bytes]:
    return [pair for part in header.split(b";") if (pair := part.strip())]


def _cookie_name(pair: bytes) -> bytes:
    return pair.partition(b"=")[0].strip()
