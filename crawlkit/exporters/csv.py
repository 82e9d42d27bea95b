"""findings.csv and urls.csv, for a spreadsheet. They leave nothing out."""

from dataclasses import astuple
from typing import BinaryIO

from crawlkit.exporters.escaping import csv_writer
from crawlkit.exporters.source import StoredCrawl
from crawlkit.store.listings import URL_COLUMNS, Listings

FINDING_COLUMNS = (
    *("kind", "url", "message", "found_on", "text", "tag", "line", "suggestion", "internal", "is_new"),
    *("written", "source_file", "source_line", "source_column"),
)
_BOOLEANS = [URL_COLUMNS.index(name) for name in ("internal", "indexable", "in_sitemap")]


def write_findings(source: StoredCrawl, file: BinaryIO) -> None:
    """One row a referrer, or one for a finding that has none."""
    listings, writer = Listings(source.database), csv_writer(file)
    writer.writerow(FINDING_COLUMNS)
    for finding_id, finding in listings.findings():
        before = (finding.kind, finding.url, finding.message)
        after = (finding.suggestion, finding.internal)
        if not finding.found_on_count:
            writer.writerow((*before, None, None, None, None, *after, finding.is_new, None, None, None, None))
        for is_new in (True, False):
            for link in listings.referrers(finding_id, is_new):
                place = (link.url, link.text, link.tag, link.line)
                origin = astuple(link.source) if link.source else (None, None, None)
                writer.writerow((*before, *place, *after, is_new, link.written, *origin))


def write_urls(source: StoredCrawl, file: BinaryIO) -> None:
    writer = csv_writer(file)
    writer.writerow(URL_COLUMNS)
    for row in map(list, Listings(source.database).urls()):
        for column in _BOOLEANS:
            row[column] = None if row[column] is None else bool(row[column])
        writer.writerow(row)
