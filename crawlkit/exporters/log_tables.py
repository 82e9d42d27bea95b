"""What each of the eight logs holds. Rows come in the order of their URLs."""

from collections.abc import Callable, Iterable, Iterator
from heapq import merge
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import orjson

from crawlkit.exporters.source import StoredCrawl
from crawlkit.store.database import dumps
from crawlkit.store.topology import LinkTexts
from crawlkit.text import status_text
from crawlkit.text.masking import masked
from crawlkit.urls.outcomes import REDIRECT_STATUSES, Reason

Row = dict[str, str | int | float | None]

# Each hop of a loop answered well enough: only the finding knows that the chain failed.
_URLS = """
    WITH chain_error AS MATERIALIZED (
        SELECT url_id, message FROM finding JOIN url USING (url) JOIN answer ON url_id = url.id
        WHERE kind = 'broken' AND redirect_id NOTNULL)
    SELECT u.id, u.url, u.skipped, parent_id, p.url, written, times_linked, status,
           coalesce(error, message) AS failure, seconds,
           coalesce(tries, 0), coalesce(is_html, 0), charset, lane
    FROM url u CROSS JOIN reach r ON r.url_id = u.id
    LEFT JOIN answer a ON a.url_id = u.id LEFT JOIN chain_error c ON c.url_id = u.id
    LEFT JOIN url p ON p.id = parent_id LEFT JOIN link f ON f.id = link_id"""


class LoggedUrl(NamedTuple):
    """A row of `_URLS`."""

    id: int
    url: str
    skipped: str | None
    parent_id: int | None
    parent: str | None
    written: str | None
    times_linked: int
    status: int | None  # None: not requested
    error: str | None
    seconds: float | None
    tries: int
    is_html: int
    charset: str | None
    lane: int | None


class Log(NamedTuple):
    """One log: its name, its columns in a file and on the console, and where its rows come from."""

    name: str
    columns: tuple[str, ...]
    console_columns: tuple[str, ...]
    rows: Callable[[StoredCrawl], Iterator[Row]]  # each has the columns of both kinds


def _error_reply(source: StoredCrawl) -> Iterator[Row]:
    return _url_rows(source, "status = -1 OR status >= 400 OR failure NOTNULL")


def _redirect(source: StoredCrawl) -> Iterator[Row]:
    return _url_rows(source, "status IN (SELECT value FROM json_each(?))", dumps(sorted(REDIRECT_STATUSES)))


def _skipped_url(source: StoredCrawl) -> Iterator[Row]:
    return _url_rows(source, "u.skipped = ?", Reason.LISTED)


def _info(source: StoredCrawl) -> Iterator[Row]:
    return _url_rows(source, "TRUE")


def _bad_url(source: StoredCrawl) -> Iterator[Row]:
    return _link_rows(source, source.database.execute("SELECT id, written FROM link WHERE target_id = 0"))


def _ignored_url(source: StoredCrawl) -> Iterator[Row]:
    """List the links that the `filters` rules dropped, or a user's filter under its own name."""
    others = [reason for reason in Reason if reason != Reason.FILTER]
    query = """SELECT link.id, written FROM link CROSS JOIN url ON url.id = target_id
               WHERE skipped NOTNULL AND skipped NOT IN (SELECT value FROM json_each(?))"""
    return _link_rows(source, source.database.execute(query, (dumps(others),)))


def _bad_html(source: StoredCrawl) -> Iterator[Row]:
    rank = source.results.topology.rank
    query = """SELECT id, url, markup_errors FROM answer CROSS JOIN url ON id = url_id
               WHERE markup_errors NOTNULL ORDER BY url"""
    for url_id, url, errors in source.database.execute(query):
        for line, message in orjson.loads(errors):
            yield {"url": url, "id": rank[url_id], "msg": f"line {line}: {message}"}


def _other(source: StoredCrawl) -> Iterator[Row]:
    messages = {*source.options.notices, *source.database.notices(), *source.notices}
    errors = source.results.findings("sitemap_error", referrers=0)
    messages.update(f"sitemap {error.url}: {error.message}" for error in errors)
    return ({"msg": masked(message)} for message in sorted(messages))


def _url_rows(source: StoredCrawl, condition: str, *parameters: str) -> Iterator[Row]:
    rank = source.results.topology.rank
    rows = source.database.execute(f"{_URLS} WHERE {condition} ORDER BY u.url", parameters)
    for url in map(LoggedUrl._make, rows):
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
    """List these links as written, once for each page or sitemap that holds them. A sitemap has no id."""
    topology = source.results.topology
    written = LinkTexts(topology, links)
    if not written:
        return
    by_source = attrgetter("source", "source_id")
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
