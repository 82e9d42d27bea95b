"""With `folder`, the pages that no link has led to."""

from collections import Counter

from scrapy.crawler import Crawler

from crawlkit.downloadhandlers.fetcher import fetcher_of
from crawlkit.frontier.frontier import Frontier
from crawlkit.items import LinkBatch
from crawlkit.links import urls
from crawlkit.links.link import Link
from crawlkit.services.notices import Notices
from crawlkit.services.record import Record
from crawlkit.services.registry import shared
from crawlkit.store.queued_url import Role
from crawlkit.store.reader import CrawlReader

_LISTING = "folder:"


def unlinked_pages(crawler: Crawler) -> LinkBatch | None:
    """A file counts as linked under any of the URLs that it answers to."""
    record, files = shared(crawler, Record), shared(crawler, Frontier).side_files
    folder = fetcher_of(crawler).folder if record.plan.options.folder and record.plan.options.follow else None
    if folder is None or _LISTING in files or not record.commit():
        return None
    reader = CrawlReader(record.writer.database)
    hosts = Counter(urls.site(a.canonical) for a in reader.answers() if a.canonical and not folder.serves(a.canonical))
    for host, _ in hosts.most_common(1):
        shared(crawler, Notices).add(
            f"canonical links name {host}, so their pages stay out of the sitemap; "
            f"if the folder is published there, give url=https://{host}/"
        )
    known = {folder.file_for(answer.url) for answer in reader.answers() if folder.serves(answer.url)}
    links = [Link(url, tag="folder", written=url) for file, url in folder.html_pages() if file not in known]
    files.add(_LISTING, Role.FOLDER)
    batch = LinkBatch(next(iter(record.plan.starts)), links)
    batch.sitemap_id = files.id_of(_LISTING)
    return batch if links else None
