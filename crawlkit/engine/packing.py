"""From a `Request` to bytes for crawl.db and back, in the way of Scrapy's `JOBDIR`, but without credentials."""

import pickle
import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import quote_plus

from scrapy import Request
from scrapy.utils.request import request_from_dict

from crawlkit.options import DECLARED, Options

if TYPE_CHECKING:
    from crawlkit.engine.site_crawl import SiteCrawl

# Any other header may be a credential.
_PUBLIC_HEADER = re.compile(
    rb"accept(-.*)?|cache-control|content-type|dnt|origin|pragma|range|referer|user-agent|x-requested-with",
    re.IGNORECASE,
)
# A false alarm costs little: the request is made again instead of being stored.
_SECRET_NAME = re.compile(
    rb"pass(word|wd|phrase)|(?<![a-z])(pass|pwd|secret)\b|\btoken\b|(access|api|auth|refresh)[-_]?(key|token)",
    re.IGNORECASE,
)
_LOGIN_IN_URL = re.compile(r"(\w+://)?[^/?#]*@")
_SHORTEST_SECRET = 6  # a shorter value would be found in any request by chance
_OUR_META = "_crawlkit_"  # such keys are about one try in one run
_CAVEATS = "resume_caveats"


class UnstorableError(Exception):
    """A request cannot be written to crawl.db. The message says why."""


class CredentialsError(UnstorableError):
    """A request's URL, body or arguments may hold credentials, so not even its fingerprint is stored."""


class Packer:
    """Packs and unpacks requests, and tells the user when a stop concerns one that could not be packed."""

    def __init__(self, crawl: "SiteCrawl") -> None:
        self._spider = crawl.crawler.spider
        self._notices = crawl.notices
        record = crawl
        self._writer = record.writer
        self._secrets = set(_secrets_of(record.options))
        self._caveats: dict[str, str] = self._writer.database.get(_CAVEATS, {})

    def pack(self, request: Request) -> bytes:
        """Turn a request into bytes. Raises `UnstorableError`."""
        if _names_a_secret(request) or self._has_a_secret(request.url.encode() + request.body):
            raise CredentialsError("it may hold credentials")
        if private := private_parts(request):
            raise UnstorableError(f"its {private[0]} may hold credentials")
        try:
            fields = request.to_dict(spider=self._spider)
        except Exception:
            raise UnstorableError("its callback or errback is no method of the spider") from None
        fields["meta"] = {key: value for key, value in request.meta.items() if not str(key).startswith(_OUR_META)}
        try:
            packed = pickle.dumps(fields, protocol=5)
        except Exception as error:
            raise UnstorableError(f"its meta or cb_kwargs cannot be pickled: {error}") from None
        if self._has_a_secret(packed):
            raise CredentialsError("it may hold credentials")
        return packed

    def unpack(self, packed: bytes) -> Request | None:
        """Restore a request.

        None, with a notice, if the spider no longer has its callback, or a class that it needs.
        """
        try:
            return request_from_dict(pickle.loads(packed), spider=self._spider)
        except Exception as error:
            cause = str(error).partition(" in: <")[0]  # the spider's address differs from run to run
            self._notices.add(f"a stored request cannot be restored; resume with the spider that made it: {cause}")
            return None

    def note_caveat(self, outcome: str, error: UnstorableError) -> None:
        """Keep, for `tell_caveats`, the first cause of each outcome."""
        if outcome not in self._caveats:
            self._caveats[outcome] = str(error)
            self._writer.remember(_CAVEATS, self._caveats)

    def tell_caveats(self) -> None:
        """Say what a resume does about requests that could not be stored. A crawl that never stops has no need."""
        for outcome, cause in self._caveats.items():
            self._notices.add(f"a request could not be stored, as {cause}; {outcome}")

    def _has_a_secret(self, data: bytes) -> bool:
        return any(secret in data for secret in self._secrets)


def private_parts(request: Request) -> list[str]:
    """Return the names of the headers, and the cookies, that must not reach the disk."""
    names = [f"header {name.decode('latin-1')}" for name in request.headers if not _PUBLIC_HEADER.fullmatch(name)]
    return [*names, "cookies"] if request.cookies else names


def without_private_parts(request: Request) -> Request:
    headers = {name: values for name, values in request.headers.items() if _PUBLIC_HEADER.fullmatch(name)}
    return request.replace(headers=headers, cookies=None)


def _names_a_secret(request: Request) -> bool:
    if any(_LOGIN_IN_URL.match(str(url)) for url in (request.url, request.meta.get("proxy"))):
        return True
    names = [*re.findall(r"[?&]([^=&]*)=", request.url), *map(repr, (*request.meta, *request.cb_kwargs))]
    return bool(_SECRET_NAME.search(" ".join(names).encode()) or _SECRET_NAME.search(request.body))


def _secrets_of(options: Options) -> Iterator[bytes]:
    """Yield the words of the crawl's own credentials, as they are and as a form or a query spells them."""
    names = [name for name, option in DECLARED.items() if option.secret and not option.value_type.path]
    given = {name: getattr(options, name) for name in names}
    given["auth"] = options.auth and options.auth.partition(":")[2]  # the user's name is no secret
    for value in _texts(given.values()):
        for word in value.encode(errors="surrogateescape").split():
            if len(word) >= _SHORTEST_SECRET:
                yield from (word, quote_plus(word).encode())


def _texts(values: Any) -> Iterator[str]:
    for value in values:
        if isinstance(value, Mapping):
            yield from _texts(value.values())
        elif value:
            yield value
