"""The one notion of "the same URL": WHATWG resolution, then the RFC 3986 normal form.

Two spellings are one resource exactly when `resolve` gives the same string for both. The other
functions here take such a string, which always has the shape `scheme://host[:port]/path[?query]`.
With `render`, a route may follow it: see `routes`.
"""

import codecs
import ipaddress
import re
import string
from typing import NamedTuple
from urllib.parse import quote_from_bytes

from ada_url import join_url, normalize_url

from crawlkit.text import without_surrogates

HTTP_PREFIXES = ("http://", "https://")

_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
_ESCAPE = re.compile("%[0-9A-Fa-f]{2}")
_STRAY_PERCENT = re.compile("%(?![0-9A-Fa-f]{2})")
_SCHEME = re.compile("([A-Za-z][A-Za-z0-9+.-]*):")
_NON_ASCII = re.compile("[^\x00-\x7f]+")
_HOST_AND_PORT = re.compile(r"[^:/]+:\d+(?:[/?#]|$)")
_LOGIN = re.compile(r"^(\s*(?:https?:)?[/\\]{2,})[^/\\?#]*@", re.IGNORECASE)
_INDEX_FILE = re.compile(r"(?:index|default)\.(?:[sx]?html?|php|aspx?|jsp|cfm)", re.IGNORECASE)
_C0_AND_SPACE = "".join(map(chr, range(0x21)))
_TABS_AND_BREAKS = dict.fromkeys(b"\t\n\r")
_LONGEST_REFERRER = 4096
_SCHEME_END = len("https://")  # the slash that begins a path is never before this
_QUERY_SAFE = "!$%&()*+,/:;=?@[\\]^`{|}"


class OtherSchemeError(ValueError):
    """The reference is not an http or https URL (`mailto:`, `data:`…), so it is no link."""


class Resolved(NamedTuple):
    """A URL in normal form, and the fragment that was split off it."""

    url: str
    fragment: str


def trim(reference: str) -> str:
    """Drop what a browser drops: spaces around a reference, and tabs or line breaks inside it."""
    reference = reference.strip(_C0_AND_SPACE)
    return reference if reference.isprintable() else reference.translate(_TABS_AND_BREAKS)


def join(reference: str, base: str | None = None, encoding: str = "utf-8") -> str:
    """Resolve a reference as a browser does. `encoding` is the Python codec of the page that holds it."""
    if not reference.isascii():
        reference = without_surrogates(reference)
        if encoding != "utf-8":
            reference = _encode_query(reference, encoding)
    return normalize_url(reference) if base is None else join_url(base, reference)


def resolve(reference: str, base: str | None = None, encoding: str = "utf-8") -> Resolved:
    """The identity of the resource that a reference names, and its fragment.

    Raises `OtherSchemeError` for schemes other than http and https, and `ValueError` if it is malformed.
    """
    return Resolved(*resolve_with_spelling(reference, base, encoding)[:2])


def resolve_with_spelling(reference: str, base: str | None = None, encoding: str = "utf-8") -> tuple[str, str, str]:
    """What `resolve` gives, and the spelling: the path and query that a browser sends, or "" if those are the URL's."""
    try:
        href = join(reference, base, encoding)
    except ValueError:
        scheme = _SCHEME.match(trim(reference))
        if scheme and scheme[1].lower() not in ("http", "https"):
            raise OtherSchemeError(reference) from None
        raise
    if not href.startswith(HTTP_PREFIXES):
        raise OtherSchemeError(reference)
    url, _, fragment = href.partition("#")
    if "@" in url:
        url = without_login(url)
    normal = _normal_escapes(url) if "%" in url else url
    return normal, fragment, "" if normal == url else url[url.index("/", _SCHEME_END) :]


def spelling(reference: str, base: str | None = None) -> str:
    """The spelling of a reference that has an `identity`."""
    return resolve_with_spelling(reference, base)[2]


def as_written(url: str, spelling: str) -> str:
    """The form in which to request a URL. A spelling that no longer fits it, as after a rewrite, is not used."""
    spelt = spelling and "/".join(url.split("/", 3)[:3]) + spelling
    return spelt if spelt and _normal_escapes(spelt) == url else url


def written(reference: str, base: str | None = None) -> str | None:
    """Like `identity`, but with the escapes as they were written."""
    url = identity(reference, base)
    return url and as_written(url, spelling(reference, base))


def identity(reference: str, base: str | None = None) -> str | None:
    """The URL that `resolve` gives, or None if there is none."""
    try:
        return resolve(reference, base).url
    except ValueError:
        return None


