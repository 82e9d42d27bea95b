"""Running every check over a crawl and storing what they conclude."""

import re
from collections.abc import Iterator
from typing import Any

from crawlkit.checks import answers, pages, references
from crawlkit.checks.context import CheckContext, Draft, describe
from crawlkit.checks.referrers import referrer_rows
from crawlkit.checks.soft_404 import soft_404s
from crawlkit.links.suggest import suggest
from crawlkit.options import Options
from crawlkit.outcomes import Reason
from crawlkit.parsing import media
from crawlkit.store.results import Results
from crawlkit.store.walk import UNREACHED

_MOST_SUGGESTIONS = 5000


def analyse(results: Results, options: Options, complete: bool) -> str | None:
    """Fill the derived tables. Returns why no start URL gave a 2xx, if none did.

    Unless the crawl is `complete`, a page that was not fetched may hold the missing link to an orphan.
    """
    context = CheckContext(results.database, results.topology, options)
    soft = soft_404s(context)
    indexable = bytearray(context.topology.url_count + 1)
    with context.database.transaction():
        context.evidence.clear_conclusions()
        context.evidence.add_reach(_reach_rows(context, soft, indexable))
        ignored = [re.compile(pattern) for pattern in options.ignore]
        drafts = [
            draft
            for draft in _drafts(context, soft, indexable)
            if (complete or draft.kind != "orphan") and not any(rule.search(draft.url) for rule in ignored)
        ]
        drafts.sort(key=lambda draft: (draft.kind, draft.url))
        _suggest(context, drafts, set(soft.values()))
        counts = [0] * len(drafts)
        context.evidence.add_referrers(referrer_rows(context.topology, drafts, counts))
        context.evidence.add_findings(
            (number, draft.kind, draft.url, draft.message, draft.internal, draft.suggestion, count)
            for number, (draft, count) in enumerate(zip(drafts, counts, strict=True))
            if count or not (draft.forms or draft.kind == "redirect")  # those are about a link: it must exist
        )
    return _start_failure(context)


def _reach_rows(context: CheckContext, soft: dict[int, str], indexable: bytearray) -> Iterator[tuple[Any, ...]]:
    walk, folder_mode = context.walk, bool(context.options.folder)
    wanted = _wanted_in_sitemap(context)
    for answer in context.evidence.answers():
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


def _wanted_in_sitemap(context: CheckContext) -> bytearray:
    """By URL id: whether the way in which it is reached earns it a place, should it be fit for one."""
    walk = context.walk
    if context.database.get("chooses_pages"):
        wanted = bytearray(len(walk.clicked))
        for url_id in context.evidence.chosen():
            wanted[url_id] = 1
    else:
        wanted = bytearray(clicked or listed for clicked, listed in zip(walk.clicked, walk.listed, strict=True))
    for end, sources in context.redirected_from.items():
        wanted[end] = wanted[end] or any(wanted[source] for source in sources)
    return wanted


def _drafts(context: CheckContext, soft: dict[int, str], indexable: bytearray) -> Iterator[Draft]:
    yield from answers.failures(context)
    yield from answers.redirects(context)
    yield from answers.wrong_redirects(context)
    yield from answers.endless_series(context)
    yield from references.bad_urls(context)
    yield from references.missing_anchors(context)
    yield from references.mixed_content(context)
    yield from pages.bad_html(context)
    yield from pages.entries(context, soft)
    yield from pages.sitemap_errors(context)
    for url_id, url in soft.items():
        yield Draft("soft_404", url, "answers 200 with the site's not-found page", targets=context.ways_to(url_id))
    if context.options.check_seo:
        yield from pages.titles(context, indexable)
        yield from pages.canonicals(context)


def _suggest(context: CheckContext, drafts: list[Draft], soft: set[str]) -> None:
    dead = [
        draft
        for draft in drafts
        if draft.kind in ("broken", "soft_404")
        and draft.internal
        and context.evidence.answer(draft.targets[0]).status in (200, 404, 410)
    ][:_MOST_SUGGESTIONS]
    if dead:
        nearest = suggest([draft.url for draft in dead], (u for u in context.evidence.live_urls() if u not in soft))
        for draft in dead:
            if draft.url in nearest:
                draft.suggestion = nearest[draft.url]
                draft.message += f"; did you mean {draft.suggestion}?"


def _start_failure(context: CheckContext) -> str | None:
    reasons = []
    refusals: dict[str, str] = context.database.get("start_refusals", {})
    for url_id in context.topology.starts:
        chain, loops = context.topology.chain(url_id)
        end = context.evidence.answer(chain[-1])
        if (end.status and 200 <= end.status < 300) or (end.status is None and not end.skipped):  # or `max_pages`
            return None
        reasons.append(f"{end.url}: {'redirect loop' if loops else refusals.get(end.url) or describe(end)}")
    more = f" (and {len(reasons) - 1:,} more)" if reasons[1:] else ""
    if context.options.folder:
        more += f"; does {context.options.folder} have an index.html?"
    return f"no start URL gave a 2xx: {reasons[0]}{more}" if reasons else None
