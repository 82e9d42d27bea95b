"""Reading back the sitemaps that are published, whichever program wrote them."""

from collections.abc import Iterator

from crawlkit import urls
from crawlkit.sitemap import markup
from crawlkit.sitemap.folder import OTHER_HOSTS, SitemapFolder
from crawlkit.sitemap.layout import Layout
from crawlkit.store.database import Database


def published_entries(layout: Layout, database: Database) -> Iterator[tuple[str, str | None]]:
    """The URL and `lastmod` of each entry, on every host. The URL is the one that this crawl knows it by."""
    home = SitemapFolder(layout.folder, layout)
    for folder in (home.folder, *sorted(home.folder.glob(f"{OTHER_HOSTS}/*"))):
        for entry in SitemapFolder(folder, layout).published_entries():
            url = urls.identity(entry.loc)
            if url and (folder == home.folder or folder == home.beside(urls.site(url)).folder):
                yield _as_crawled(url, database), markup.checked_lastmod(entry.lastmod)


def _as_crawled(url: str, database: Database) -> str:
    """A sitemap has to escape characters that a link need not, such as `|`."""
    unescaped = markup.url_of(url) if "%" in url else url
    query = "SELECT 1 FROM url WHERE url = ?"
    if unescaped != url and not database.value(query, url) and database.value(query, unescaped):
        return unescaped
    return url
