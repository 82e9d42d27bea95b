"""The `headers`, `auth` and `cookies` options, and the few origins that may see them."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping

from crawlkit.links import urls


class Credentials:
    def __init__(
        self,
        start_urls: Iterable[str],
        headers: Mapping[str, str],
        auth: str | None,
        cookies: Mapping[str, str],
    ) -> None:
        self._headers = {name.lower().encode(): (name.encode(), _bytes(headers[name])) for name in headers}
        if auth:
            login = b64encode(_bytes(auth if ":" in auth else auth + ":"))
            self._headers.setdefault(b"authorization", (b"Authorization", b"Basic " + login))
        # A Cookie among the headers is merged like the rest, or it would wipe out the site's session.
        _, cookie_header = self._headers.pop(b"cookie", (b"", b""))
        self._cookies = {_cookie_name(pair): pair for pair in _cookie_pairs(cookie_header)}
        self._cookies.update({_bytes(name): _bytes(f"{name}={value}") for name, value in cookies.items()})
        self._origins = {origin for url in start_urls for origin in trusted_origins(url)} if self else set()

    def __bool__(self) -> bool:
        return bool(self._headers or self._cookies)

    def __repr__(self) -> str:
        return f"<Credentials: {len(self._headers)} headers, {len(self._cookies)} cookies>"

    def apply(self, url: str, headers: list[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
        """The headers to send to a URL in normal form. The given list is never changed."""
        if "/".join(url.split("/", 3)[:3]) not in self._origins:
            return headers
        sent = [header for header in headers if header[0].lower() not in self._headers]
        sent += self._headers.values()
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


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")  # a value from the environment need not be UTF-8


def _cookie_pairs(header: bytes) -> list[bytes]:
    return [pair for part in header.split(b";") if (pair := part.strip())]


def _cookie_name(pair: bytes) -> bytes:
    return pair.partition(b"=")[0].strip()
