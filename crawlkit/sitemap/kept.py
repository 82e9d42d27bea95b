"""What stays of a published sitemap: single entries that nothing shows should go, or all of it after a bad crawl."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from crawlkit import urls
from crawlkit.errors import CrawlkitError
from crawlkit.exporters.source import StoredCrawl
from crawlkit.options import Affects, affecting
from crawlkit.parsing import media
from crawlkit.sitemap.evidence import EntryEvidence, Standing, first_hole
from crawlkit.sitemap.folder import Layout, SitemapFile, SitemapFolder, published_entries
from crawlkit.sitemap.markup import url_of
from crawlkit.sitemap.pages import is_chosen
from crawlkit.store.database import PREVIOUS_NAME, State
from crawlkit.store.opening import open_database
from crawlkit.store.reader import CrawlReader
from crawlkit.store.walk import UNREACHED, Walk
from crawlkit.text import counted
from crawlkit.traps.cuts import is_needless

_SMALLEST_GUARDED = 20  # a smaller sitemap may lose any share of its entries


class KeptEntries:
    """The published entries that stay, although the crawl did not choose them.

    They come from the sitemap at `layout`, and from those that this crawl kept when it was first written out.
    They wait in a temporary table, since a failure near the home page can leave most of a site here.
    """

    def __init__(self, source: StoredCrawl, layout: Layout) -> None:
        self._source = source
        self._database = source.database
        self._layout = layout
        self._listed_origins: dict[str, bool] = {}
        self._database.execute("DROP TABLE IF EXISTS temp.keeping")
        self._database.execute("CREATE TEMP TABLE keeping (url TEXT PRIMARY KEY, lastmod TEXT) WITHOUT ROWID")
        if source.state == State.FINISHED and not source.options.sitemap_force:
            with self._database.transaction():
                kept = ((url, lastmod) for url, lastmod in self._candidates() if self._keeps(url))
                self._database.write("INSERT OR IGNORE INTO temp.keeping VALUES (?, ?)", kept)

    def __iter__(self) -> Iterator[tuple[str, str | None]]:
        """Yield URL and `lastmod`, by URL."""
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

    def _candidates(self) -> Iterator[tuple[str, str | None]]:
        stored = self._database.execute("SELECT url, lastmod FROM kept_entry")
        return chain(stored, published_entries(self._layout, self._database))

    def _keeps(self, url: str) -> bool:
        if is_chosen(self._database, url):
            return False
        standing = self._evidence.standing(url)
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
        """Tell whether a page that was read is fit, and unlisted only since no link or spider's item named it."""
        response = CrawlReader(self._database).response(self._source.results.topology.id_of(url))
        is_indexable = self._database.value("SELECT indexable FROM reach WHERE url_id = ?", response.id)
        is_wanted = self._database.value("SELECT wanted FROM chosen WHERE url_id = ?", response.id)
        if not (is_indexable and media.is_document(response.content_type)) or is_wanted == 0:
            return False
        if self._database.get("chooses_pages"):
            return is_wanted is None
        is_linked = self._walk.clicked[response.id] and self._walk.depth[response.id] != UNREACHED
        return not (is_linked or self._walk.listed[response.id])

    def _has_other_scheme(self, url: str) -> bool:
        """Tell whether the crawl lists this host under the other scheme. A sitemap has only one."""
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
    def _evidence(self) -> EntryEvidence:
        return EntryEvidence(self._source.results.topology, self._source.options)

    @cached_property
    def _hole(self) -> str | None:
        published = (url for url, _ in self._candidates())
        return first_hole(self._source.results.topology, self._source.options, published)

    @cached_property
    def _walk(self) -> Walk:
        return Walk(self._source.results.topology)


class SitemapGuard:
    """Keeps a sitemap from a crawl that did not finish, and from one that would take over half of its entries."""

    def __init__(self, source: StoredCrawl, kept: KeptEntries) -> None:
        self._source = source
        self._kept = kept

    def objection(self, sitemap_folder: SitemapFolder, files: list[SitemapFile]) -> str | None:
        """Say why the folder must stay as it is, rather than take these files."""
        published = sitemap_folder.published(file.name for file in files)
        if not published:
            return None
        kept = f"{published[0]} was kept as it is"
        if self._source.state == State.FAILED:
            return f"{kept}: the site could not be crawled"
        if self._source.state != State.FINISHED:
            return f"{kept}: the crawl did not finish"
        if not (files or sitemap_folder.ours):  # another program's file is never removed
            return f"{kept}: the crawl found nothing to list"
        if self._source.options.sitemap_force:
            return None
        reason = self._mostly_gone(sitemap_folder)
        return reason and f"{kept}: {reason}; sitemap_force replaces it anyway"

    def _mostly_gone(self, sitemap_folder: SitemapFolder) -> str | None:
        """Say how many entries would go, if that is over half.

        A maintenance page, or `noindex` left on after a deployment, is no failure that a status shows.
        """
        before = sitemap_folder.published_count()
        if before < _SMALLEST_GUARDED:
            return None
        staying = 0
        for entry in sitemap_folder.published_entries():
            url = urls.identity(entry.loc)
            if url and (
                self._is_listed(url) or self._is_listed(url_of(url)) or is_needless(self._source.database, url)
            ):
                staying += 1
            if 2 * staying >= before:
                return None
        if sitemap_folder.is_ours() and self._has_other_options():
            return None
        return f"{before - staying:,} of its {before:,} URLs would go"

    def _is_listed(self, url: str) -> bool:
        return is_chosen(self._source.database, url) or url in self._kept

    def _has_other_options(self) -> bool:
        """Tell whether the options that choose pages differ from the previous crawl's, if there is one."""
        try:
            previous = open_database(self._source.folder / PREVIOUS_NAME)
        except CrawlkitError:
            return False
        with previous:
            then = StoredCrawl(previous).options
        now = self._source.options
        old, new = then.stored(), now.stored()
        differs = any(old[name] != new[name] for name in affecting(Affects.SITEMAP))
        return differs or then.compares_every_page != now.compares_every_page
