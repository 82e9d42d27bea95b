"""Runs the checks, built-in and users' alike, and turns their problems into rows of `finding` and `referrer`.

Problems may be more than memory holds, so they wait in a temporary table while one pass finds the links to them all.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

import orjson

from crawlkit import urls
from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext, Row
from crawlkit.checks.near_misses import Confidence, Suggestion
from crawlkit.checks.referrers import ReferrerSearch
from crawlkit.checks.suggestions import suggestions_for
from crawlkit.store.database import dumps
from crawlkit.store.scratch import ScratchTable, in_order


def store_findings(context: CheckContext, checks: Mapping[str, Check], is_ignored: Callable[[str], bool]) -> None:
    """Run the checks and store their findings, numbered in the order of kind and URL."""
    database = context.database
    for table in ("finding", "ignored_finding"):
        database.replace_rows(table, ())
    findings = _Findings(context, checks)
    for _, check in sorted(checks.items()):
        for problem in _problems_of(check, context):
            findings.add(check, problem, bool(is_ignored(problem.url)))
    database.replace_rows("referrer", findings.search.rows())
    database.add_rows("finding", findings.rows())
    database.set(ignored_counts=findings.ignored_counts)
    database.set(uncompared_kinds=[], baseline_differences=[])  # every finding is new until a baseline is applied


def _problems_of(check: Check, context: CheckContext) -> Iterator[Problem]:
    """Yield a check's problems by URL, with what it has left to the defaults filled in."""
    by_url = in_order((problem.url, dumps(problem)) for problem in check.find(context))
    for url, rows in groupby(by_url, itemgetter(0)):
        query = "SELECT id, internal FROM url LEFT JOIN answer ON url_id = id WHERE url = ?"
        url_id, internal = next(context.query(query, url), (0, None))
        for problem in _joined(Problem(**orjson.loads(fields)) for _, fields in rows):
            if problem.internal is None:
                problem.internal = _is_in_scope(context, url) if internal is None else bool(internal)
            if url_id and (check.lists_links or check.place == "link") and not problem.has_links():
                problem.targets = context.ways_to(url_id)
            yield problem


def _joined(problems: Iterable[Problem]) -> Iterable[Problem]:
    """Join a URL's problems: the messages of those without links, and the links of those that are otherwise equal."""
    joined: dict[str, Problem] = {}
    for problem in problems:
        key = dumps(replace(problem, link_ids=[])) if problem.has_links() else ""
        first = joined.setdefault(key, problem)
        if first is problem:
            continue
        if problem.has_links():
            first.link_ids += problem.link_ids
        else:
            first.message += f"; {problem.message}"
    return joined.values()


def _is_in_scope(context: CheckContext, url: str) -> bool:
    """What is no URL at all counts as the site's own."""
    normal = urls.identity(url)
    return normal is None or normal in context.scope


class _Findings:
    """The problems of all checks, on their way to the `finding` table."""

    def __init__(self, context: CheckContext, checks: Mapping[str, Check]) -> None:
        self._context = context
        self._checks = checks
        self._problems = ScratchTable()  # finding id -> kind, whether it is ignored, and the problem
        self._wanting_suggestion = ScratchTable()  # finding id -> URL
        self._starts = set(context.topology.starts)
        self.search = ReferrerSearch(context.topology)
        self.ignored_counts = Counter[str]()

    def add(self, check: Check, problem: Problem, is_ignored: bool) -> None:
        finding_id = self.search.add(problem, gets_rows=not is_ignored)
        self._problems.add(finding_id, dumps((check.kind, is_ignored, problem)))
        if problem.wants_suggestion and not problem.suggestion and not is_ignored:
            self._wanting_suggestion.add(finding_id, problem.url)

    def rows(self) -> Iterator[Row]:
        """Yield the rows of `finding` once the search is done, and record the findings that are ignored."""
        suggestions = suggestions_for(self._context, self._wanting_suggestion.values())
        for finding_id, stored in enumerate(self._problems.values()):
            kind, is_ignored, fields = orjson.loads(stored)
            problem = Problem(**fields)
            referrers = self.search.counts[finding_id]
            needs_link = bool(problem.link_ids or problem.needs_referrer)
            if not referrers and self.search.exempted[finding_id]:
                # Pages exempt every link to it. A start URL is at fault without any link.
                is_in_links = self._checks[kind].place == "link" and self._starts.isdisjoint(problem.targets)
                is_ignored = is_ignored or needs_link or is_in_links
            elif not referrers and needs_link:
                continue
            if is_ignored:
                self.ignored_counts[kind] += 1
                self._context.query("INSERT OR IGNORE INTO ignored_finding VALUES (?, ?)", kind, problem.url)
            else:
                yield _row(finding_id, kind, problem, referrers, _suggestion(problem, suggestions))


def _suggestion(problem: Problem, found: Mapping[str, Suggestion]) -> Suggestion | None:
    """Give the check's own suggestion, or else the one that was found for it."""
    if problem.suggestion:
        return Suggestion(problem.suggestion, Confidence.CERTAIN if problem.certain else Confidence.NONE)
    return found.get(problem.url) if problem.wants_suggestion else None


def _row(finding_id: int, kind: str, problem: Problem, referrers: int, suggestion: Suggestion | None) -> Row:
    meant, confidence = suggestion or (None, Confidence.NONE)
    message = f"{problem.message}; did you mean {meant}?" if meant else problem.message
    is_new = True
    in_grace = False
    return finding_id, kind, problem.url, message, problem.internal, meant, referrers, is_new, in_grace, int(confidence)
