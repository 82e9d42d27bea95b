"""What a crawl has requested from other sites, and what it takes from `external_cache` and adds to it."""

import time
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from crawlkit.gate.external_cache import ExternalCache, GoodAnswer
from crawlkit.options import Options
from crawlkit.store.database import Database
from crawlkit.store.reader import CrawlReader
from crawlkit.urls.anchors import is_missing_elsewhere
from crawlkit.urls.link import CLICKABLE, REDIRECT
from crawlkit.urls.rules import AcceptRules


class ExternalAnswer(NamedTuple):
    """How a URL out of scope answered."""

    id: int
    url: str
    status: int
    content_type: str | None
    location: str | None
    is_cached: bool


class ExternalLinks:
    """The queries about a crawl's URLs out of scope."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._reader = CrawlReader(database)

    def answers(self) -> Iterator[ExternalAnswer]:
        """Yield each one that was requested, or taken from the cache."""
        query = """SELECT u.id, u.url, status, content_type,
                          t.url || coalesce('#' || nullif(fragment, ''), ''), tries = 0
                   FROM answer a JOIN url u ON u.id = a.url_id LEFT JOIN url t ON t.id = redirect_id
                   LEFT JOIN link_list l ON l.url_id = u.id LEFT JOIN link ON link.id = json_extract(link_ids, '$[0]')
                   WHERE NOT internal"""
        return map(ExternalAnswer._make, self._database.execute(query))

    def cached_count(self) -> int:
        """Count those that were taken from the cache."""
        return int(self._database.value("SELECT count(*) FROM answer WHERE tries = 0 AND NOT internal"))

    def linked_fragments(self) -> dict[int, set[str]]:
        """Return the fragments of the links that end at each page, by the page's id."""
        external = {url_id for url_id, _ in self._reader.external()}
        fragments: dict[int, set[str]] = {}
        query = "SELECT target_id, fragment FROM link WHERE fragment != '' AND flags & ? ORDER BY target_id"
        for target_id, links in groupby(self._database.execute(query, (CLICKABLE | REDIRECT,)), itemgetter(0)):
            page_id = self._chain(target_id)[-1]
            if page_id in external:
                fragments.setdefault(page_id, set()).update(fragment for _, fragment in links)
        return fragments

    def works(self, url_id: int, accepted: AcceptRules) -> bool:
        """Tell whether a URL is good. A redirect is as good as the response at the end of its chain."""
        chain = [self._reader.response(hop) for hop in self._chain(url_id)]
        end = chain[-1]
        if end.status and 200 <= end.status < 300 and not (end.fault or end.error):
            return True
        return any(accepted.accepts(hop.url, end.status) for hop in chain)

    def _chain(self, url_id: int) -> list[int]:
        return [url_id, *self._reader.reached_by_redirects(url_id)]


def cached_answers(options: Options) -> dict[str, GoodAnswer]:
    """Return the entries of `external_cache` that a crawl may use, by URL.

    An earlier crawl may have had other options, and what was good enough for it need not be for this one.
    """
    if not options.external_cache:
        return {}
    accepted = AcceptRules(options.accept)
    now = time.time()
    return {
        url: response
        for url, response in ExternalCache.read(Path(options.external_cache)).good.items()
        if response.is_fresh(now, options.external_cache_age)
        and (response.status < 400 or accepted.accepts(url, response.status))
        and (response.tls_verified or not options.verify_tls)
    }


def remember_good_answers(cache: ExternalCache, database: Database, options: Options) -> None:
    """Add the links that worked to the cache, and take out those that failed or are too old."""
    now = start_time(database)
    links = ExternalLinks(database)
    reader = CrawlReader(database)
    accepted = AcceptRules(options.accept)
    fragments = links.linked_fragments() if options.check_external_anchors else {}
    cache.good = {url: kept for url, kept in cache.good.items() if kept.is_fresh(now, options.external_cache_age)}
    for response in links.answers():
        if not links.works(response.id, accepted):
            cache.good.pop(response.url, None)
        elif not response.is_cached:
            anchors = reader.anchors(response.id)
            found = sorted(name for name in fragments.get(response.id, ()) if not is_missing_elsewhere(name, anchors))
            cache.good[response.url] = GoodAnswer(
                response.url, now, response.status, response.content_type, response.location, options.verify_tls, found
            )


def start_time(database: Database) -> float:
    """Return when the crawl began, which is the time that the cache has for all that it checked."""
    return datetime.fromisoformat(database.get("started_at")).timestamp()
