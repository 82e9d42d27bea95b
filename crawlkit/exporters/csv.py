"""findings.csv and urls.csv, for a spreadsheet. They leave nothing out."""

from dataclasses import astuple
from typing import BinaryIO

from crawlkit.exporters.escaping import CsvWriter
from crawlkit.exporters.source import StoredCrawl
from crawlkit.store.results import PAGE_FACTS

FINDING_COLUMNS = (
    *("kind", "url", "message", "found_on", "text", "tag", "line", "suggestion", "internal", "is_new"),
    *("written", "source_file", "source_line", "source_column"),
)
URL_COLUMNS = (
    *("url", "fate", "reason", "status_code", "error", "depth", "content_type", "redirects_to", "internal"),
    *("times_linked", "parent", "seconds", "size", "title", "description", "h1", "canonical", "indexable"),
    *("in_sitemap", *PAGE_FACTS),
)
_URL_ROWS = f"""
    SELECT u.url,
           CASE WHEN status = -1 OR status >= 400 THEN 'failed' WHEN status NOTNULL THEN 'fetched'
                WHEN u.skipped NOTNULL THEN 'skipped' ELSE 'pending' END,
           u.skipped, status, error, depth, content_type, t.url, internal, times_linked, p.url,
           round(seconds, 4), size, title, description, h1, canonical,
           CASE WHEN status NOTNULL THEN indexable END, publish, {", ".join(PAGE_FACTS)}
    FROM url u LEFT JOIN answer a ON a.url_id = u.id LEFT JOIN reach r ON r.url_id = u.id
    LEFT JOIN page_fact f ON f.url_id = u.id
    LEFT JOIN url t ON t.id = redirect_id LEFT JOIN url p ON p.id = parent_id ORDER BY u.url"""
_BOOLEANS = [URL_COLUMNS.index(name) for name in ("internal", "indexable", "in_sitemap")]


def write_findings(source: StoredCrawl, file: BinaryIO) -> None:
    """Write one row for each referrer, or one for a finding that has none."""
    writer = CsvWriter(file)
    writer.writerow(FINDING_COLUMNS)
    for finding_id, finding in source.results.numbered_findings():
        before = (finding.kind, finding.url, finding.message)
        after = (finding.suggestion, finding.internal)
        if not finding.found_on_count:
            writer.writerow((*before, None, None, None, None, *after, finding.is_new, None, None, None, None))
        for is_new in (True, False):
            for link in source.results.referrers(finding_id, is_new):
                place = (link.url, link.text, link.tag, link.line)
                origin = astuple(link.source) if link.source else (None, None, None)
                writer.writerow((*before, *place, *after, is_new, link.written, *origin))


def write_urls(source: StoredCrawl, file: BinaryIO) -> None:
    """Write one row for each URL that was met, requested or not."""
    writer = CsvWriter(file)
    writer.writerow(URL_COLUMNS)
    for row in map(list, source.database.execute(_URL_ROWS)):
        for column in _BOOLEANS:
            if row[column] is not None:
                row[column] = bool(row[column])
        writer.writerow(row)
