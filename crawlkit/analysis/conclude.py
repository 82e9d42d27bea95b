"""Running every check over a crawl and storing what they conclude."""

import re
from collections.abc import Iterator
from typing import Any

from crawlkit.analysis import answers, pages, references
from crawlkit.analysis.case import Case, Draft, describe
from crawlkit.analysis.referrers import referrer_rows
from crawlkit.analysis.soft_404 import soft_404s
from crawlkit.analysis.walk import UNREACHED
from crawlkit.core import media
from crawlkit.core.links import Reason
from crawlkit.core.suggest import suggest
from crawlkit.options import Options
from crawlkit.store.results import Results

_MOST_SUGGESTIONS = 5000


def analyse(results: Results, options: Options, complete: bool) -> str | None:
    """Fill the derived tables. Returns why no start URL gave a 2xx, if none did.

    Unless the crawl is `complete`, a page that was not fetched may hold the missing link to an orphan.
    """
    case = Case(results.database, results.topology, options)
    soft = soft_404s(case)
    indexable = bytearray(case.topology.url_count + 1)
    with case.database.transaction():
        case.evidence.clear_conclusions()
        case.evidence.add_reach(_reach_rows(case, soft, indexable))
        ignored = [re.compile(pattern) for pattern in options.ignore]
        drafts = [
            draft
            for draft in _drafts(case, soft, indexable)
            if (complete or draft.kind != "orphan") and not any(rule.search(draft.url) for rule in ignored)
        ]
        drafts.sort(key=lambda draft: (draft.kind, draft.url))
        _suggest(case, drafts, set(soft.values()))
        counts = [0] * len(drafts)
        case.evidence.add_referrers(referrer_rows(case.topology, drafts, counts))
        case.evidence.add_findings(
            (number, draft.kind, draft.url, draft.message, draft.internal, draft.suggestion, count)
            for number, (draft, count) in enumerate(zip(drafts, counts, strict=True))
            if count or not (draft.forms or draft.kind == "redirect")  # those are about a link: it must exist
        )
    return _start_failure(case)


def _reach_rows(case: Case, soft: dict[int, str], indexable: bytearray) -> Iterator[tuple[Any, ...]]:
    walk, folder_mode = case.walk, bool(case.options.folder)
    wanted = _wanted_in_sitemap(case)
    for answer in case.evidence.answers():
        url_id, depth = answer.id, walk.depth[answer.id]
        if answer.status == 200:
            indexable[url_id] = url_id not in soft and not pages.why_not_indexable(answer)
            fit = indexable[url_id] and answer.internal and media.is_document(answer.content_type)
        else:
            fit = answer.skipped == Reason.LISTED
        unlinked_file = folder_mode and depth == UNREACHED and not walk.listed[url_id]
        yield (
            *(url_id, None if depth == UNREACHED else depth, walk.parent[url_id] or None),
            *(walk.parent_form[url_id] or None, walk.times_linked[url_id], walk.listed[url_id]),
            *(indexable[url_id], 1 if fit and wanted[url_id] and not unlinked_file else 0),
        )


def _wanted_in_sitemap(case: Case) -> bytearray:
    """By URL id: whether the way in which it is reached earns it a place, should it be fit for one."""
    walk = case.walk
    if case.database.get("chooses_pages"):
        wanted = bytearray(len(walk.clicked))
        for url_id in case.evidence.chosen():
            wanted[url_id] = 1
    else:
        wanted = bytearray(clicked or listed for clicked, listed in zip(walk.clicked, walk.listed, strict=True))
    for end, sources in case.redirected_from.items():
        wanted[end] = wanted[end] or any(wanted[source] for source in sources)
    return wanted


def _drafts(case: Case, soft: dict[int, str], indexable: bytearray) -> Iterator[Draft]:
    yield from answers.failures(case)
    yield from answers.redirects(case)
    yield from answers.wrong_redirects(case)
    yield from answers.endless_series(case)
    yield from references.bad_urls(case)
    yield from references.missing_anchors(case)
    yield from references.mixed_content(case)
    yield from pages.bad_html(case)
    yield from pages.entries(case, soft)
    yield from pages.sitemap_errors(case)
    for url_id, url in soft.items():
        yield Draft("soft_404", url, "answers 200 with the site's not-found page", targets=case.ways_to(url_id))
    if case.options.check_seo:
        yield from pages.titles(case, indexable)
        yield from pages.canonicals(case)


def _suggest(case: Case, drafts: list[Draft], soft: set[str]) -> None:
    dead = [
        draft
        for draft in drafts
        if draft.kind in ("broken", "soft_404")
        and draft.internal
        and case.evidence.answer(draft.targets[0]).status in (200, 404, 410)
    ][:_MOST_SUGGESTIONS]
    if dead:
        nearest = suggest([draft.url for draft in dead], (u for u in case.evidence.live_urls() if u not in soft))
        for draft in dead:
            if draft.url in nearest:
                draft.suggestion = nearest[draft.url]
                draft.message += f"; did you mean {draft.suggestion}?"


def _start_failure(case: Case) -> str | None:
    reasons = []
    refusals: dict[str, str] = case.database.get("start_refusals", {})
    for url_id in case.topology.starts:
        chain, loops = case.topology.chain(url_id)
        end = case.evidence.answer(chain[-1])
        if (end.status and 200 <= end.status < 300) or (end.status is None and not end.skipped):  # or `max_pages`
            return None
        reasons.append(f"{end.url}: {'redirect loop' if loops else refusals.get(end.url) or describe(end)}")
    more = f" (and {len(reasons) - 1:,} more)" if reasons[1:] else ""
    if case.options.folder:
        more += f"; does {case.options.folder} have an index.html?"
    return f"no start URL gave a 2xx: {reasons[0]}{more}" if reasons else None
