"""Ending a crawl: analyse it, locate the sources of its links, apply the gate, and write the outputs."""

from collections.abc import Collection
from datetime import UTC, datetime
from pathlib import Path

from crawlkit.auth import unapproved
from crawlkit.checks import CheckContext
from crawlkit.checks.analysis import analyse
from crawlkit.core.finish_reasons import FINISHED, KILLED, MAX_PAGES, UNAPPROVED
from crawlkit.core.lock import lock_folder
from crawlkit.core.outputs import OutputWriter, write_outputs
from crawlkit.exporters.source import StoredCrawl
from crawlkit.frontier.watch.leftovers import forget_leftovers
from crawlkit.gate.baseline import baseline_crawl
from crawlkit.gate.gate import apply_gate
from crawlkit.gate.ignore import IgnoreRules
from crawlkit.history.earlier import EarlierCrawl
from crawlkit.options.checks import chosen_checks
from crawlkit.store.database import State
from crawlkit.store.opening import open_database


def end_crawl(crawl: StoredCrawl, reason: str, writers: Collection[OutputWriter]) -> list[Path]:
    """Conclude a crawl that ended for `reason`, write its outputs, and return their paths."""
    conclude(crawl, reason)
    return write_outputs(crawl, writers)


def conclude(crawl: StoredCrawl, reason: str) -> None:
    """Store the findings, the state and the exit code of a crawl that ended for `reason`."""
    database = crawl.database
    options = crawl.options
    if reason == FINISHED:
        forget_leftovers(database)
    if reason in (FINISHED, MAX_PAGES) and unapproved.lacks_permission(database, options):
        reason = UNAPPROVED
    ignored = IgnoreRules(database, options.ignore, options.ignore_file)
    with baseline_crawl(database, options) as earlier:
        start_failure = _analyse(crawl, reason, ignored, earlier)
        decision = apply_gate(crawl, reason, start_failure, ignored, earlier)
    with database.transaction():
        database.set(**decision._asdict(), finish_reason=reason, finished_at=now())


def open_source(path: Path) -> StoredCrawl:
    """Open a stored crawl. One that was killed is concluded first."""
    crawl = StoredCrawl(open_database(path))
    if crawl.state == State.RUNNING:
        lock = lock_folder(crawl.folder)
        try:
            conclude(crawl, KILLED)
        finally:
            lock.release()
    return crawl


def now() -> str:
    """Return the time as crawl.db has it."""
    return datetime.now(UTC).isoformat(timespec="seconds")


def _analyse(crawl: StoredCrawl, reason: str, ignored: IgnoreRules, earlier: EarlierCrawl | None) -> str | None:
    """Run the checks and locate their links in the sources. Returns why no start URL gave a 2xx, if none did."""
    # Reading a killed crawl must not run code that its database names.
    checks = chosen_checks(crawl.options, with_custom=reason != KILLED)
    changes = [kind for kind, check in checks.items() if check.requires == "baseline"]
    if changes and not earlier:
        crawl.database.add_notice(f"not checked, since the baseline is no earlier crawl: {', '.join(changes)}")
        checks = {kind: check for kind, check in checks.items() if kind not in changes}
    context = CheckContext(crawl.results.topology, crawl.options, complete=reason == FINISHED)
    context.earlier = earlier
    if crawl.options.content:
        from crawlkit.content.texts import store_template

        store_template(crawl.database)
    start_failure = analyse(context, checks, ignored.matches)
    if crawl.options.content:
        from crawlkit.content.changes import store_changes

        store_changes(crawl.database, has_failed=start_failure is not None)
    if crawl.options.sources:
        from crawlkit.fixing import locate_sources

        with crawl.database.transaction():
            locate_sources(context.topology, crawl.options, context.host, context.home)
    return start_failure
