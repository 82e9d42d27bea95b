"""Marking the findings that the baseline has, be it a crawl or a text file."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from crawlkit.checks.kinds import KINDS
from crawlkit.gate.baseline_file import BaselineFile, is_baseline_file, read_baseline_file, spelling
from crawlkit.gate.stale import note_stale_lines, unchecked_urls
from crawlkit.history.comparison import (
    Comparison,
    mark_known,
    mark_uncompared,
    moved_origins,
    on_new_origin,
    start_origins,
)
from crawlkit.history.earlier import EarlierCrawl
from crawlkit.history.fixed import READING_OPTIONS, Gone, record_fixed
from crawlkit.history.setup import Setup, needs_baseline
from crawlkit.options import Options
from crawlkit.options.model import PREVIOUS
from crawlkit.store.database import PREVIOUS_NAME, Database
from crawlkit.store.results import Results
from crawlkit.text.masking import comparable


def apply_baseline(database: Database, options: Options, complete: bool, is_ignored: Callable[[str], bool]) -> None:
    database.execute("DELETE FROM fixed_finding")
    path = baseline_path(database, options)
    if not path.exists():
        database.add_notice("there is no earlier crawl to serve as the baseline, so every finding is new")
    elif is_baseline_file(path):
        _apply_file(database, path, complete, is_ignored)
    else:
        with Database.open(path) as baseline:
            mark_known(database, baseline)
            before = Setup.of(baseline)
            _note_differences(database, before)
            if complete:
                record_fixed(database, before, _gone_since(baseline, database), is_ignored)


def _note_differences(database: Database, before: Setup) -> None:
    now = Setup.of(database)
    mark_uncompared(database, now.kinds - before.kinds)
    differences = list(now.differences(before, "the baseline", "this crawl"))
    database.set(baseline_differences=differences)
    for difference in differences:
        database.add_notice(difference)


def _gone_since(baseline: Database, database: Database) -> Iterator[Gone]:
    with closing(Comparison(baseline, database)) as comparison:
        for finding in comparison.fixed_findings():
            yield Gone.of(finding, comparison.origins)


@contextmanager
def baseline_crawl(database: Database, options: Options) -> Iterator[EarlierCrawl | None]:
    """None if the baseline is a text file, or does not exist yet."""
    path = baseline_path(database, options)
    if path.exists() and not is_baseline_file(path):
        with Database.open(path) as baseline:
            yield EarlierCrawl(baseline, database)
    else:
        yield None


def baseline_path(database: Database, options: Options) -> Path:
    """A crawl's own folder or database stands for the crawl that was there before it."""
    path, own = Path(options.baseline or PREVIOUS), database.path.resolve()
    is_previous = options.baseline == PREVIOUS or path.resolve() in (own, own.parent)
    return database.path.with_name(PREVIOUS_NAME) if is_previous else path


def _apply_file(database: Database, path: Path, complete: bool, is_ignored: Callable[[str], bool]) -> None:
    try:
        file = read_baseline_file(path)
    except ValueError as error:  # it has changed since the crawl began
        database.add_notice(f"baseline: {error}; so every finding is new")
        return
    moved = moved_origins(file.origins, start_origins(database))
    lines = {(kind, on_new_origin(url, moved)): number for (kind, url), number in file.lines.items()}
    findings = ((id, (kind, spelling(url))) for id, kind, url in database.execute("SELECT id, kind, url FROM finding"))
    before = _setup_of_file(database, file)
    matched = {id: key for id, key in findings if key in lines}
    known = [(id,) for id in matched]
    with database.transaction():
        database.write("UPDATE finding SET is_new = 0 WHERE id = ?", known)
        database.write("UPDATE referrer SET is_new = 0 WHERE finding_id = ?", known)
    if complete and (unmatched := lines.keys() - matched.values()):
        unchecked = {url.partition("#")[0] for _, url in unmatched}.intersection(
            map(comparable, unchecked_urls(database))
        )
        off = KINDS.keys() - database.get("checked")
        stale = {
            lines[kind, url]: f"{kind} {url}"
            for kind, url in unmatched
            if url.partition("#")[0] not in unchecked and kind not in off
        }
        note_stale_lines(database, path, stale)
        record_fixed(database, before, (Gone(kind, url, "", ()) for kind, url in unmatched), is_ignored)


def _setup_of_file(database: Database, file: BaselineFile) -> Setup:
    """Say how the file's crawl differed, and return its setup. A kind that has a line was checked."""
    listed = {kind for kind, _ in file.lines if not needs_baseline(kind)}
    if file.setup:
        before = file.setup._replace(kinds=file.setup.kinds | listed)
        _note_differences(database, before)
        return before
    # The file is handwritten, or from a version in which soft_404 was off unless it was asked for.
    now = Setup.of(database)
    unchecked = {"soft_404"}.intersection(Results(database).count_by_kind()) - listed
    _note_differences(database, now._replace(kinds=now.kinds - unchecked))
    # It may well have read links and files that this crawl leaves out.
    usual = {name: value for name, value in now.options.items() if name not in (*READING_OPTIONS, "files", "urls_file")}
    return Setup(now.kinds, usual)
