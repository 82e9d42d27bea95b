"""Writing sitemap.xml, split to the protocol's limits, with one set of files for each host.

1. pages.py has chosen the pages that belong, when the crawl was analysed.
2. kept.py adds the published entries that should stay, by what evidence.py reads from the crawl.
3. listing.py divides the entries into files, in the words of markup.py and tags.py.
4. folder.py replaces the published files, unless the guard in kept.py objects.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from crawlkit import urls
from crawlkit.exporters.source import StoredCrawl
from crawlkit.options import Options
from crawlkit.sitemap.evidence import EntryEvidence, Standing, first_hole
from crawlkit.sitemap.folder import OTHER_HOSTS, Layout, SitemapFile, SitemapFolder, published_entries
from crawlkit.sitemap.kept import KeptEntries, SitemapGuard
from crawlkit.sitemap.listing import SitemapListing
from crawlkit.store.database import Database, State, as_storage_error
from crawlkit.store.topology import Topology

_MOST_PARTS = 50_000  # that one index may list


def publish(source: StoredCrawl) -> list[Path]:
    """Write the sitemaps that the options ask for, unless those already there are the better ones."""
    layout = Layout.chosen(source.options, source.folder)
    if layout is None:
        return []
    kept = KeptEntries(source, layout)
    guard = SitemapGuard(source, kept)
    if source.state == State.FAILED:
        if objection := guard.objection(SitemapFolder(layout.folder, layout), []):
            source.warn(objection)
        return []
    kept.save()
    return _write(source, layout, kept, guard)


def write_to(source: StoredCrawl, path: Path) -> list[Path]:
    """Write the sitemap, or its index, at exactly `path`, however the crawl ended."""
    if os.path.isdir(path):  # noqa: PTH112
        path /= "sitemap.xml"
    layout = Layout.exactly(path, source.options)
    return _write(source, layout, KeptEntries(source, layout), None)


def unreached_entries(database: Database, options: Options) -> Iterator[str]:
    """Yield the published URLs that only a request can tell about: none, unless the crawl has a hole."""
    layout = Layout.chosen(options, database.path.parent)
    if layout is None or options.sitemap_force:
        return
    if not any(published_entries(layout, database)):
        return
    topology = Topology(database)
    if first_hole(topology, options, (url for url, _ in published_entries(layout, database))):
        evidence = EntryEvidence(topology, options)
        yield from (
            url for url, _ in published_entries(layout, database) if evidence.standing(url) == Standing.UNREACHED
        )


def _write(source: StoredCrawl, layout: Layout, kept: KeptEntries, guard: SitemapGuard | None) -> list[Path]:
    written: list[Path] = []
    home = SitemapFolder(layout.folder, layout)
    with SitemapListing(source, kept) as listing, as_storage_error(layout.folder):
        home_site = _home_site(source, home)
        sites = {home.folder if site == home_site else home.beside(site).folder: site for site in listing.hosts}
        # A host that has nothing to list now may have had a sitemap before.
        for folder in sorted({home.folder, *sites, *home.other_folders()}):
            sitemap_folder = SitemapFolder(folder, layout)
            files = _files(source, listing, sitemap_folder, sites[folder]) if folder in sites else []
            objection = _too_many(files) or (guard and guard.objection(sitemap_folder, files))
            if objection:
                source.warn(objection)
                continue
            removed = sitemap_folder.replace(files)
            written += [folder / file.name for file in files]
            if removed and not files:
                source.notices.append(f"the sitemap in {folder} was removed: none of its URLs is left to list")
        source.notices += listing.notices()
        if written:
            source.notices += kept.notices()
        if sites and home.folder not in sites:
            source.notices.append(
                f"no sitemap was written for {home_site}, as only other hosts have "
                f"something to list: see {home.folder / OTHER_HOSTS}"
            )
    return written


def _home_site(source: StoredCrawl, home: SitemapFolder) -> str:
    """Name the host whose sitemap is not in a subfolder."""
    if source.database.get("from_jobdir"):  # such a run may never request its job's start URL
        for entry in home.published_entries():
            if url := urls.identity(entry.loc):
                return urls.site(url)
    return urls.site(source.home_url) if source.home_url else ""


def _files(source: StoredCrawl, listing: SitemapListing, sitemap_folder: SitemapFolder, site: str) -> list[SitemapFile]:
    """List a host's files, the index last."""
    host = listing.hosts[site]
    names, index = sitemap_folder.layout.names(len(host.parts))
    files = [SitemapFile(name, "urlset", listing.read(part)) for name, part in zip(names, host.parts, strict=True)]
    if index:
        files.append(SitemapFile.index_of(index, _public_folder(source, sitemap_folder, host.origin), names))
    return files


def _public_folder(source: StoredCrawl, sitemap_folder: SitemapFolder, origin: str) -> str:
    """Return the URL under which a folder's files are expected to be served."""
    within = sitemap_folder.folder.relative_to(sitemap_folder.layout.folder).parts
    if source.options.sitemap_url:
        return source.options.sitemap_url + "".join(f"{name}/" for name in within)
    if not source.input.is_live and not within:  # a built site's root is where it is mounted
        mount = source.base_url.partition("?")[0]
        return urls.folder(mount if mount.endswith(("/", ".html", ".htm")) else f"{mount}/")
    return f"{origin}/"


def _too_many(files: list[SitemapFile]) -> str | None:
    if len(files) - 1 <= _MOST_PARTS:
        return None
    return (
        f"no sitemap was written: it would take {len(files) - 1:,} files, and an index can list "
        f"{_MOST_PARTS:,}; raise sitemap_max_urls or sitemap_max_mb"
    )
