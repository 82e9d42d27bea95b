"""The entries of every host's sitemap, divided into files.

They wait in one temporary file: what a file is called, and whether it may be written at all, depends on how
many entries there turn out to be.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from heapq import merge
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from tempfile import SpooledTemporaryFile, gettempdir
from typing import Self

from crawlkit import urls
from crawlkit.exporters.source import StoredCrawl
from crawlkit.parsing import media
from crawlkit.sitemap import markup
from crawlkit.sitemap.markup import LONGEST_LOC, SHORTEST_LOC
from crawlkit.sitemap.pages import WITH_A_SECRET, chosen_pages
from crawlkit.sitemap.tags import SitemapTags
from crawlkit.store.database import as_storage_error
from crawlkit.store.reader import CrawlReader, StoredResponse
from crawlkit.text import counted
from crawlkit.text.masking import has_secret

_IN_MEMORY_BYTES = 4 * 1024 * 1024
_ENTRIES_AT_ONCE = 2000


@dataclass(slots=True)
class SitemapPart:
    """The entries of one file."""

    count: int = 0
    size: int = markup.FRAME_BYTES
    spans: list[tuple[int, int]] = field(default_factory=list)  # offset and length, in the temporary file


@dataclass(slots=True)
class HostSitemap:
    """The parts of one host's sitemap."""

    origin: str
    parts: list[SitemapPart]


class SitemapListing:
    """Divides the chosen pages and the kept entries by host, and then to the limits of one file."""

    def __init__(self, source: StoredCrawl, kept: Iterable[tuple[str, str | None]]) -> None:
        self._source = source
        self._kept = kept
        self._spool = SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115 (closed by __exit__)
        self._tags = SitemapTags(source.options.sitemap_tags)
        self._left_out: Counter[str] = Counter(source.database.get("sitemap_left_out", {}))
        self.hosts: dict[str, HostSitemap] = {}

    def __enter__(self) -> Self:
        try:
            with as_storage_error(Path(gettempdir())):
                self._divide()
        except BaseException:
            self._spool.close()
            raise
        return self

    def __exit__(self, *error: object) -> None:
        self._spool.close()

    def read(self, part: SitemapPart) -> Iterator[bytes]:
        for offset, length in part.spans:
            self._spool.seek(offset)
            yield self._spool.read(length)

    def notices(self) -> list[str]:
        left_out = [f"{counted(count, 'URL')} {why}" for why, count in sorted(self._left_out.items())]
        if self.hosts:
            return [f"left out of the sitemap: {reason}" for reason in left_out]
        unfit = Counter(filter(None, map(_why_unfit, CrawlReader(self._source.database).responses())))
        reasons = left_out + [f"{counted(count, 'URL')} {why}" for why, count in sorted(unfit.items())]
        why = ", ".join(reasons) or "no linked page in scope answered 200"
        return [f"no sitemap was written, as there is nothing to list: {why}"]

    def _divide(self) -> None:
        for origin, entries in groupby(self._entries(), lambda entry: urls.origin(entry[0])):
            host = self.hosts.setdefault(urls.site(origin + "/"), HostSitemap(origin, [SitemapPart()]))
            host.origin = origin
            self._fill(host.parts, (element for _, element in entries))

    def _fill(self, parts: list[SitemapPart], elements: Iterable[str]) -> None:
        """Add the elements to the last part, and begin another whenever that is full."""
        most_urls = self._source.options.sitemap_max_urls
        most_bytes = int(self._source.options.sitemap_max_mb * 1024 * 1024)
        part = parts[-1]
        unstored: list[str] = []
        for element in elements:
            size = len(element)  # it is ASCII
            is_full = part.count >= most_urls or (part.count > 0 and part.size + size > most_bytes)
            if is_full or len(unstored) == _ENTRIES_AT_ONCE:
                self._store(unstored, part)
                unstored = []
            if is_full:
                part = SitemapPart()
                parts.append(part)
            unstored.append(element)
            part.count += 1
            part.size += size
        self._store(unstored, part)

    def _store(self, elements: list[str], part: SitemapPart) -> None:
        offset = self._spool.tell()
        length = self._spool.write("".join(elements).encode())
        part.spans.append((offset, length))

    def _chosen(self) -> Iterator[tuple[str, str | None]]:
        crawled_at = self._source.database.get("finished_at")
        for url, last_modified in chosen_pages(self._source.database):
            yield url, last_modified and markup.lastmod_of(last_modified, crawled_at)

    def _entries(self) -> Iterator[tuple[str, str]]:
        """Yield each URL that can be listed, with its `url` element."""
        ambiguous: set[str] = set()  # the locs so far that two URLs can give
        for url, lastmod in merge(self._chosen(), self._kept, key=itemgetter(0)):
            loc = markup.loc_of(url)
            if has_secret(url):  # a stored crawl may have been analysed before its parameter counted as one
                self._left_out[WITH_A_SECRET] += 1
            elif len(loc) > LONGEST_LOC:
                self._left_out[f"over {LONGEST_LOC:,} characters long"] += 1
            elif len(loc) < SHORTEST_LOC:
                self._left_out[f"under {SHORTEST_LOC} characters long"] += 1
            elif loc not in ambiguous:
                if markup.ADDED_ESCAPE.search(loc):
                    ambiguous.add(loc)
                tags = {"lastmod": lastmod} if lastmod else {}
                yield url, markup.url_element(loc, tags | self._tags.for_url(url))


def _why_unfit(response: StoredResponse) -> str | None:
    """Say why a URL in scope that answered 200 is not listed."""
    if not response.internal or response.status != 200:
        return None
    if not media.is_document(response.content_type):
        return "of a type other than a page or document"
    if response.refreshes:
        return "that only refreshes to another"
    if response.noindex:
        return "marked noindex"
    if response.canonical and response.canonical != response.url:
        return f"canonical to another URL, on {urls.origin(response.canonical)}"
    return None
