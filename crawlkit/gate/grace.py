"""Counting the runs in which a link to another site has failed, and giving it its `external_grace`."""

import secrets
from dataclasses import replace
from datetime import UTC, datetime

from crawlkit.checks.kinds import kinds_of
from crawlkit.gate.external_cache import DAY, ExternalCache, FailingLink
from crawlkit.gate.external_links import ExternalLinks, start_time
from crawlkit.store.database import Database, dumps
from crawlkit.store.results import UNCOMPARED_KINDS
from crawlkit.text import counted

_FORGET_FAILURE_AFTER = 90 * DAY  # without a crawl that checks the link


def apply_grace(cache: ExternalCache, database: Database, grace: int) -> None:
    """Count this run in the cache for each failing link, and mark those that have failed in fewer than `grace` runs."""
    now = start_time(database)
    run = database.get("run_id") or secrets.token_hex(8)
    checked = {answer.url for answer in ExternalLinks(database).answers()}
    failed_before = cache.failing
    cache.failing = {
        url: link
        for url, link in failed_before.items()
        if url.partition("#")[0] not in checked and now - link.checked_at < _FORGET_FAILURE_AFTER
    }
    kinds = [kind for kind, check in kinds_of(database).items() if check.has_grace]
    query = "SELECT id, url FROM finding WHERE NOT internal AND kind IN (SELECT value FROM json_each(?))"
    with database.transaction():
        database.set(run_id=run)
        for finding_id, url in database.execute(query, (dumps(kinds),)).fetchall():
            link = failed_before.get(url) or FailingLink(url, since=now, checked_at=now, runs=1, last_run=run)
            runs = link.runs if link.last_run == run else link.runs + 1
            cache.failing[url] = replace(link, checked_at=now, runs=runs, last_run=run)
            _mark(database, finding_id, cache.failing[url], grace)


def _mark(database: Database, finding_id: int, link: FailingLink, grace: int) -> None:
    """Say in a finding since when its link has failed. One that the baseline has needs no grace."""
    in_grace = link.runs < grace
    if link.runs == 1 and not in_grace:
        return
    history = f"; failing since {datetime.fromtimestamp(link.since, UTC):%Y-%m-%d}, in {counted(link.runs, 'run')}"
    if in_grace:
        history += f" (it counts after {grace:,})"
    is_unknown = f"(is_new OR kind IN ({UNCOMPARED_KINDS}))"
    update = f"UPDATE finding SET message = message || ?, in_grace = ? AND {is_unknown} WHERE id = ?"
    database.execute(update, (history, in_grace, finding_id))
