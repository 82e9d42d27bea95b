"""Resolving a page's links. Most were met before, so results are kept for each origin and folder."""

import re
from contextlib import suppress

from crawlkit import urls
from crawlkit.urls.link import LOADED, MALFORMED, SAME_PAGE, UPGRADED, Link
from crawlkit.urls.mistyped import names_a_local_file, with_scheme_corrected

_CACHE_SIZE = 30_000
_LONGEST_CACHED = 500  # more is a data URL's payload
_ROOTED = ("/", *urls.HTTP_PREFIXES)
# A file name or a fragment that no parser would change can be added to what the rest resolves to.
_PLAIN_FILE = re.compile(r"((?:https?://[\w.:-]+/|(?!//))(?:[\w.~/-]*/)?)([\w~-][\w.~-]*)", re.ASCII)
_PLAIN_FRAGMENT = re.compile(r"[!#-;=?-_a-~]+")

_Resolved = tuple[str, str, str]  # URL, fragment, spelling
_Cache = dict[str, _Resolved]  # by reference
_OTHER_SCHEME: _Resolved = ("", "", "")


def trim(links: list[Link]) -> list[Link]:
    """Drop the spaces around each URL, and the tabs and line breaks inside it."""
    together = "".join([link.url for link in links])
    if any(space in together for space in " \t\n\r\f"):
        for link in links:
            link.url = urls.trim(link.url)
    return links


class LinkResolver:
    """Resolves links, and remembers the result for every page to which it applies."""

    def __init__(self) -> None:
        self._caches: dict[tuple[str, str], _Cache] = {}
        self._size = 0

    def resolve(self, links: list[Link], page_url: str, base: str, codec: str) -> list[Link]:
        """Resolve the links in place, mark the malformed ones, and leave out those of other schemes."""
        in_origin, in_folder = self._caches_for(base, codec)
        on_page: _Cache = {}
        kept = []
        for link in links:
            reference = link.url
            resolved = in_origin.get(reference) or in_folder.get(reference)
            if resolved is None:
                if reference.startswith(_ROOTED):
                    cache = in_origin
                elif _depends_on_the_page(reference):
                    cache = on_page
                else:
                    cache = in_folder
                try:
                    resolved = self._resolved(reference, base, codec, cache)
                except ValueError:
                    if link.tag == "link" and not link.flags & LOADED and names_a_local_file(reference):
                        continue  # no visitor meets it: a manual that is built for the disk has such a canonical
                    link.flags |= MALFORMED
                    link.url = link.written
                    kept.append(link)
                    continue
                if reference.startswith("#") and resolved[0] == page_url:
                    link.flags |= SAME_PAGE
            if resolved is not _OTHER_SCHEME:
                link.url, link.fragment, link.spelling = resolved
                kept.append(link)
        return kept

    def _caches_for(self, base: str, codec: str) -> tuple[_Cache, _Cache]:
        """The caches of the base's origin and of its folder."""
        if self._size > _CACHE_SIZE:
            self._caches.clear()
            self._size = 0
        if not base.startswith(urls.HTTP_PREFIXES):
            return {}, {}
        self._size += 1
        origin = urls.origin(base)
        folder = urls.folder(base.partition("#")[0])
        return self._caches.setdefault((origin, codec), {}), self._caches.setdefault((folder, codec), {})

    def _resolved(self, reference: str, base: str, codec: str, cache: _Cache) -> _Resolved:
        """Resolve a reference from its folder or its file if those are known, and else by parsing it."""
        bare, mark, fragment = reference.partition("#")
        if mark and not _PLAIN_FRAGMENT.fullmatch(fragment):
            return self._parsed(reference, base, codec, cache)
        if plain := _PLAIN_FILE.fullmatch(bare):
            folder, name = plain[1] or "./", plain[2]
        else:
            folder, name = bare + mark, ""
        start = cache.get(folder) or self._parsed(folder, base, codec, cache)
        if start is _OTHER_SCHEME:
            return start
        resolved = start[0] + name, fragment, start[2] and start[2] + name
        if name:
            cache[reference] = resolved
            self._size += 1
        return resolved

    def _parsed(self, reference: str, base: str, codec: str, cache: _Cache) -> _Resolved:
        """Parse a reference. Raises `ValueError` if it is malformed, or a mistake that looks like another scheme."""
        try:
            resolved = urls.resolve_with_spelling(reference, base, codec)
        except urls.OtherSchemeError:
            if names_a_local_file(reference) or with_scheme_corrected(reference):
                raise
            resolved = _OTHER_SCHEME
        if len(reference) < _LONGEST_CACHED:
            cache[reference] = resolved
            self._size += 1
        return resolved


def _depends_on_the_page(reference: str) -> bool:
    """Whether a reference may need all of its base, and not just the folder: "", "?q", "#x" and "http:?q" do."""
    first = reference[:1]
    return first in "?#" or first <= " " or ":" in reference


_resolver = LinkResolver()


def resolve_links(links: list[Link], page_url: str, base: str, codec: str = "utf-8") -> list[Link]:
    """Resolve links with the process's own `LinkResolver`."""
    return _resolver.resolve(links, page_url, base, codec)


def upgrade(links: list[Link], page_url: str, base: str, codec: str) -> None:
    """Send to https what the page loads, and its links to its own host. The links are not resolved yet."""
    for link in links:
        if link.flags & LOADED:
            link.flags |= UPGRADED
        start = urls.trim(link.url)[:5].lower()
        if start == "http:" or (base.startswith("http:") and not start.startswith("#")):
            with suppress(ValueError):
                url = urls.resolve(link.url, base, codec).url
                applies = link.flags & LOADED or urls.site(url) == urls.site(page_url)
                # Browsers trust this machine as it is.
                if applies and url.startswith("http:") and not urls.is_loopback(urls.hostname(url)):
                    link.url = "https" + urls.join(link.url, base, codec).removeprefix("http")
