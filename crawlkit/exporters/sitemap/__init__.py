"""sitemap.xml: what belongs in it, split to the protocol's limits, one set of files a host."""

import os
from pathlib import Path

from crawlkit.exporters.sitemap.folder import OTHER_HOSTS, File, SitemapFolder
from crawlkit.exporters.sitemap.guard import Guard
from crawlkit.exporters.sitemap.layout import Layout
from crawlkit.exporters.sitemap.listing import Listing
from crawlkit.exporters.source import StoredCrawl
from crawlkit.links import urls
from crawlkit.store.database import State, as_storage_error

__all__ = ["publish", "write_to"]

_MOST_PARTS = 50_000  # that one index may list


def publish(source: StoredCrawl) -> list[Path]:
    """Write the sitemaps that the options ask for, unless those already there are the better ones."""
    place = source.options.sitemap
    if not place:
        return []
    if place is True:
        layout = Layout.in_folder(source.folder, source.options)
    elif place.endswith(("/", os.sep)) or os.path.isdir(place):  # noqa: PTH112 (Path.is_dir can raise)
        layout = Layout.in_shared_folder(Path(place), source.options)
    else:
        layout = Layout.at(Path(place), source.options)
    if source.state == State.FAILED:
        source.notices += filter(None, [Guard(source).objection(SitemapFolder(layout.folder, layout), [], 0)])
        return []
    return _write(source, layout, Guard(source))


def write_to(source: StoredCrawl, path: Path) -> list[Path]:
    """Write the sitemap, or its index, at exactly `path`, however the crawl ended."""
    if os.path.isdir(path):  # noqa: PTH112
        path /= "sitemap.xml"
    return _write(source, Layout.exactly(path, source.options), None)


def _write(source: StoredCrawl, layout: Layout, guard: Guard | None) -> list[Path]:
    written: list[Path] = []
    home = SitemapFolder(layout.folder, layout)
    with Listing(source) as listing, as_storage_error(layout.folder):
        sites = {
            (home if site == urls.site(source.home_url) else home.beside(site)).folder: site for site in listing.hosts
        }
        # A host that has nothing to list now may have had a sitemap before.
        for folder in sorted({home.folder, *sites, *home.other_folders()}):
            sitemap_folder, site = SitemapFolder(folder, layout), sites.get(folder)
            count = listing.hosts[site].count if site else 0
            files = _files(source, listing, sitemap_folder, site) if site else []
            objection = _too_many(files) or (guard and guard.objection(sitemap_folder, files, count))
            if objection:
                source.notices.append(objection)
                continue
            removed = sitemap_folder.replace(files)
            written += [folder / file.name for file in files]
            if removed and not files:
                source.notices.append(f"the sitemap in {folder} was removed: none of its URLs is left to list")
        source.notices += listing.notices()
        if sites and home.folder not in sites:
            source.notices.append(
                f"no sitemap was written for {urls.site(source.home_url)}, as only other hosts have "
                f"something to list: see {home.folder / OTHER_HOSTS}"
            )
    return written


def _files(source: StoredCrawl, listing: Listing, sitemap_folder: SitemapFolder, site: str) -> list[File]:
    """A host's files, the index last."""
    host = listing.hosts[site]
    names, index = sitemap_folder.layout.names(len(host.parts))
    files = [File(name, "urlset", listing.read(part)) for name, part in zip(names, host.parts, strict=True)]
    if index:
        files.append(File.index_of(index, _public_folder(source, sitemap_folder, host.origin), names))
    return files


def _public_folder(source: StoredCrawl, sitemap_folder: SitemapFolder, origin: str) -> str:
    """The URL under which a folder's files are expected to be served."""
    within = sitemap_folder.folder.relative_to(sitemap_folder.layout.folder).parts
    if source.options.sitemap_url:
        return source.options.sitemap_url + "".join(f"{name}/" for name in within)
    if source.options.folder and not within:  # a built site's root is where it is mounted
        mount = source.base_url.partition("?")[0]
        return urls.folder(mount if mount.endswith(("/", ".html", ".htm")) else f"{mount}/")
    return f"{origin}/"


def _too_many(files: list[File]) -> str | None:
    if len(files) - 1 <= _MOST_PARTS:
        return None
    return (
        f"no sitemap was written: it would take {len(files) - 1:,} files, and an index can list "
        f"{_MOST_PARTS:,}; raise sitemap_max_urls or sitemap_max_mb"
    )
