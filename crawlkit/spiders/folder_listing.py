"""With `folder`, what no link has led to: the other pages, and the targets of `_redirects`."""

from collections import Counter

from scrapy.crawler import Crawler

from crawlkit import urls
from crawlkit.core.notices import Notices
from crawlkit.core.record import Record
from crawlkit.downloadhandlers.fetcher import fetcher_of
from crawlkit.engine.registry import shared
from crawlkit.frontier.frontier import Frontier
from crawlkit.inputs.host import Host
from crawlkit.items import LinkBatch
from crawlkit.store.queued_url import FOLDER_LISTING, Role
from crawlkit.store.reader import CrawlReader
from crawlkit.urls.link import Link


def unlinked_pages(crawler: Crawler) -> LinkBatch | None:
    """The next list that has not been handed out yet."""
    record, files = shared(crawler, Record), shared(crawler, Frontier).side_files
    folder = fetcher_of(crawler).folder if record.plan.options.folder and record.plan.options.follow else None
    if folder is None or not record.commit():
        return None
    lists = folder.host.rule_links()
    if FOLDER_LISTING not in files:
        reader = CrawlReader(record.writer.database)
        about_canonicals = [] if record.plan.options.files else _foreign_canonicals(folder.host, reader)
        for notice in folder.host.notices + about_canonicals:
            shared(crawler, Notices).add(notice)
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
