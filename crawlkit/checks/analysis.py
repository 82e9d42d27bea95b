"""Running every check over a crawl and storing what they conclude."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from crawlkit.checks.check import Check
from crawlkit.checks.context import CheckContext
from crawlkit.checks.findings import store_findings
from crawlkit.checks.kinds import KINDS
from crawlkit.checks.kinds.soft_404 import not_found_pages
from crawlkit.checks.page_facts import store_page_facts
from crawlkit.outcomes import Reason
from crawlkit.parsing import media
from crawlkit.store.walk import UNREACHED


def analyse(context: CheckContext, checks: Mapping[str, Check], is_ignored: Callable[[str], bool]) -> str | None:
    """Fill the derived tables. Returns why no start URL gave a 2xx, if none did."""
    database = context.database
    context.soft_404s = not_found_pages(context)
    context.limits = {kind: check.limit for kind, check in {**KINDS, **checks}.items()}
    with database.transaction():
        database.replace_rows("reach", _reach_rows(context))
        store_page_facts(context)
        store_findings(context, checks, is_ignored)
        for kind, check in KINDS.items():
            if check.notice and kind not in checks and any(check.find(context)):
                database.add_notice(check.notice)
        custom = [check.description() for kind, check in checks.items() if kind not in KINDS]
        database.set(checked=sorted(checks), custom_checks=custom)
    return _start_failure(context)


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
