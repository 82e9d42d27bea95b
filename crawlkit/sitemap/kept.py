"""The entries that a sitemap keeps although the crawl did not find them, since nothing shows that they should go."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from crawlkit import urls
from crawlkit.exporters.source import StoredCrawl
from crawlkit.parsing import media
from crawlkit.sitemap.evidence import Evidence, Standing
from crawlkit.sitemap.holes import first_hole
from crawlkit.sitemap.layout import Layout
from crawlkit.sitemap.published import published_entries
from crawlkit.store.database import State
from crawlkit.store.reader import CrawlReader
from crawlkit.store.walk import UNREACHED, Walk
from crawlkit.text import counted


class KeptEntries:
    """Those of the sitemap at `layout`, and those that this crawl kept when it was first written out.

    They wait in a temporary table, since a failure near the home page can leave most of a site here.
    """

    def __init__(self, source: StoredCrawl, layout: Layout) -> None:
        self._source, self._database, self._layout = source, source.database, layout
        self._listed_origins: dict[str, bool] = {}
        self._database.execute("DROP TABLE IF EXISTS temp.keeping")
        self._database.execute("CREATE TEMP TABLE keeping (url TEXT PRIMARY KEY, lastmod TEXT) WITHOUT ROWID")
        if source.state == State.FINISHED and not source.options.sitemap_force:
            stored = self._database.execute("SELECT url, lastmod FROM kept_entry")
            entries = chain(stored, published_entries(layout, self._database))
            with self._database.transaction():
                kept = (entry for entry in entries if self._keeps(entry[0]))
                self._database.write("INSERT OR IGNORE INTO temp.keeping VALUES (?, ?)", kept)

    def __iter__(self) -> Iterator[tuple[str, str | None]]:
        """URL and `lastmod`, by URL."""
        return self._database.execute("SELECT url, lastmod FROM temp.keeping ORDER BY url")

    def __contains__(self, url: str) -> bool:
        return bool(self._database.value("SELECT 1 FROM temp.keeping WHERE url = ?", url))

    def save(self) -> None:
        """Store them in crawl.db, so that `crawlkit report` can write the same sitemap without the old one."""
        unsaved = "SELECT url, lastmod FROM temp.keeping WHERE url NOT IN (SELECT url FROM kept_entry)"
        if self._database.value(unsaved):
            with self._database.transaction():
                self._database.execute(f"INSERT INTO kept_entry {unsaved}")

    def notices(self) -> list[str]:
        count, example = self._database.execute("SELECT count(*), min(url) FROM temp.keeping").fetchone()
        if not count:
            return []
        why = self._hole or f"{example} gave no lasting answer"
        return [f"the sitemap keeps {counted(count, 'URL')} that this crawl could not list, since {why}"]

    def _keeps(self, url: str) -> bool:
        if self._source.results.is_published(url):
            return False
        standing = self._evidence.of(url)
        if standing == Standing.OUT or self._has_other_scheme(url):
            return False
        if standing == Standing.IN_DOUBT:
            return True
        if not self._hole:
            return False
        if standing == Standing.CRAWLED:
            return self._lacks_only_a_link(url)
        return standing == Standing.LIVE or not self._was_cut_short

    def _lacks_only_a_link(self, url: str) -> bool:
        """Whether a page that was read is fit, and unlisted only since no link, or no spider's item, named it."""
        answer = CrawlReader(self._database).answer(self._source.results.topology.id_of(url))
        is_indexable = self._database.value("SELECT indexable FROM reach WHERE url_id = ?", answer.id)
        is_wanted = self._database.value("SELECT wanted FROM chosen WHERE url_id = ?", answer.id)
        if not (is_indexable and media.is_document(answer.content_type)) or is_wanted == 0:
            return False
        if self._database.get("chooses_pages"):
            return is_wanted is None
        is_linked = self._walk.clicked[answer.id] and self._walk.depth[answer.id] != UNREACHED
        return not (is_linked or self._walk.listed[answer.id])

    def _has_other_scheme(self, url: str) -> bool:
        """Whether the crawl lists this host under the other scheme. A sitemap has only one."""
        scheme = "http" if url.startswith("https:") else "https"
        other = f"{scheme}://{urls.site(url)}"
        if other not in self._listed_origins:
            # "0" is the character after "/".
            query = "SELECT 1 FROM url CROSS JOIN reach ON url_id = id WHERE url >= ? AND url < ? AND publish"
            self._listed_origins[other] = bool(self._database.value(query, f"{other}/", f"{other}0"))
        return self._listed_origins[other]

    @cached_property
    def _was_cut_short(self) -> bool:
        """Whether `max_pages` rules out what was not reached. A job in JOBDIR goes on in its next run."""
        return self._database.get("finish_reason") == "max_pages" and not self._database.get("from_jobdir")

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self._source.results.topology, self._source.options)

    @cached_property
    def _hole(self) -> str | None:
        stored = self._database.execute("SELECT url, lastmod FROM kept_entry")
        published = (url for url, _ in chain(stored, published_entries(self._layout, self._database)))
        return first_hole(self._source.results.topology, self._source.options, published)

    @cached_property
    def _walk(self) -> Walk:
        return Walk(self._source.results.topology)
