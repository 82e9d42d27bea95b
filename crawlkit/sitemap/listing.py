"""The entries of every host's sitemap, divided into files.

They wait in one temporary file: what a file is called, and whether it may be written at all, depends on how
many entries there turn out to be.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from heapq import merge
from operator import itemgetter
from pathlib import Path
from tempfile import SpooledTemporaryFile, gettempdir
from typing import Self

from crawlkit import urls
from crawlkit.exporters.source import StoredCrawl
from crawlkit.parsing import media
from crawlkit.sitemap import markup
from crawlkit.sitemap.markup import LONGEST_LOC, SHORTEST_LOC
from crawlkit.sitemap.pages import WITH_A_SECRET
from crawlkit.sitemap.tags import SitemapTags
from crawlkit.store.database import as_storage_error
from crawlkit.store.reader import Answer, CrawlReader
from crawlkit.text import counted
from crawlkit.text.masking import has_secret

_IN_MEMORY_BYTES = 4 << 20
_BATCH = 2000


@dataclass(slots=True)
class Part:
    """The entries of one file."""

    count: int = 0
    size: int = markup.FRAME_BYTES
    spans: list[tuple[int, int]] = field(default_factory=list)  # offset and length, in the temporary file


@dataclass(slots=True)
class Host:
    origin: str
    parts: list[Part]


class Listing:
    """What the crawl found fit to list, and the entries that are kept from the sitemap before."""

    def __init__(self, source: StoredCrawl, kept: Iterable[tuple[str, str | None]]) -> None:
        self._source, self._kept = source, kept
        self._spool = SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115 (closed by __exit__)
        self._left_out: Counter[str] = Counter(source.database.get("sitemap_left_out", {}))
        self.hosts: dict[str, Host] = {}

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

    def read(self, part: Part) -> Iterator[bytes]:
        for offset, length in part.spans:
            self._spool.seek(offset)
            yield self._spool.read(length)

    def notices(self) -> list[str]:
        left_out = [f"{counted(count, 'URL')} {why}" for why, count in sorted(self._left_out.items())]
        if self.hosts:
            return [f"left out of the sitemap: {reason}" for reason in left_out]
        unfit = Counter(filter(None, map(_why_unfit, CrawlReader(self._source.database).answers())))
        reasons = left_out + [f"{counted(count, 'URL')} {why}" for why, count in sorted(unfit.items())]
        why = ", ".join(reasons) or "no linked page in scope answered 200"
        return [f"no sitemap was written, as there is nothing to list: {why}"]

    def _divide(self) -> None:
        options = self._source.options
        most_urls, most_bytes = options.sitemap_max_urls, int(options.sitemap_max_mb * 1024 * 1024)
        root, parts, part = " ", list[Part](), Part()
        lines: list[str] = []
        for url, line in self._entries():
            if not url.startswith(root):
                self._store(lines, part)
                host = self.hosts.setdefault(urls.site(url), Host("", [Part()]))
                host.origin = urls.origin(url)
                root, parts, part = f"{host.origin}/", host.parts, host.parts[-1]
            size = len(line)  # it is ASCII
            if part.count >= most_urls or (part.size + size > most_bytes and part.count):
                self._store(lines, part)
                parts.append(part := Part())
            elif len(lines) == _BATCH:
                self._store(lines, part)
            lines.append(line)
            part.count += 1
            part.size += size
        self._store(lines, part)

    def _store(self, lines: list[str], part: Part) -> None:
        if lines:
            part.spans.append((self._spool.tell(), self._spool.write("".join(lines).encode())))
            lines.clear()

    def _found(self) -> Iterator[tuple[str, str | None]]:
        crawled_at = self._source.database.get("finished_at")
        for url, last_modified in self._source.results.to_publish():
            yield url, last_modified and markup.lastmod_of(last_modified, crawled_at)

    def _entries(self) -> Iterator[tuple[str, str]]:
        """Each URL that can be listed, with its `url` element."""
        rules = self._source.options.sitemap_tags
        tags, is_plain = SitemapTags(rules), markup.is_plain
        ambiguous: set[str] = set()
        for url, lastmod in merge(self._found(), self._kept, key=itemgetter(0)):
            if has_secret(url):  # in a crawl that an earlier version stored
                self._left_out[WITH_A_SECRET] += 1
                continue
            plain = is_plain(url)
            loc = url if plain else markup.loc_of(url)
            if not SHORTEST_LOC <= len(loc) <= LONGEST_LOC:
                limit = f"over {LONGEST_LOC:,}" if len(loc) > LONGEST_LOC else f"under {SHORTEST_LOC}"
                self._left_out[f"{limit} characters long"] += 1
                continue
            if not plain:
                if loc in ambiguous:
                    continue
                if markup.ADDED_ESCAPE.search(loc):
                    ambiguous.add(loc)
                loc = markup.escaped(loc)
            if rules:
                values = ({"lastmod": lastmod} if lastmod else {}) | tags.for_url(url)
                details = "".join([f"<{name}>{value}</{name}>" for name, value in values.items()])
            else:
                details = f"<lastmod>{lastmod}</lastmod>" if lastmod else ""
            yield url, f"<url><loc>{loc}</loc>{details}</url>\n"


def _why_unfit(answer: Answer) -> str | None:
    if not answer.internal or answer.status != 200:
        return None
    if not media.is_document(answer.content_type):
        return "of a type other than a page or document"
    if answer.refreshes:
        return "that only refreshes to another"
    if answer.noindex:
        return "marked noindex"
    if answer.canonical and answer.canonical != answer.url:
        return f"canonical to another URL, on {urls.origin(answer.canonical)}"
    return None
