"""What each log holds."""

from collections.abc import Callable, Iterable, Iterator
from heapq import merge
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from crawlkit.exporters.logs.queries import LoggedUrl, LogRows
from crawlkit.exporters.source import StoredCrawl
from crawlkit.store.link_texts import LinkTexts
from crawlkit.text import status_text
from crawlkit.text.masking import masked

Row = dict[str, str | int | float | None]


class Log(NamedTuple):
    name: str
    columns: tuple[str, ...]
    console_columns: tuple[str, ...]
    rows: Callable[[StoredCrawl], Iterator[Row]]  # each has the columns of both kinds


def _error_reply(source: StoredCrawl) -> Iterator[Row]:
    return _url_rows(source, LogRows(source.database).failed())


def _redirect(source: StoredCrawl) -> Iterator[Row]:
    return _url_rows(source, LogRows(source.database).redirected())


def _skipped_url(source: StoredCrawl) -> Iterator[Row]:
    return _url_rows(source, LogRows(source.database).listed_only())


def _info(source: StoredCrawl) -> Iterator[Row]:
    return _url_rows(source, LogRows(source.database).every_url())


def _bad_url(source: StoredCrawl) -> Iterator[Row]:
    return _link_rows(source, LogRows(source.database).malformed_links())


def _ignored_url(source: StoredCrawl) -> Iterator[Row]:
    return _link_rows(source, LogRows(source.database).filtered_links())


def _bad_html(source: StoredCrawl) -> Iterator[Row]:
    rank = source.results.topology.rank
    for url_id, url, line, message in LogRows(source.database).markup_errors():
        yield {"url": url, "id": rank[url_id], "msg": f"line {line}: {message}"}


def _other(source: StoredCrawl) -> Iterator[Row]:
    messages = {*source.options.notices, *source.database.notices(), *source.notices}
    errors = source.results.findings("sitemap_error", referrers=0)
    messages.update(f"sitemap {error.url}: {error.message}" for error in errors)
    return ({"msg": masked(message)} for message in sorted(messages))


def _url_rows(source: StoredCrawl, urls: Iterable[LoggedUrl]) -> Iterator[Row]:
    rank = source.results.topology.rank
    for url in urls:
        yield {
            "id": rank[url.id],
            "url": url.url,
            "id_parent": url.parent_id and rank[url.parent_id],
            "parent": url.parent,
            "found": url.written,
            "time": url.seconds and round(url.seconds, 4),
            "try_cnt": url.tries,
            "cnt": url.times_linked,
            "is_html": url.is_html,
            "charset": url.charset,
            "lane": url.lane,
            "msg": _message(url),
        }


def _message(url: LoggedUrl) -> str | None:
    if url.status is None:
        return f"not requested: {url.skipped or 'pending'}"
    return url.error or (status_text(url.status) if url.status >= 300 else None)


def _link_rows(source: StoredCrawl, links: Iterable[tuple[int, str]]) -> Iterator[Row]:
    """These links as written, once for each page or sitemap that holds them. A sitemap has no id."""
    topology, by_source = source.results.topology, attrgetter("source", "source_id")
    if not (written := LinkTexts(topology, links)):
        return
    link_lists = merge(topology.pages(), topology.sitemaps(), key=by_source)
    for (parent, parent_id), parts in groupby(link_lists, by_source):
        rank = topology.rank[parent_id] if parent_id > 0 else None
        for found in written.on(parts):
            yield {"found": found, "id_parent": rank, "parent": parent}


LOGS = (
    Log("error_reply", ("msg", "url", "id_parent"), ("msg", "url", "parent"), _error_reply),
    Log("redirect", ("url", "id_parent"), ("url", "parent"), _redirect),
    Log("bad_html", ("url", "id", "msg"), ("url", "msg"), _bad_html),
    Log("bad_url", ("found", "id_parent"), ("found", "parent"), _bad_url),
    Log("ignored_url", ("found", "id_parent"), ("found", "parent"), _ignored_url),
    Log("skipped_url", ("url", "id_parent"), ("url", "parent"), _skipped_url),
    Log(
        "info",
        ("id", "parent", "time", "try_cnt", "cnt", "is_html", "found", "url", "charset", "msg"),
        ("lane", "time", "url", "parent"),
        _info,
    ),
    Log("other", ("msg",), ("msg",), _other),
)
