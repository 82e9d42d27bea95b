"""Running every check over a crawl and storing what they conclude."""

from collections import Counter
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import Any

from crawlkit.checks.check import Problem
from crawlkit.checks.context import CheckContext, CheckOptions
from crawlkit.checks.kinds import KINDS
from crawlkit.checks.kinds.soft_404 import not_found_pages
from crawlkit.checks.referrers import referrer_rows
from crawlkit.links.suggest import suggest
from crawlkit.outcomes import Reason
from crawlkit.parsing import media
from crawlkit.store.results import Results
from crawlkit.store.walk import UNREACHED

_MOST_SUGGESTIONS = 5000


def analyse(results: Results, options: CheckOptions, complete: bool, is_ignored: Callable[[str], bool]) -> str | None:
    """Fill the derived tables. Returns why no start URL gave a 2xx, if none did."""
    context, database = CheckContext(results.topology, options, complete), results.database
    context.soft_404s = not_found_pages(context)
    with database.transaction():
        database.replace_rows("reach", _reach_rows(context))
        found = [
            (kind, problem)
            for kind, check in sorted(KINDS.items())
            if not check.option or getattr(options, check.option)
            for problem in sorted(check.find(context), key=attrgetter("url"))
        ]
        _store_findings(context, found, is_ignored)
    return _start_failure(context)


def _store_findings(context: CheckContext, found: list[tuple[str, Problem]], is_ignored: Callable[[str], bool]) -> None:
    problems, counts = [problem for _, problem in found], [0] * len(found)
    ignored = {number for number, problem in enumerate(problems) if is_ignored(problem.url)}
    _suggest(context, [problem for number, problem in enumerate(problems) if number not in ignored])
    exempted, starts = set[int](), set(context.topology.starts)
    referrers = referrer_rows(context.topology, problems, counts, exempted)
    context.database.replace_rows("referrer", (row for row in referrers if row[0] not in ignored))
    rows, ignored_counts = [], Counter[str]()
    for number, (kind, problem) in enumerate(found):
        needs_link = problem.link_ids or problem.needs_referrer
        if not counts[number] and number in exempted:
            if needs_link or (KINDS[kind].place == "link" and starts.isdisjoint(problem.targets)):
                ignored.add(number)
        elif not counts[number] and needs_link:
            continue
        if number in ignored:
            ignored_counts[kind] += 1
        else:
            facts = (problem.url, problem.message, problem.internal, problem.suggestion)
            rows.append((number, kind, *facts, counts[number], True, False))
    context.database.replace_rows("finding", rows)
    context.database.set(ignored_counts=ignored_counts)


def _reach_rows(context: CheckContext) -> Iterator[tuple[Any, ...]]:
    walk, indexable, folder_mode = context.walk, context.indexable, bool(context.options.folder)
    wanted = _wanted_in_sitemap(context)
    for answer in context.reader.answers():
        url_id, depth = answer.id, walk.depth[answer.id]
        if answer.status == 200:
            indexable[url_id] = url_id not in context.soft_404s and not answer.why_not_indexable()
            fit = indexable[url_id] and answer.internal and media.is_document(answer.content_type)
        else:
            fit = answer.skipped == Reason.LISTED
        unlinked_file = folder_mode and depth == UNREACHED and not walk.listed[url_id]
        yield (
            *(url_id, None if depth == UNREACHED else depth, walk.parent[url_id] or None),
            *(walk.parent_link[url_id] or None, walk.times_linked[url_id], walk.listed[url_id]),
            *(indexable[url_id], 1 if fit and wanted[url_id] and not unlinked_file else 0),
        )


def _wanted_in_sitemap(context: CheckContext) -> bytearray:
    """By URL id: whether the way in which it is reached earns it a place, should it be fit for one."""
    walk = context.walk
    if context.database.get("chooses_pages"):
        wanted = bytearray(len(walk.clicked))
        for url_id in context.reader.chosen():
            wanted[url_id] = 1
    else:
        wanted = bytearray(clicked or listed for clicked, listed in zip(walk.clicked, walk.listed, strict=True))
    for end, sources in context.redirected_from.items():
        wanted[end] = wanted[end] or any(wanted[source] for source in sources)
    return wanted


def _suggest(context: CheckContext, problems: list[Problem]) -> None:
    if dead := [problem for problem in problems if problem.wants_suggestion][:_MOST_SUGGESTIONS]:
        soft = set(context.soft_404s.values())
        nearest = suggest([problem.url for problem in dead], (u for u in context.reader.live_urls() if u not in soft))
        for problem in dead:
            if problem.url in nearest:
                problem.suggestion = nearest[problem.url]
                problem.message += f"; did you mean {problem.suggestion}?"


def _start_failure(context: CheckContext) -> str | None:
    reasons = []
    refusals: dict[str, str] = context.database.get("start_refusals", {})
    for url_id in context.topology.starts:
        chain, loops = context.topology.chain(url_id)
        end = context.reader.answer(chain[-1])
        if (end.status and 200 <= end.status < 300) or (end.status is None and not end.skipped):  # or `max_pages`
            return None
        reasons.append(f"{end.url}: {'redirect loop' if loops else refusals.get(end.url) or end.describe()}")
    more = f" (and {len(reasons) - 1:,} more)" if reasons[1:] else ""
    if context.options.folder:
        more += f"; does {context.options.folder} have an index.html?"
    return f"no start URL gave a 2xx: {reasons[0]}{more}" if reasons else None
