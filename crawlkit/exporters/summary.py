"""summary.json. Its three large tables stream, since each can hold a row for every URL."""

from collections.abc import Callable, Iterator
from heapq import merge
from itertools import groupby
from operator import attrgetter
from typing import Any, BinaryIO

import orjson

from crawlkit.exporters.escaping import json_without_commands
from crawlkit.exporters.source import StoredCrawl
from crawlkit.exporters.unchecked import hosts_that_forbid, unchecked
from crawlkit.gate.external_links import ExternalLinks
from crawlkit.store.database import State
from crawlkit.store.link_texts import LinkTexts
from crawlkit.text import status_text
from crawlkit.text.masking import masked
from crawlkit.urls.accept import AcceptRules


def facts(source: StoredCrawl) -> dict[str, Any]:
    """The fields that are small whatever the site."""
    results, get = source.results, source.database.get
    by_depth = results.count_by_depth().items()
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
        "other_scheme_links": results.other_scheme_count(),
        "notices": sorted({*source.database.notices(), *map(masked, source.notices)}),
    }


def unique_urls(source: StoredCrawl) -> Iterator[tuple[str, int]]:
    return source.results.times_linked()


def error_urls(source: StoredCrawl) -> Iterator[tuple[str, str]]:
    accepted = AcceptRules(source.options.accept)
    errors = source.results.errors()
    return ((url, error or status_text(status)) for url, status, error in errors if not accepted.accepts(url, status))


def skipped_urls(source: StoredCrawl) -> Iterator[tuple[str, list[str]]]:
    # What an interrupted crawl left will be requested when it resumes. What `max_pages` left never will.
    topology, by_source = source.results.topology, attrgetter("source")
    unrequested = LinkTexts(topology, source.results.unrequested_links(with_pending=not _interrupted(source)))
    if not unrequested:
        return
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
    file.write(json_without_commands(dumps(facts(source), option=orjson.OPT_INDENT_2)).removesuffix(b"\n}"))
    for name, rows in TABLES.items():
        file.write(b',\n  "%s": {' % name.encode())
        separator = b""
        for key, value in rows(source):
            file.write(json_without_commands(b"%s\n    %s: %s" % (separator, dumps(key), dumps(value))))
            separator = b","
        file.write(b"\n  }" if separator else b"}")
    file.write(b"\n}\n")


def _interrupted(source: StoredCrawl) -> bool:
    return source.state in (State.RUNNING, State.INTERRUPTED)


def _external_robots_skipped(source: StoredCrawl) -> int:
    if not source.options.check_external:
        return 0
    scope = source.results.topology.scope(source.options)
    return sum(url not in scope for url in source.results.forbidden_by_robots())
