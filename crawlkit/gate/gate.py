"""Deciding whether a crawl passes.

`apply_gate` runs once, when a crawl has been analysed. `Gate` gives each finding its verdict, for the exit code and
for every output alike.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from crawlkit.core.finish_reasons import FINISHED, KILLED, MAX_PAGES, SESSION_LOST, SIGN_IN_FAILED, UNAPPROVED
from crawlkit.errors import StorageError
from crawlkit.exporters.files import atomic
from crawlkit.exporters.source import StoredCrawl
from crawlkit.gate.baseline import apply_baseline, has_all_files
from crawlkit.gate.external_cache import ExternalCache
from crawlkit.gate.external_links import remember_good_answers
from crawlkit.gate.grace import apply_grace
from crawlkit.gate.ignore import IgnoreRules
from crawlkit.history.earlier import EarlierCrawl
from crawlkit.history.setup import Setup
from crawlkit.options.checks import failing_changes
from crawlkit.store.database import State
from crawlkit.store.results import Finding
from crawlkit.text import counted

PASSED = 0
HAS_FAILING_FINDINGS = 1
DID_NOT_FINISH = 3

_HOW_TO_ALLOW = (
    "with credentials, a link is followed only if you allow it. Give --visit PATTERN for the links that change "
    "nothing, or --read-only if these credentials can change nothing; add --resume to carry on from here"
)


class Decision(NamedTuple):
    """How a crawl ended."""

    state: State
    exit_code: int
    failure: str | None = None


def apply_gate(
    crawl: StoredCrawl, reason: str, start_failure: str | None, ignored: IgnoreRules, earlier: EarlierCrawl | None
) -> Decision:
    """Apply the ignore rules, the baseline and the grace of external links, and decide the state and the exit code.

    The crawl ended for `reason`, and `start_failure` says why no start URL gave a 2xx, if none did. The analysis has
    left out the findings that `ignored` matches. `earlier` is the baseline, if that is a crawl.
    """
    database = crawl.database
    options = crawl.options
    unfinished = _unfinished(crawl, reason, start_failure)
    complete = reason == FINISHED and not unfinished  # only then does a finding's absence mean anything

    if complete and options.ignore_file and has_all_files(Setup.of(database)):
        ignored.note_stale_lines()
    if options.baseline:
        apply_baseline(database, options.baseline, earlier, ignored, complete)
    _show_unchecked_changes(crawl)
    if options.external_cache and options.check_external and reason != KILLED:
        _update_external_cache(crawl, Path(options.external_cache), counts_as_a_run=not unfinished)

    if unfinished:
        return unfinished
    if Gate(crawl, options.fail_on).failing_kinds():
        return Decision(State.FINISHED, HAS_FAILING_FINDINGS)
    return Decision(State.FINISHED, PASSED)


class Verdict(Enum):
    """What a finding means for the build."""

    FAILING = "failing"
    OTHER = "other"  # not known, but in grace or not of a kind that fails
    KNOWN = "known"  # the baseline has it


class Gate:
    """Gives the findings of an analysed crawl their verdicts.

    A finding of a kind that the baseline did not check is not known, so it fails as a new one does.
    """

    def __init__(self, crawl: StoredCrawl, fail_on: Collection[str] | None = None) -> None:
        """Without `fail_on`, take the crawl's own, or else the kinds that declare that they fail.

        That is for reports: one in which a dead link passes would mislead.
        """
        self.kinds = crawl.kinds
        self.uncompared = crawl.results.uncompared_kinds()
        self._results = crawl.results
        self._checked = set(filter(crawl.selection.includes, crawl.checked))
        self._fail_on = (crawl.options.fail_on or self._usual_failures()) if fail_on is None else fail_on
        self.counts: Counter[tuple[str, Verdict]] = Counter()
        for kind, internal, is_new, in_grace, count in self._results.finding_groups():
            self.counts[kind, self._verdict(kind, internal, is_new, in_grace)] += count

    def fails(self, kind: str, internal: bool = True) -> bool:
        """Tell whether `fail_on` names such a finding, by its kind, its group or `all`."""
        names = [kind, "all"]
        if kind in self.kinds and (group := self.kinds[kind].group):
            names.append(group)
        if internal:
            names += [f"{name}:internal" for name in names]
        return any(name in self._fail_on for name in names)

    def watches(self, kind: str) -> bool:
        """Tell whether a kind was checked and can fail, so that a report may show that it passed."""
        return kind in self._checked and self.fails(kind)

    def is_known(self, kind: str, is_new: bool) -> bool:
        """Tell whether the baseline has a finding, or one of its places."""
        return not is_new and kind not in self.uncompared

    def failing_kinds(self) -> set[str]:
        """Return the kinds that have a failing finding."""
        return {kind for kind, verdict in self.counts if verdict is Verdict.FAILING}

    def total(self, verdict: Verdict) -> int:
        """Count the findings with this verdict."""
        return sum(self.counts[kind, verdict] for kind in self.kinds)

    def count(self, kind: str) -> int:
        """Count the findings of this kind."""
        return sum(self.counts[kind, verdict] for verdict in Verdict)

    def uncompared_total(self) -> int:
        """Count the findings of the kinds that the baseline did not check."""
        return sum(map(self.count, self.uncompared))

    def findings(self, kind: str, verdict: Verdict) -> Iterator[tuple[int, Finding]]:
        """Yield the findings of a kind that have this verdict, each with its id."""
        if not self.counts[kind, verdict]:
            return
        for finding_id, finding in self._results.numbered_findings(kind):
            if self._verdict(kind, finding.internal, finding.is_new, finding.in_grace) is verdict:
                yield finding_id, finding

    def with_verdict(self, verdict: Verdict) -> Iterator[tuple[int, Finding]]:
        """Yield the findings that have this verdict, each with its id, in the order of reports."""
        for kind in self.kinds:
            yield from self.findings(kind, verdict)

    def _verdict(self, kind: str, internal: bool, is_new: bool, in_grace: bool) -> Verdict:
        if self.is_known(kind, is_new):
            return Verdict.KNOWN
        if self.fails(kind, internal) and not in_grace:
            return Verdict.FAILING
        return Verdict.OTHER

    def _usual_failures(self) -> list[str]:
        always = [kind for kind, check in self.kinds.items() if check.fails == "always"]
        return always + [f"{kind}:internal" for kind, check in self.kinds.items() if check.fails == "internal"]


def why_unfinished(crawl: StoredCrawl) -> str | None:
    """Say what keeps an absence of findings from meaning that all is well, if anything does."""
    if crawl.state is State.FINISHED:
        return None
    return str(crawl.database.get("failure") or "it was interrupted")


def _unfinished(crawl: StoredCrawl, reason: str, start_failure: str | None) -> Decision | None:
    """Decide on a crawl that did not happen or did not finish. Its findings make no difference."""
    if reason == SIGN_IN_FAILED:
        return Decision(State.FAILED, DID_NOT_FINISH, crawl.database.get("session_failure"))
    if reason == SESSION_LOST:
        return Decision(State.INTERRUPTED, DID_NOT_FINISH, crawl.database.get("session_failure"))
    if reason == UNAPPROVED:
        return Decision(State.INTERRUPTED, DID_NOT_FINISH, _HOW_TO_ALLOW)
    if reason not in (FINISHED, MAX_PAGES):
        return Decision(State.INTERRUPTED, DID_NOT_FINISH)
    if start_failure:
        return Decision(State.FAILED, DID_NOT_FINISH, start_failure)
    return None


def _show_unchecked_changes(crawl: StoredCrawl) -> None:
    """Say in every report, and even with `quiet`, which checks of changes `fail_on` names in vain.

    They cannot fail the run: a first crawl must pass, or there would never be a baseline for the second.
    """
    kinds = [kind for kind in failing_changes(crawl.options) if kind not in crawl.database.get("checked")]
    if kinds:
        warning = f"fail_on could not check {', '.join(kinds)}: the baseline is missing, or lacks the facts"
        crawl.database.set(baseline_differences=[*crawl.results.baseline_differences(), warning])
        crawl.warnings.append(warning)  # a notice has given the cause


def _update_external_cache(crawl: StoredCrawl, path: Path, counts_as_a_run: bool) -> None:
    """Write what the crawl learned into the cache. It is read again, to keep what another crawl has added meanwhile."""
    database = crawl.database
    try:
        cache = ExternalCache.read(path)
        if cache.damaged_lines:
            database.add_notice(f"external_cache: dropped {counted(cache.damaged_lines, 'damaged line')}")
        remember_good_answers(cache, database, crawl.options)
        if counts_as_a_run:
            apply_grace(cache, database, crawl.options.external_grace)
        with atomic(path.resolve()) as file:
            file.writelines(cache.lines())
    except (ValueError, StorageError) as error:
        database.add_notice(f"external_cache was not updated: {error}")
