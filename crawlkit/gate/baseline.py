"""Applying the `baseline`, be it a crawl or a text file: which findings are known, fixed or not compared."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from crawlkit.checks.kinds import KINDS
from crawlkit.gate.baseline_file import BaselineFile, is_baseline_file, read_baseline_file, spelling
from crawlkit.gate.ignore import IgnoreRules, note_stale_lines, unrequested_urls
from crawlkit.history.comparison import Comparison, CrawlComparison
from crawlkit.history.earlier import EarlierCrawl, MovedOrigins, previous_path, start_origins
from crawlkit.history.fixed import Recheck
from crawlkit.history.setup import Setup, needs_baseline
from crawlkit.options import Options
from crawlkit.options.fields import PREVIOUS
from crawlkit.store.database import Database, dumps
from crawlkit.store.results import Finding
from crawlkit.text.masking import comparable


def baseline_crawl(database: Database, options: Options) -> AbstractContextManager[EarlierCrawl | None]:
    """Open the crawl that is the baseline. It is None without one, or if the baseline is a text file."""
    if options.baseline:
        path = _baseline_path(database, options.baseline)
        if path.exists() and not is_baseline_file(path):
            return EarlierCrawl.open(path, database)
    return nullcontext()


def apply_baseline(
    database: Database, baseline: str, earlier: EarlierCrawl | None, ignored: IgnoreRules, complete: bool
) -> None:
    """Mark the findings that are not new, and store those that a `complete` crawl has fixed.

    `earlier` is what `baseline_crawl` gave for the option's value, `baseline`.
    """
    database.execute("DELETE FROM fixed_finding")
    database.execute("DELETE FROM fixed_place")
    path = _baseline_path(database, baseline)
    comparison: Comparison
    if earlier:
        comparison = CrawlComparison(earlier, database)
    elif file := _read_file(database, path):
        comparison = FileComparison(file, database)
        if complete:
            note_stale_lines(database, path, comparison.stale_lines())
    else:
        return
    with database.transaction():
        _mark_known(comparison)
        _mark_uncompared(comparison)
        if complete:
            _store_fixed(comparison, ignored)
            _store_fixed_places(comparison)


class FileComparison(Comparison):
    """A crawl against a baseline file, which has only each finding's kind and URL."""

    def __init__(self, file: BaselineFile, database: Database) -> None:
        super().__init__(database, _setup_of(file, database))
        self._has_setup = file.setup is not None
        self._origins = MovedOrigins(file.origins, start_origins(database))
        lines = {(kind, self._origins.url_now(url)): number for (kind, url), number in file.lines.items()}
        self._known_ids = []
        self._unmatched_lines = dict(lines)
        for finding_id, kind, url in database.execute("SELECT id, kind, url FROM finding"):
            key = (kind, spelling(url))
            if key in lines:
                self._known_ids.append(finding_id)
                self._unmatched_lines.pop(key, None)

    def url_now(self, url: str) -> str:
        return self._origins.url_now(url)

    def known(self) -> Iterator[tuple[int, list[int]]]:
        return ((finding_id, []) for finding_id in self._known_ids)

    def fixed(self, complete: bool) -> Iterator[Finding]:
        # The crawl of a file that does not name its options may well have read what this one leaves out.
        before = self.before if self._has_setup else self.now.reading_as_usual()
        recheck = Recheck(self.database, before, complete)
        for kind, url in self._unmatched_lines:
            if recheck.looked_for(kind, url):
                yield Finding(kind, url, "", [], 0, suggestion=None, internal=True, is_new=False)

    def stale_lines(self) -> dict[int, str]:
        """Return the lines that match no finding although their kind and URL were checked, by number."""
        files_before = self.before.value("files") if self._has_setup else ()
        if not self._unmatched_lines or not has_all_files(self.now, files_before):
            return {}
        pages = {url.partition("#")[0] for _, url in self._unmatched_lines}
        unrequested = pages.intersection(map(comparable, unrequested_urls(self.database)))
        kinds_off = KINDS.keys() - self.database.get("checked")
        return {
            number: f"{kind} {url}"
            for (kind, url), number in self._unmatched_lines.items()
            if kind not in kinds_off and url.partition("#")[0] not in unrequested
        }


