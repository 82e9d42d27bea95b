"""The stored texts of a crawl, and its stored template.

A page is stored with all its blocks, since the template is known only at the end. So a later crawl can also take a page
from here after a 304, and clean it by its own template.
"""

import zlib
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, islice
from operator import itemgetter
from typing import NamedTuple

import orjson

from crawlkit.content.blocks import Block, decode, marks_of, own_text
from crawlkit.content.template import Repeats, sections_of
from crawlkit.store.batch import Batch
from crawlkit.store.database import Database, dumps

_SAMPLE = 200  # pages of a section, which bounds the memory for counting
_SECTIONS_CACHED = 256
_SET_TEXT = "REPLACE INTO page_text VALUES (?, ?)"
_STORED = "url CROSS JOIN page_text t ON t.url_id = id CROSS JOIN answer a ON a.url_id = id AND is_html"
_PUBLISHED = f"{_STORED} CROSS JOIN reach r ON r.url_id = id AND publish"
# What its own response allows in a sitemap. That is known before the crawl is analysed.
_IS_FIT = "NOT noindex AND NOT refreshes AND coalesce(canonical, url) = url"


class PageText(NamedTuple):
    """A page of the sitemap, with its own text."""

    url: str
    title: str | None
    description: str | None
    markdown: str


def store_text(batch: Batch, url_id: int, encoded_blocks: str) -> None:
    batch.add(_SET_TEXT, url_id, encoded_blocks.encode())


def has_content(database: Database) -> bool:
    return bool(database.get("options", {}).get("content"))


def store_template(database: Database) -> None:
    """Find what each section repeats, from the pages that have been committed."""
    condition = (
        _IS_FIT if database.value(f"SELECT 1 FROM {_STORED} WHERE {_IS_FIT}") else "TRUE"
    )  # as on a staging site
    pages = database.execute(f"SELECT id, url FROM {_STORED} WHERE {condition}")
    members = (
        (section, zlib.crc32(url.encode()), url, url_id) for url_id, url in pages for section in sections_of(url)
    )
    with database.transaction():
        database.execute("CREATE TEMP TABLE IF NOT EXISTS section_page (section, lot, url, url_id)")
        database.write("INSERT INTO section_page VALUES (?, ?, ?, ?)", members)
        database.replace_rows("template", _templates(database))
        database.execute("DELETE FROM section_page")


def _templates(database: Database) -> Iterator[tuple[str, str]]:
    """Yield each section that repeats anything, with the marks. A sample by lot is the same in every run."""
    members = database.execute("SELECT section, url_id FROM section_page ORDER BY section, lot, url")
    last_section = ""
    last_sample: list[int] = []
    for section, rows in groupby(members, itemgetter(0)):
        sample = [url_id for _, url_id in islice(rows, _SAMPLE)]
        if len(sample) == 1 or (sample == last_sample and section.startswith(last_section)):
            continue  # it can add nothing to the section around it
        last_section = section
        last_sample = sample
        repeats = Repeats(section)
        for url_id in sample:
            repeats.add(marks_of(decode(database.value("SELECT blocks FROM page_text WHERE url_id = ?", url_id))))
        if marks := repeats.repeated():
            yield section, dumps(sorted(marks))


def own_texts(database: Database) -> Iterator[tuple[int, str]]:
    """Yield the id and the own text of each stored page, whether or not it is in the sitemap."""
    texts = Texts(database)
    for url_id, url, blocks in database.execute(f"SELECT id, url, blocks FROM {_STORED} ORDER BY url"):
        yield url_id, own_text(decode(blocks), texts.template(url))


class Texts:
    """Reads the texts of one crawl. Its template must have been stored."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._marks_of_section = lru_cache(_SECTIONS_CACHED)(self._read_marks)

    def template(self, url: str) -> frozenset[int]:
        """Return the marks that a page's site and sections repeat."""
        return frozenset().union(*map(self._marks_of_section, sections_of(url)))

    def encoded(self, url: str) -> str | None:
        """Return a page's blocks as its `Document` had them."""
        stored = self.database.value(f"SELECT blocks FROM {_STORED} WHERE url = ?", url)
        return bytes(stored).decode() if stored else None

    def blocks(self, url: str) -> list[Block] | None:
        """Return the blocks that a page had when it was last fit for the sitemap, in this crawl or one before."""
        stored = self.database.value(f"SELECT blocks FROM {_STORED} WHERE url = ? AND {_IS_FIT}", url)
        stored = stored or self.database.value("SELECT blocks FROM kept_text WHERE url = ?", url)
        return decode(stored) if stored else None

    def published(self) -> Iterator[PageText]:
        """Yield the pages of the sitemap, by URL."""
        query = f"SELECT url, title, description, blocks FROM {_PUBLISHED} ORDER BY url"
        for url, title, description, blocks in self.database.execute(query):
            yield PageText(url, title, description, own_text(decode(blocks), self.template(url)))

    def published_urls(self) -> Iterator[str]:
        return (url for (url,) in self.database.execute(f"SELECT url FROM {_PUBLISHED} ORDER BY url"))

    def is_published(self, url: str) -> bool:
        return bool(self.database.value(f"SELECT 1 FROM {_PUBLISHED} WHERE url = ?", url))

    def known_urls(self, max_depth: int = -1) -> Iterator[str]:
        """Yield the pages that a reader of the changes has: those of the sitemap, and those kept from before.

        Under a `max_depth` the kept ones are left out, since their depth is not known.
        """
        query = f"""SELECT url FROM {_PUBLISHED} WHERE ?1 < 0 OR coalesce(depth, 0) <= ?1
                    UNION ALL SELECT url FROM kept_text WHERE ?1 < 0"""
        return (url for (url,) in self.database.execute(f"{query} ORDER BY url", (max_depth,)))

    def is_known(self, url: str) -> bool:
        return self.is_published(url) or bool(self.database.value("SELECT 1 FROM kept_text WHERE url = ?", url))

    def is_pending(self, url: str) -> bool:
        """Tell whether `changed_only` still owes the user's code a page."""
        return bool(self.database.value("SELECT 1 FROM pending_page WHERE url = ?", url))

    def _read_marks(self, section: str) -> frozenset[int]:
        return frozenset(
            orjson.loads(self.database.value("SELECT marks FROM template WHERE section = ?", section) or "[]")
        )
