"""Whether a crawl may replace a sitemap that is already published."""

from functools import cached_property
from typing import TYPE_CHECKING

from crawlkit.errors import CrawlkitError
from crawlkit.exporters.sitemap.folder import File, SitemapFolder
from crawlkit.exporters.sitemap.markup import loc_of, url_of
from crawlkit.exporters.source import StoredCrawl
from crawlkit.links import urls
from crawlkit.store.database import PREVIOUS_NAME, Database, State
from crawlkit.store.yields import Yields

if TYPE_CHECKING:
    from crawlkit.exporters.sitemap.outage import Outage

_TOLERATED = 5  # a fifth
_SMALLEST_GUARDED = 20  # a smaller sitemap may lose any share of its entries
# Whoever changes one of these expects other pages to be listed.
_SELECTING_OPTIONS = (
    *("url", "urls_file", "follow", "max_depth", "max_pages", "max_variants", "subdomains", "domain_regex"),
    *("stay_under", "filters", "ignore_query", "drop_params", "nofollow", "tags", "sitemap_sources"),
    *("sitemap_depth", "render", "robots", "robots_agent", "check_soft_404", "link_extractors"),
    *("link_transformers", "link_filters", "detect_traps"),
)


class Guard:
    def __init__(self, source: StoredCrawl) -> None:
        self._source = source

    def objection(self, sitemap_folder: SitemapFolder, files: list[File], count: int) -> str | None:
        """Why the folder must stay as it is, rather than take these files that list `count` URLs."""
        published = sitemap_folder.published(file.name for file in files)
        if not published or not (files or sitemap_folder.ours):
            return None
        kept = f"{published[0]} was kept as it is"
        if self._source.state == State.FAILED:
            return f"{kept}: the site could not be crawled"
        if self._source.state != State.FINISHED:
            return f"{kept}: the crawl did not finish"
        if self._source.options.sitemap_force:
            return None
        before = sitemap_folder.published_count()
        reason = self._lost_to_failures(sitemap_folder, before, count) or self._mostly_gone(sitemap_folder, before)
        return reason and f"{kept}: {reason}; sitemap_force replaces it anyway"

    def _lost_to_failures(self, sitemap_folder: SitemapFolder, before: int, count: int) -> str | None:
        if (before - count) * _TOLERATED <= before or not self._outage.failed:
            return None
        # Another program may have spelt the URLs differently.
        locs = filter(None, map(urls.identity, sitemap_folder.published_locs()))
        lost = sum(self._outage.hides(loc_of(loc)) for loc in locs)
        if lost * _TOLERATED <= before:
            return None
        return f"failures on the site ({self._outage.describe()}) would shrink it from {before:,} URLs to {count:,}"

    def _mostly_gone(self, sitemap_folder: SitemapFolder, before: int) -> str | None:
        """A maintenance page, or `noindex` left on after a deployment, is no failure that a status shows."""
        if before < _SMALLEST_GUARDED:
            return None
        staying, results, yields = 0, self._source.results, Yields(self._source.database)
        for url in filter(None, map(urls.identity, sitemap_folder.published_locs())):
            staying += results.is_published(url) or results.is_published(url_of(url)) or yields.is_needless(url)
            if 2 * staying >= before:
                return None
        if not self._has_same_options(sitemap_folder):
            return None
        return f"{before - staying:,} of its {before:,} URLs would go"

    def _has_same_options(self, sitemap_folder: SitemapFolder) -> bool:
        """As the previous crawl. With none to ask, a sitemap of ours is taken to come from the same job."""
        try:
            previous = Database.open(self._source.folder / PREVIOUS_NAME)
        except CrawlkitError:
            return bool(sitemap_folder.ours)
        with previous:
            then, now = StoredCrawl(previous).options.stored(), self._source.options.stored()
        return all(then[name] == now[name] for name in _SELECTING_OPTIONS)

    @cached_property
    def _outage(self) -> "Outage":
        from crawlkit.exporters.sitemap.outage import Outage  # a first crawl never needs it

        return Outage(self._source)
