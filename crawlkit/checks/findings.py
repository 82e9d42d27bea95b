"""Turning what the checks yield into rows of `finding` and `referrer`."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import count
from typing import Any

import orjson

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext
from crawlkit.checks.referrers import ReferrerSearch
from crawlkit.checks.suggestions import suggestions_for
from crawlkit.store.arrays import Lists
from crawlkit.store.database import dumps
from crawlkit.store.sorting import in_order
from crawlkit.urls.suggest import Confidence, Suggestion

Row = tuple[Any, ...]


def store_findings(context: CheckContext, checks: Mapping[str, Check], is_ignored: Callable[[str], bool]) -> None:
    """Most findings are written at once. Those that need referrers or a suggestion wait for one shared search."""
    database, findings = context.database, _Findings(context, is_ignored)
    database.replace_rows("finding", ())
    database.replace_rows("ignored_finding", ())
    for kind, check in sorted(checks.items()):
        database.add_rows("finding", findings.ready(kind, check.find(context)))
    database.replace_rows("referrer", findings.search.rows())
    database.add_rows("finding", findings.with_referrers(checks))
    database.set(ignored_counts=findings.ignored_counts)
    database.set(uncompared_kinds=[], baseline_differences=[])  # every finding is new until a baseline is applied


class _Findings:
    def __init__(self, context: CheckContext, is_ignored: Callable[[str], bool]) -> None:
        self._context, self._is_ignored, self._ids = context, is_ignored, count()
        self._waiting = Lists("B")  # as JSON, in the order in which `search` has them
        self.search, self.ignored_counts = ReferrerSearch(context.topology), Counter[str]()

    def ready(self, kind: str, problems: Iterable[Problem]) -> Iterator[Row]:
        """Number the problems by URL, and give the rows of those that need not wait."""
        for _, json in in_order((problem.url, dumps(problem)) for problem in problems):
            finding_id, problem = next(self._ids), Problem(**orjson.loads(json))
            is_ignored = bool(self._is_ignored(problem.url))
            if problem.has_links() or problem.wants_suggestion:
                self._waiting.append(orjson.dumps((finding_id, kind, is_ignored, problem)))
                self.search.add(finding_id, problem, gets_rows=not is_ignored)
            elif is_ignored:
                self._ignore(kind, problem)
            else:
                yield _row(finding_id, kind, problem, 0)

    def with_referrers(self, checks: Mapping[str, Check]) -> Iterator[Row]:
        """The rows of those that waited, once the search is done."""
        suggestions = suggestions_for(self._context, (problem for *_, ignored, problem in self._read() if not ignored))
        starts = set(self._context.topology.starts)
        for (finding_id, kind, is_ignored, problem), (referrers, is_exempted) in zip(
            self._read(), self.search.outcomes(), strict=True
        ):
            needs_link = bool(problem.link_ids or problem.needs_referrer)
            if not referrers and is_exempted:
                is_ignored |= needs_link or (checks[kind].place == "link" and starts.isdisjoint(problem.targets))
            elif not referrers and needs_link:
                continue
            if is_ignored:
                self._ignore(kind, problem)
                continue
            found = suggestions.get(problem.url) if problem.wants_suggestion else None
            yield _row(finding_id, kind, problem, referrers, found)

    def _ignore(self, kind: str, problem: Problem) -> None:
        self.ignored_counts[kind] += 1
        self._context.database.execute("INSERT OR IGNORE INTO ignored_finding VALUES (?, ?)", (kind, problem.url))

    def _read(self) -> Iterator[tuple[int, str, bool, Problem]]:
        for number in range(len(self._waiting)):
            finding_id, kind, is_ignored, fields = orjson.loads(self._waiting[number].tobytes())
            yield finding_id, kind, is_ignored, Problem(**fields)


def _row(finding_id: int, kind: str, problem: Problem, referrers: int, found: Suggestion | None = None) -> Row:
    """A check's own suggestion wins over one that was `found` for it."""
    if problem.suggestion:
        found = Suggestion(problem.suggestion, Confidence.CERTAIN if problem.certain else Confidence.NONE)
    suggestion, confidence = found or (None, Confidence.NONE)
    message = f"{problem.message}; did you mean {suggestion}?" if suggestion else problem.message
    return finding_id, kind, problem.url, message, problem.internal, suggestion, referrers, True, False, int(confidence)
