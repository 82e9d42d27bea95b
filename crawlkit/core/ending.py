"""Ending a crawl: drawing its conclusions, and writing the usual files from them."""

from collections.abc import Collection
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path

from crawlkit.auth import unapproved
from crawlkit.checks import CheckContext
from crawlkit.checks.analysis import analyse
from crawlkit.checks.kinds import KINDS
from crawlkit.checks.page_facts import store_page_facts
from crawlkit.core import outputs
from crawlkit.errors import StorageError
from crawlkit.exporters.files import atomic
from crawlkit.exporters.source import StoredCrawl
from crawlkit.gate.baseline import apply_baseline, baseline_crawl
from crawlkit.gate.external_cache import ExternalCache
from crawlkit.gate.grace import update_cache
from crawlkit.gate.ignored import IgnoreRules
from crawlkit.options import Options
from crawlkit.options.checks import chosen_checks
from crawlkit.store.database import Database, State
from crawlkit.store.lock import lock_folder
from crawlkit.text import counted

# UNTIL-PATCHED
GRAPH, SITEMAP, SUMMARY, CHECKS = "graph", "sitemap", "summary", "checks"
EVERYTHING = (GRAPH, SITEMAP, SUMMARY, CHECKS)

FINISHED, MAX_PAGES, KILLED = "finished", "max_pages", "killed"
SIGN_IN_FAILED, SESSION_LOST, UNAPPROVED = "sign_in_failed", "session_lost", "unapproved"

_HOW_TO_ALLOW = (
    "with credentials, a link is followed only if you allow it. Give --visit PATTERN for the links that change "
    "nothing, or --read-only if these credentials can change nothing; add --resume to carry on from here"
)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def fails(options: Options, kind: str, internal: bool) -> bool:
    """Whether `fail_on` names such a finding."""
    names = filter(None, (kind, "all", kind in KINDS and KINDS[kind].group))
    return any(name in options.fail_on or (internal and f"{name}:internal" in options.fail_on) for name in names)


def conclude(source: StoredCrawl, reason: str) -> None:
    """Analyse a crawl that ended for `reason`, and store its state and exit code."""
    database, options = source.database, source.options
    if reason in (FINISHED, MAX_PAGES) and unapproved.lacks_permission(database, options):
        reason = UNAPPROVED
    complete, ignored = reason == FINISHED, IgnoreRules(database, options)
    # Reading a killed crawl must not run code that its database names.
    checks = chosen_checks(options, with_custom=reason != KILLED)
    context = CheckContext(source.results.topology, options, complete)
    changes = [kind for kind, check in checks.items() if check.requires == "baseline"]
    with baseline_crawl(database, options) if options.baseline else nullcontext() as context.earlier:
        if changes and not context.earlier:
            database.add_notice(f"not checked, since the baseline is no earlier crawl: {', '.join(changes)}")
            checks = {kind: check for kind, check in checks.items() if kind not in changes}
        failure = analyse(context, checks, ignored.matches)
    if options.sources:
        from crawlkit.fixing.locating import locate_sources

        with database.transaction():
            locate_sources(context.topology, options, context.host, context.home)
    del context  # its arrays are large
    if saw_the_site := complete and not failure:
        ignored.note_stale_lines()
    if options.baseline:
        apply_baseline(database, options, saw_the_site, ignored.matches)
    if options.external_cache and options.check_external and reason != KILLED:
        _update_external_cache(source, Path(options.external_cache), reason in (FINISHED, MAX_PAGES) and not failure)
    if reason in (SIGN_IN_FAILED, SESSION_LOST):
        state = State.FAILED if reason == SIGN_IN_FAILED else State.INTERRUPTED
        code, failure = 3, database.get("session_failure")
    elif reason == UNAPPROVED:
        state, code, failure = State.INTERRUPTED, 3, _HOW_TO_ALLOW
    elif reason not in (FINISHED, MAX_PAGES):
        state, code, failure = State.INTERRUPTED, 3, None
    elif failure:
        state, code = State.FAILED, 3
    else:
        state, code = State.FINISHED, int(any(fails(options, *new) for new in source.results.new_kinds()))
    with database.transaction():
        database.set(state=state, exit_code=code, finish_reason=reason, failure=failure, finished_at=now())


def open_source(path: Path) -> StoredCrawl:
    """Open a stored crawl. One that was killed is analysed first."""
    source = StoredCrawl(Database.open(path))
    if source.state == State.RUNNING:
        lock = lock_folder(source.folder)
        try:
            conclude(source, KILLED)
        finally:
            lock.release()
    elif source.database.get("first_format") == 1 and not source.database.get("checked"):
        with source.database.transaction():  # in the private copy; the verdicts stay as they were stored
            store_page_facts(CheckContext(source.results.topology, source.options, complete=True))
    return source


def write(source: StoredCrawl, wanted: Collection[str]) -> list[Path]:  # UNTIL-PATCHED
    return outputs.write_outputs(source, [outputs.WRITERS[name] for name in wanted])


rewrite = outputs.rewrite_outputs  # UNTIL-PATCHED


def writers(options: Options, wanted: Collection[str]) -> list[tuple[str, None]]:  # UNTIL-PATCHED
    return [(name, None) for name in outputs.file_names(options, [outputs.WRITERS[name] for name in wanted])]


def _update_external_cache(source: StoredCrawl, path: Path, finished: bool) -> None:
    """The file is read again here, so that what another crawl has added meanwhile is kept."""
    try:
        cache = ExternalCache.read(path)
        if cache.damaged_lines:
            source.database.add_notice(f"external_cache: dropped {counted(cache.damaged_lines, 'damaged line')}")
        update_cache(cache, source.database, source.options, finished)
        with atomic(path.resolve()) as file:
            file.writelines(cache.lines())
    except (ValueError, StorageError) as error:
        source.database.add_notice(f"external_cache was not updated: {error}")
