"""Bringing the external cache up to date when a crawl ends, and giving failing links their grace."""

import secrets
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime

from crawlkit.gate.external_cache import DAY, ExternalCache, FailingLink, GoodAnswer
from crawlkit.gate.external_links import ExternalAnswer, ExternalLinks
from crawlkit.options import Options
from crawlkit.store.database import Database
from crawlkit.store.reader import CrawlReader
from crawlkit.store.results import UNCOMPARED_KINDS
from crawlkit.text import counted
from crawlkit.urls.accept import AcceptRules
from crawlkit.urls.anchors import is_missing_elsewhere

_FORGET_FAILURE_AFTER = 90 * DAY  # without a crawl that checks the link


def update_cache(cache: ExternalCache, database: Database, options: Options, finished: bool) -> None:
    """Only a `finished` crawl counts as a failing run."""
    now = datetime.fromisoformat(database.get("started_at")).timestamp()
    answers = {answer.id: answer for answer in ExternalLinks(database).answers()}
    good = set(_good_ids(database, answers, AcceptRules(options.accept)))
    fragments = ExternalLinks(database).linked_fragments() if options.check_external_anchors else {}
    cache.good = {url: kept for url, kept in cache.good.items() if kept.is_fresh(now, options.external_cache_age)}
    for answer in answers.values():
        if answer.id not in good:
            cache.good.pop(answer.url, None)
        elif not answer.is_cached:
            anchors = CrawlReader(database).anchors(answer.id)
            found = sorted(name for name in fragments.get(answer.id, ()) if not is_missing_elsewhere(name, anchors))
            facts = (answer.status, answer.content_type, answer.location, options.verify_tls)
            cache.good[answer.url] = GoodAnswer(answer.url, now, *facts, found)
    if finished:
        _count_failures(cache, database, options, {answer.url for answer in answers.values()}, now)


def _good_ids(database: Database, answers: dict[int, ExternalAnswer], accepted: AcceptRules) -> Iterator[int]:
    """A redirect is as good as the answer at the end of its chain."""
    reader = CrawlReader(database)
    for url_id in answers:
        chain = [reader.answer(hop) for hop in (url_id, *reader.reached_by_redirects(url_id))]
        end = chain[-1]
        works = end.status and 200 <= end.status < 300 and not (end.fault or end.error)
        if works or any(accepted.accepts(hop.url, end.status) for hop in chain):
            yield url_id


def _count_failures(cache: ExternalCache, database: Database, options: Options, checked: set[str], now: float) -> None:
    run = database.get("run_id") or secrets.token_hex(8)
    before = cache.failing
    cache.failing = {
        url: link
        for url, link in before.items()
        if url.partition("#")[0] not in checked and now - link.checked_at < _FORGET_FAILURE_AFTER
    }
    query = "SELECT id, url FROM finding WHERE NOT internal AND kind IN ('broken', 'unverified', 'missing_anchor')"
    with database.transaction():
        database.set(run_id=run)
        for finding_id, url in database.execute(query).fetchall():
            link = before.get(url) or FailingLink(url, now, now, 1, run)
            link = replace(link, checked_at=now, runs=link.runs + (link.last_run != run), last_run=run)
            cache.failing[url] = link
            _describe(database, finding_id, link, options.external_grace)


def _describe(database: Database, finding_id: int, link: FailingLink, grace: int) -> None:
    in_grace = link.runs < grace
    if in_grace or link.runs > 1:
        history = f"; failing since {datetime.fromtimestamp(link.since, UTC):%Y-%m-%d}, in {counted(link.runs, 'run')}"
        history += f" (it counts after {grace:,})" if in_grace else ""
        is_unknown = f"(is_new OR kind IN ({UNCOMPARED_KINDS}))"
        update = f"UPDATE finding SET message = message || ?, in_grace = ? AND {is_unknown} WHERE id = ?"
        database.execute(update, (history, in_grace, finding_id))