def with_scheme(typed: str) -> str:
    """Complete a URL as a person types it: https, or http for localhost and IP addresses."""
    typed = trim(typed)
    if _SCHEME.match(typed) and not _HOST_AND_PORT.match(typed):
        return typed
    typed = typed.removeprefix("//")
    url = identity("http://" + typed)
    return ("http://" if url and is_local_or_numeric(hostname(url)) else "https://") + typed


def start_url(typed: str) -> str:
    """The identity of a URL that a person typed. Raises `ValueError` with the reason."""
    try:
        if trim(typed).startswith(("/", ".")) and not trim(typed).startswith("//"):
            raise ValueError(typed)
        return resolve(with_scheme(typed)).url
    except OtherSchemeError:
        raise ValueError("only http and https URLs can be crawled") from None
    except ValueError:
        raise ValueError("not a valid URL") from None


def without_login(reference: str) -> str:
    """Remove `user:password@`, from a reference as written too."""
    return _LOGIN.sub(r"\1", reference)


def site(url: str) -> str:
    """Host and port, the port only if it is not the scheme's own. http and https share a site."""
    return url.split("/", 3)[2]


def origin(url: str) -> str:
    """Scheme, host and port, with no final slash."""
    return url[: url.index("/", _SCHEME_END)]


def referrer(page: str, target: str) -> str | None:
    """The Referer that a browser sends by default (strict-origin-when-cross-origin)."""
    home = origin(page) + "/"
    if target.startswith(home):
        return page.partition("#")[0] if len(page) <= _LONGEST_REFERRER else home
    return None if page.startswith("https:") and not target.startswith("https:") else home


def hostname(url: str) -> str:
    """The host without its port."""
    return split_site(site(url))[0]


def split_site(host_and_port: str) -> tuple[str, str]:
    """A `site` as its host and its port, which may be empty."""
    host, colon, port = host_and_port.rpartition(":")
    return (host, port) if colon and not port.endswith("]") else (host_and_port, "")


def path(url: str) -> str:
    """The path, without the query."""
    return url[url.index("/", _SCHEME_END) :].partition("?")[0]


def folder(url: str) -> str:
    """The URL up to the last slash of its path."""
    bare = url.partition("?")[0]
    return bare[: bare.rindex("/") + 1]


def without_index(url: str) -> str:
    """The folder's own URL, if this one names the file that servers commonly answer it with."""
    bare, mark, query = url.partition("?")
    parent, _, name = bare.rpartition("/")
    return f"{parent}/{mark}{query}" if _INDEX_FILE.fullmatch(name) else url


def is_path_relative(reference: str) -> bool:
    """Whether the reference's target depends on the path of the page that holds it, as `?page=2` does too."""
    reference = trim(reference)
    return reference[:1] not in "/\\#" and not _SCHEME.match(reference)


def is_loopback(host: str) -> bool:
    """Whether a host is this machine, by its spelling alone."""
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def is_local_or_numeric(host: str) -> bool:
    """Whether a host is an IP address or a localhost name."""
    try:
        ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return is_loopback(host)
    return True


def _normal_escapes(url: str) -> str:
    """Upper-case every escape, and decode those of unreserved characters (RFC 3986, 6.2.2)."""
    # After a stray percent sign, decoding a hex digit could spell an escape that was never there.
    keep = string.hexdigits if _STRAY_PERCENT.search(url) else ""

    def normal(escape: re.Match[str]) -> str:
        character = chr(int(escape[0][1:], 16))
        return character if character in _UNRESERVED and character not in keep else escape[0].upper()

    return _ESCAPE.sub(normal, url)


def _unencodable(error: UnicodeError) -> tuple[str, int]:
    """Write a character that the charset lacks as a numeric reference. But a C1 control goes back to its byte."""
    assert isinstance(error, UnicodeEncodeError)
    code = ord(error.object[error.start])
    return f"%{code:02X}" if code < 0xA0 and error.encoding == "charmap" else f"%26%23{code}%3B", error.start + 1


codecs.register_error("crawlkit.query", _unencodable)


def _encode_query(reference: str, encoding: str) -> str:
    """Escape a query in the charset of its page (WHATWG URL, "percent-encode after encoding")."""
    before, hash_sign, fragment = reference.partition("#")
    head, mark, query = before.partition("?")
    query = _NON_ASCII.sub(lambda run: quote_from_bytes(run[0].encode(encoding, "crawlkit.query"), _QUERY_SAFE), query)
    return head + mark + query + hash_sign + fragment
