"""Running every check over a crawl and storing what they conclude."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from crawlkit.checks.check import Check
from crawlkit.checks.context import CheckContext
from crawlkit.checks.coverage import note_blind_starts, note_skipped_actions
from crawlkit.checks.findings import store_findings
from crawlkit.checks.kinds import KINDS
from crawlkit.checks.kinds.soft_404 import not_found_pages
from crawlkit.checks.page_facts import store_page_facts, why_not_indexable
from crawlkit.sitemap.pages import sitemap_pages
from crawlkit.store.reader import CrawlReader
from crawlkit.store.topology import Topology
from crawlkit.store.walk import UNREACHED
from crawlkit.urls.outcomes import Fault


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
                context.notices.append(check.notice)
        note_skipped_actions(context)
        note_blind_starts(context)
        for notice in context.notices:
            database.add_notice(notice)
        custom = [check.declaration() for kind, check in checks.items() if kind not in KINDS]
        database.set(checked=sorted(checks), custom_checks=custom)
    failure = start_failure(context.topology)
    if failure and context.options.folder:
        return f"{failure}; does {context.options.folder} have an index.html?"
    return failure


def _reach_rows(context: CheckContext) -> Iterator[tuple[Any, ...]]:
    walk, indexable = context.walk, context.indexable
    for answer in context.reader.answers():
        if answer.status == 200:
            indexable[answer.id] = not why_not_indexable(context, answer)
    published = sitemap_pages(context)
    for url_id in range(1, len(indexable)):
        depth = walk.depth[url_id]
        yield (
            *(url_id, None if depth == UNREACHED else depth, walk.parent[url_id] or None),
            *(walk.parent_link[url_id] or None, walk.times_linked[url_id], walk.listed[url_id]),
            *(indexable[url_id], published[url_id]),
        )


def start_failure(topology: Topology) -> str | None:
    """Why no start URL gave a 2xx, if none did."""
    reasons, reader = [], CrawlReader(topology.database)
    refusals: dict[str, str] = topology.database.get("start_refusals", {})
    for url_id in topology.starts:
        chain, loops = topology.chain(url_id)
        end = reader.answer(chain[-1])
        answered = end.status and 200 <= end.status < 300 and end.fault in (None, Fault.UNFINISHED)
        if answered or (end.status is None and not end.skipped):  # or `max_pages`
            return None
        if end.status is None and topology.database.get("from_jobdir"):  # an earlier run has requested it
            return None
        reasons.append(f"{end.url}: {'redirect loop' if loops else refusals.get(end.url) or end.describe()}")
    more = f" (and {len(reasons) - 1:,} more)" if reasons[1:] else ""
    return f"no start URL gave a 2xx: {reasons[0]}{more}" if reasons else None
