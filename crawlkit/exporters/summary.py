"""summary.json. Its three large tables stream, since each can hold a row for every URL."""

from collections.abc import Callable, Iterator
from heapq import merge
from itertools import groupby
from operator import attrgetter
from typing import Any, BinaryIO

import orjson

from crawlkit.exporters.escaping import json_without_commands
from crawlkit.exporters.source import StoredCrawl
from crawlkit.exporters.unchecked import forbidden_by_robots, hosts_that_forbid, unchecked
from crawlkit.gate.external_links import ExternalLinks
from crawlkit.store.database import Database, State
from crawlkit.store.topology import LinkTexts
from crawlkit.text import status_text
from crawlkit.text.masking import masked
from crawlkit.urls.rules import AcceptRules


def facts(source: StoredCrawl) -> dict[str, Any]:
    """Return the fields that are small whatever the site."""
    results = source.results
    get = source.database.get
    by_depth = count_by_depth(source.database).items()
    return {
        "base_url": source.base_url,
        "domain_regex": source.options.domain_regex,
        "max_depth": source.options.max_depth,
        "interrupted": _interrupted(source),
        "finish_reason": get("finish_reason", "killed"),
        "failure": get("failure"),
        "pending": results.pending_count(),
        "exit_code": get("exit_code"),
        "finding_counts": results.count_by_kind(),
        "ignored_counts": get("ignored_counts", {}),
        "started_at": get("started_at"),
        "finished_at": get("finished_at"),
        "urls_per_depth": {"unlinked" if depth is None else str(depth): count for depth, count in by_depth},
        "skipped_counts": results.count_by_reason(),
        "unchecked_counts": {group.reason: group.urls for group in unchecked(source)},
        "external_cached": ExternalLinks(source.database).cached_count(),
        "external_robots_skipped": _external_robots_skipped(source),
        "robots_hosts": hosts_that_forbid(source),
        "other_scheme_links": int(source.database.value("SELECT total(other_schemes) FROM answer")),
        "notices": sorted({*source.database.notices(), *map(masked, source.notices)}),
    }


def tasks(source: StoredCrawl) -> list[dict[str, Any]]:
    """Return the tasks, in their order."""
    return [
        {
            "title": task.title,
            "advice": task.advice,
            "severity": task.check.severity,
            "kinds": list(task.kinds),
            "findings": task.count,
            "pages": task.pages,
        }
        for task in source.tasks
    ]


def count_by_depth(database: Database) -> dict[int | None, int]:
    """Count the requested URLs at each depth. Those that no link leads to come last, under None."""
    query = "SELECT depth, count(*) FROM answer JOIN reach USING (url_id) GROUP BY 1 ORDER BY depth ISNULL, 1"
    return dict(database.execute(query))


def unique_urls(source: StoredCrawl) -> Iterator[tuple[str, int]]:
    """Yield each requested URL, and the number of links to it, plus one if it is a start URL."""
    return source.database.execute(
        """SELECT url, times_linked + (id IN (SELECT url_id FROM start))
           FROM url CROSS JOIN answer a ON a.url_id = id CROSS JOIN reach r ON r.url_id = id ORDER BY url"""
    )


def error_urls(source: StoredCrawl) -> Iterator[tuple[str, str]]:
    """Yield each URL that failed, and how, unless an `accept` rule covers it."""
    accepted = AcceptRules(source.options.accept)
    query = """SELECT url, status, error FROM answer CROSS JOIN url ON id = url_id
               WHERE status = -1 OR status >= 400 ORDER BY url"""
    for url, status, error in source.database.execute(query):
        if not accepted.accepts(url, status):
            yield url, error or status_text(status)


def skipped_urls(source: StoredCrawl) -> Iterator[tuple[str, list[str]]]:
    """Yield each page and sitemap that has links which were not requested, and those links."""
    topology = source.results.topology
    unrequested = LinkTexts(topology, _unrequested_links(source))
    if not unrequested:
        return
    by_source = attrgetter("source")
    for url, parts in groupby(merge(topology.pages(), topology.sitemaps(), key=by_source), by_source):
        if links := unrequested.on(parts):
            yield url, links


TABLES: dict[str, Callable[[StoredCrawl], Iterator[tuple[str, Any]]]] = {
    "error_urls": error_urls,
    "unique_urls": unique_urls,
    "skipped_urls": skipped_urls,
}


def write(source: StoredCrawl, file: BinaryIO) -> None:
    dumps = orjson.dumps
    small = facts(source) | {"tasks": tasks(source)}
    file.write(json_without_commands(dumps(small, option=orjson.OPT_INDENT_2)).removesuffix(b"\n}"))
    for name, rows in TABLES.items():
        file.write(b',\n  "%s": {' % name.encode())
        separator = b""
        for key, value in rows(source):
            file.write(json_without_commands(b"%s\n    %s: %s" % (separator, dumps(key), dumps(value))))
            separator = b","
        file.write(b"\n  }" if separator else b"}")
    file.write(b"\n}\n")


def _unrequested_links(source: StoredCrawl) -> Iterator[tuple[int, str]]:
    """Yield the id of each link that is not requested, and its URL or, if it is malformed, its text as written."""
    database = source.database
    if not source.results.pending_count() and not database.value("SELECT 1 FROM url WHERE skipped NOTNULL"):
        return database.execute("SELECT id, written FROM link WHERE target_id = 0")  # which is much quicker
    # What an interrupted crawl left will be requested when it resumes. What `max_pages` left never will.
    with_pending = not _interrupted(source)
    query = """SELECT link.id, coalesce(url, written) FROM link LEFT JOIN url ON url.id = target_id
               WHERE target_id NOT IN (SELECT url_id FROM answer) AND (target_id = 0 OR skipped NOTNULL OR ?)"""
    return database.execute(query, (with_pending,))


def _interrupted(source: StoredCrawl) -> bool:
    return source.state in (State.RUNNING, State.INTERRUPTED)


def _external_robots_skipped(source: StoredCrawl) -> int:
    if not source.options.check_external:
        return 0
    scope = source.results.topology.scope(source.options)
    return sum(url not in scope for url in forbidden_by_robots(source))
