"""Turning what the checks yield into rows of `finding` and `referrer`."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from operator import attrgetter
from typing import Any

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext
from crawlkit.checks.referrers import referrer_rows
from crawlkit.checks.suggestions import add_suggestions


def store_findings(context: CheckContext, checks: Mapping[str, Check], is_ignored: Callable[[str], bool]) -> None:
    """Most findings are written at once. Those that need referrers or a suggestion wait for one shared search."""
    database, ignored_counts = context.database, Counter[str]()
    waiting: dict[int, Problem] = {}  # by the finding's id
    check_of: dict[int, Check] = {}
    database.replace_rows("finding", ())
    number = 0
    for kind, check in sorted(checks.items()):
        rows = []
        for problem in sorted(check.find(context), key=attrgetter("url")):
            if problem.has_links() or problem.wants_suggestion:
                waiting[number], check_of[number] = problem, check
            elif is_ignored(problem.url):
                ignored_counts[kind] += 1
            else:
                rows.append(_row(number, kind, problem, 0))
            number += 1
        database.add_rows("finding", rows)
    database.add_rows("finding", list(_with_referrers(context, waiting, check_of, is_ignored, ignored_counts)))
    database.set(ignored_counts=ignored_counts)


def _with_referrers(
    context: CheckContext,
    problems: dict[int, Problem],
    check_of: dict[int, Check],
    is_ignored: Callable[[str], bool],
    ignored_counts: Counter[str],
) -> Iterator[tuple[Any, ...]]:
    ignored = {number for number, problem in problems.items() if is_ignored(problem.url)}
    add_suggestions(context, [problem for number, problem in problems.items() if number not in ignored])
    counts, exempted, starts = Counter[int](), set[int](), set(context.topology.starts)
    referrers = referrer_rows(context.topology, problems, counts, exempted)
    context.database.replace_rows("referrer", (row for row in referrers if row[0] not in ignored))
    for number, problem in problems.items():
        check, needs_link = check_of[number], problem.link_ids or problem.needs_referrer
        if not counts[number] and number in exempted:
            if needs_link or (check.place == "link" and starts.isdisjoint(problem.targets)):
                ignored.add(number)
        elif not counts[number] and needs_link:
            continue
        if number in ignored:
            ignored_counts[check.kind] += 1
        else:
            yield _row(number, check.kind, problem, counts[number])


def _row(number: int, kind: str, problem: Problem, referrers: int) -> tuple[Any, ...]:
    message = f"{problem.message}; did you mean {problem.suggestion}?" if problem.suggestion else problem.message
    return (
        number,
        kind,
        problem.url,
        message,
        problem.internal,
        problem.suggestion,
        referrers,
        True,
        False,
        problem.certain,
    )
