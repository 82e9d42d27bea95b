"""With `folder`, what no link has led to: the other pages, and the targets of the host's rules."""

from collections import Counter

from crawlkit import urls
from crawlkit.core.crawl import Crawl
from crawlkit.inputs.host import FileHost
from crawlkit.items import LinkBatch
from crawlkit.store.queued_url import FOLDER_LISTING, Role
from crawlkit.store.reader import CrawlReader
from crawlkit.store.writer import SideFileWriter
from crawlkit.urls.link import Link


def unlinked_pages(crawl: Crawl, host: FileHost, files: SideFileWriter) -> LinkBatch | None:
    """Return the next list that has not been handed out yet: that of the pages, and then those of the host's rules."""
    if not crawl.options.follow:
        for notice in host.notices:
            crawl.notices.add(notice)
        return None
    if not crawl.commit():
        return None
    lists = host.rule_links()
    if FOLDER_LISTING not in files:
        reader = CrawlReader(crawl.database)
        about_canonicals = _foreign_canonicals(host, reader) if crawl.input.is_built else []
        for notice in host.notices + about_canonicals:
            crawl.notices.add(notice)
        lists = {FOLDER_LISTING: _unlinked(host, reader)} | lists
    for url, links in lists.items():
        if files.add(url, Role.FOLDER) and links:
            batch = LinkBatch(crawl.plan.first_start or "", links)
            batch.sitemap_id = files.id_of(url)
            return batch
    return None


def _unlinked(host: FileHost, reader: CrawlReader) -> list[Link]:
    """Return a link to each page that is not linked under any of the URLs that it answers to."""
    known = {response.url for response in reader.responses() if host.serves(response.url)}
    others = list(host.html_pages(but=known))
    known_files = set(map(host.file_for, known)) if others else set()
    return [Link(url, tag="folder", written=url) for file, url in others if file not in known_files]


def _foreign_canonicals(host: FileHost, reader: CrawlReader) -> list[str]:
    sites = Counter(urls.site(a.canonical) for a in reader.responses() if a.canonical and not host.serves(a.canonical))
    return [
        f"canonical links name {site}, so their pages stay out of the sitemap; "
        f"if the folder is published there, give url=https://{site}/"
        for site, _ in sites.most_common(1)
    ]
