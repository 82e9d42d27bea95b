"""With `folder`, what no link has led to: the other pages, and the targets of `_redirects`."""

from collections import Counter
from typing import TYPE_CHECKING

from crawlkit import urls
from crawlkit.inputs.host import Host
from crawlkit.items import LinkBatch
from crawlkit.store.queued_url import FOLDER_LISTING, Role
from crawlkit.store.reader import CrawlReader
from crawlkit.urls.link import Link

if TYPE_CHECKING:
    from crawlkit.engine.site_crawl import SiteCrawl


def unlinked_pages(crawl: "SiteCrawl") -> LinkBatch | None:
    """The next list that has not been handed out yet."""
    record, files = crawl, crawl.frontier.side_files
    folder = crawl.fetcher.folder if not crawl.input.is_live and crawl.options.follow else None
    if folder is None or not record.commit():
        return None
    lists = folder.host.rule_links()
    if FOLDER_LISTING not in files:
        reader = CrawlReader(record.writer.database)
        about_canonicals = _foreign_canonicals(folder.host, reader) if crawl.input.is_built else []
        for notice in folder.host.notices + about_canonicals:
            crawl.notices.add(notice)
        lists = {FOLDER_LISTING: _unlinked(folder.host, reader)} | lists
    for url, links in lists.items():
        if files.add(url, Role.FOLDER) and links:
            batch = LinkBatch(next(iter(record.plan.starts)), links)
            batch.sitemap_id = files.id_of(url)
            return batch
    return None


def _unlinked(host: Host, reader: CrawlReader) -> list[Link]:
    """A file counts as linked under any of the URLs that it answers to."""
    known = {host.file_for(answer.url) for answer in reader.answers() if host.serves(answer.url)}
    return [Link(url, tag="folder", written=url) for file, url in host.html_pages() if file not in known]


def _foreign_canonicals(host: Host, reader: CrawlReader) -> list[str]:
    sites = Counter(urls.site(a.canonical) for a in reader.answers() if a.canonical and not host.serves(a.canonical))
    return [
        f"canonical links name {site}, so their pages stay out of the sitemap; "
        f"if the folder is published there, give url=https://{site}/"
        for site, _ in sites.most_common(1)
    ]
