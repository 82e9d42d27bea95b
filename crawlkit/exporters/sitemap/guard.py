"""Whether a crawl may replace a sitemap that is already published."""

from functools import cached_property
from typing import TYPE_CHECKING

from crawlkit.exporters.sitemap.folder import File, SitemapFolder
from crawlkit.exporters.sitemap.markup import loc_of
from crawlkit.exporters.source import StoredCrawl
from crawlkit.links import urls
from crawlkit.store.database import State

if TYPE_CHECKING:
    from crawlkit.exporters.sitemap.outage import Outage

_TOLERATED = 5  # a fifth


class Guard:
    def __init__(self, source: StoredCrawl) -> None:
        self._source = source

    def objection(self, sitemap_folder: SitemapFolder, files: list[File], count: int) -> str | None:
        """Why the folder must stay as it is, rather than take these files that list `count` URLs."""
        published = sitemap_folder.published(file.name for file in files)
        if not published or not (files or sitemap_folder.ours):
            return None
        kept = f"{published[0]} was kept as it is"
        if self._source.state != State.FINISHED:
            return f"{kept}: the crawl did not finish"
        if self._source.options.sitemap_force or not self._outage.failed:
            return None
        before = sitemap_folder.published_count()
        if (before - count) * _TOLERATED <= before:
            return None
        # Another program may have spelt the URLs differently.
        locs = filter(None, map(urls.identity, sitemap_folder.published_locs()))
        lost = sum(self._outage.hides(loc_of(loc)) for loc in locs)
        if lost * _TOLERATED <= before:
            return None
        return (
            f"{kept}: failures on the site ({self._outage.describe()}) would shrink it from {before:,} URLs "
            f"to {count:,}; sitemap_force replaces it anyway"
        )

    @cached_property
    def _outage(self) -> "Outage":
        from crawlkit.exporters.sitemap.outage import Outage  # a first crawl never needs it

        return Outage(self._source)