def has_all_files(setup: Setup, paths: Collection[str] = ()) -> bool:
    """Tell whether the option `files` takes in these paths, or with none of them the whole repository.

    If not, a line that matches no finding may be about a link in one of the other files.
    """
    own = setup.value("files")
    return not own or all(any(map(Path(path).is_relative_to, own)) for path in paths or ["."])


def _baseline_path(database: Database, baseline: str) -> Path:
    """Find the baseline. A crawl's own folder or database stands for the crawl that was there before it."""
    own = database.path.resolve()
    if baseline == PREVIOUS or Path(baseline).resolve() in (own, own.parent):
        return previous_path(database)
    return Path(baseline)


def _read_file(database: Database, path: Path) -> BaselineFile | None:
    """Read a baseline file, or add a notice that says why every finding is new."""
    if not path.exists():
        database.add_notice("there is no earlier crawl to serve as the baseline, so every finding is new")
        return None
    try:
        return read_baseline_file(path)
    except ValueError as error:  # it has changed since the crawl began
        database.add_notice(f"baseline: {error}; so every finding is new")
        return None


def _setup_of(file: BaselineFile, database: Database) -> Setup:
    """Tell what the file's crawl looked for. A kind that has a line was checked."""
    listed = {kind for kind, _ in file.lines if not needs_baseline(kind)}
    if file.setup:
        return file.setup._replace(kinds=file.setup.kinds | listed)
    # The file is handwritten, or from a release in which soft_404 was off unless it was asked for.
    now = Setup.of(database)
    if "soft_404" not in listed and database.value("SELECT 1 FROM finding WHERE kind = 'soft_404'"):
        return now._replace(kinds=now.kinds - {"soft_404"})
    return now


def _mark_known(comparison: Comparison) -> None:
    """Clear `is_new` on the referrers that the baseline has, and on each finding that has no others."""
    database = comparison.database
    for finding_id, new_positions in comparison.known():
        database.execute("UPDATE finding SET is_new = ? WHERE id = ?", (bool(new_positions), finding_id))
        database.execute("UPDATE referrer SET is_new = 0 WHERE finding_id = ?", (finding_id,))
        still_new = ((finding_id, position) for position in new_positions)
        database.write("UPDATE referrer SET is_new = 1 WHERE finding_id = ? AND position = ?", still_new)


def _mark_uncompared(comparison: Comparison) -> None:
    """Record the kinds that the baseline did not check, and how else it differs.

    Their findings are not new, and not known either, so they still fail the run.
    """
    database = comparison.database
    kinds = sorted(comparison.uncompared_kinds)
    their_ids = "SELECT id FROM finding WHERE kind IN (SELECT value FROM json_each(?))"
    database.execute(f"UPDATE finding SET is_new = 0 WHERE id IN ({their_ids})", (dumps(kinds),))
    database.execute(f"UPDATE referrer SET is_new = 0 WHERE finding_id IN ({their_ids})", (dumps(kinds),))
    differences = comparison.differences("the baseline", "this crawl")
    database.set(uncompared_kinds=kinds, baseline_differences=differences)
    for difference in differences:
        database.add_notice(difference)


def _store_fixed(comparison: Comparison, ignored: IgnoreRules) -> None:
    """Store the fixed findings under this crawl's URLs. An ignored URL stays out of every output, so also of this."""
    for finding in comparison.fixed(complete=True):
        url = comparison.url_now(finding.url)
        if not ignored.matches(url):
            comparison.database.execute(
                "INSERT INTO fixed_finding VALUES (?, ?, ?)", (finding.kind, url, finding.message)
            )


def _store_fixed_places(comparison: Comparison) -> None:
    """Store the links that were fixed, of the findings that remain elsewhere."""
    url_now = comparison.url_now
    for finding in comparison.partly_fixed():
        rows = (
            (finding.kind, url_now(finding.url), url_now(link.url), link.text, link.tag, link.line, link.written)
            for link in finding.found_on
        )
        comparison.database.write("INSERT INTO fixed_place VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
