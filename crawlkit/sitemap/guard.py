"""Whether a crawl may replace a sitemap that is already published."""

from crawlkit import urls
from crawlkit.errors import CrawlkitError
from crawlkit.exporters.source import StoredCrawl
from crawlkit.sitemap.folder import File, SitemapFolder
from crawlkit.sitemap.kept import KeptEntries
from crawlkit.sitemap.markup import url_of
from crawlkit.store.database import PREVIOUS_NAME, Database, State
from crawlkit.traps.cuts import is_needless

_SMALLEST_GUARDED = 20  # a smaller sitemap may lose any share of its entries
# Whoever changes one of these expects other pages to be listed.
_SELECTING_OPTIONS = (
    *("url", "urls_file", "follow", "max_depth", "max_pages", "max_variants", "subdomains", "domain_regex"),
    *("stay_under", "filters", "ignore_query", "drop_params", "nofollow", "tags", "sitemap_sources"),
    *("sitemap_depth", "render", "robots", "robots_agent", "check_soft_404", "link_extractors"),
    *("link_transformers", "link_filters", "detect_traps", "visit", "read_only"),
)


class Guard:
    """Keeps a sitemap from a crawl that did not finish, and from one that would take over half of its entries."""

    def __init__(self, source: StoredCrawl, kept: KeptEntries) -> None:
        self._source, self._kept = source, kept

    def objection(self, sitemap_folder: SitemapFolder, files: list[File]) -> str | None:
        """Why the folder must stay as it is, rather than take these files."""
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
        """A maintenance page, or `noindex` left on after a deployment, is no failure that a status shows."""
        before = sitemap_folder.published_count()
        if before < _SMALLEST_GUARDED:
            return None
        staying, database = 0, self._source.database
        for url in filter(None, (urls.identity(entry.loc) for entry in sitemap_folder.published_entries())):
            staying += self._is_listed(url) or self._is_listed(url_of(url)) or is_needless(database, url)
            if 2 * staying >= before:
                return None
        if sitemap_folder.is_ours() and self._has_other_options():
            return None
        return f"{before - staying:,} of its {before:,} URLs would go"

    def _is_listed(self, url: str) -> bool:
        return self._source.results.is_published(url) or url in self._kept

    def _has_other_options(self) -> bool:
        """Whether the options that choose pages differ from those of the previous crawl, if there is one."""
        try:
            previous = Database.open(self._source.folder / PREVIOUS_NAME)
        except CrawlkitError:
            return False
        with previous:
            then, now = StoredCrawl(previous).options.stored(), self._source.options.stored()
        return any(then[name] != now[name] for name in _SELECTING_OPTIONS)
