"""Resolving a page's links. Most were met before, so results are kept for each origin and folder."""

import re

from crawlkit.core import urls
from crawlkit.core.links import MALFORMED, SAME_PAGE, Link

_CACHE_SIZE = 60_000
_PLAIN_FRAGMENT = re.compile(r"[!#-;=?-_a-~]*")  # nothing in it would be escaped or trimmed
_ROOTED = ("/", *urls.HTTP_PREFIXES)
_OTHER_SCHEME = ("", "")

_Cache = dict[str, tuple[str, str]]


class LinkResolver:
    def __init__(self) -> None:
        self._caches: dict[tuple[str, str], _Cache] = {}
        self._size = 0

    def resolve(self, links: list[Link], page_url: str, base: str, codec: str) -> list[Link]:
        """Resolve the links in place, mark the malformed ones, and leave out those of other schemes."""
        if self._size > _CACHE_SIZE:
            self._caches.clear()
            self._size = 0
        on_page: _Cache = {}
        in_origin: _Cache = {}
        in_folder: _Cache = {}
        if base.startswith(urls.HTTP_PREFIXES):
            in_origin = self._caches.setdefault((urls.origin(base), codec), {})
            in_folder = self._caches.setdefault((urls.folder(base.partition("#")[0]), codec), {})
            self._size += 1
        kept = []
        for link in links:
            reference = link.url
            resolved = in_origin.get(reference) or in_folder.get(reference)
            if resolved is None:
                first = reference[:1]
                depends_on_page = first in "?#" or first <= " " or reference[:4].lower() == "http"
                cache = in_origin if reference.startswith(_ROOTED) else on_page if depends_on_page else in_folder
                try:
                    resolved = self._resolved(reference, base, codec, cache)
                except ValueError:
                    link.flags |= MALFORMED
                    link.url = link.written
                    kept.append(link)
                    continue
                if first == "#" and resolved[0] == page_url:
                    link.flags |= SAME_PAGE
            if resolved is not _OTHER_SCHEME:
                link.url, link.fragment = resolved
                kept.append(link)
        return kept

    def _resolved(self, reference: str, base: str, codec: str, cache: _Cache) -> tuple[str, str]:
        bare, mark, fragment = reference.partition("#")
        if fragment and _PLAIN_FRAGMENT.fullmatch(fragment):
            page = cache.get(bare + mark) or self._resolved(bare + mark, base, codec, cache)
            return page if page is _OTHER_SCHEME else (page[0], fragment)
        try:
            resolved: tuple[str, str] = urls.resolve(reference, base, codec)
        except urls.OtherSchemeError:
            resolved = _OTHER_SCHEME
        if len(reference) < 500:  # not a data URL's payload
            cache[reference] = resolved
            self._size += 1
        return resolved
