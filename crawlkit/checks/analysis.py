"""Analyses a crawl that has ended: the facts about its pages, the findings, and the notices."""

from collections.abc import Callable, Mapping

from crawlkit.checks.check import Check
from crawlkit.checks.context import CheckContext
from crawlkit.checks.coverage import note_blind_starts, note_skipped_actions, note_unchecked_sources
from crawlkit.checks.findings import store_findings
from crawlkit.checks.kinds import KINDS
from crawlkit.checks.page_facts import store_page_facts, store_reach
from crawlkit.checks.probes import not_found_pages
from crawlkit.store.reader import CrawlReader
from crawlkit.store.topology import Topology
from crawlkit.text import without_surrogates
from crawlkit.urls.outcomes import Fault


def analyse(context: CheckContext, checks: Mapping[str, Check], is_ignored: Callable[[str], bool]) -> str | None:
    """Fill the derived tables. Returns why no start URL gave a 2xx, if none did."""
    database = context.database
    context.soft_404s = not_found_pages(context)
    context.limits = {kind: check.limit for kind, check in {**KINDS, **checks}.items()}
    with database.transaction():
        store_reach(context)
        store_page_facts(context)
        store_findings(context, checks, is_ignored)
        for kind, check in KINDS.items():
            if check.notice and kind not in checks and any(check.find(context)):
                context.notices.append(check.notice)
        note_skipped_actions(context)
        note_unchecked_sources(context)
        note_blind_starts(context)
        for notice in context.notices:
            database.add_notice(without_surrogates(str(notice)))
        custom = [check.declaration() for kind, check in checks.items() if kind not in KINDS]
        database.set(checked=sorted(checks.keys() - context.unchecked), custom_checks=custom)
    failure = start_failure(context.topology)
    return context.input.explain_failure(failure) if failure else None


def start_failure(topology: Topology) -> str | None:
    """Say why no start URL gave a 2xx, if none did."""
    reader = CrawlReader(topology.database)
    refusals: dict[str, str] = topology.database.get("start_refusals", {})
    reasons = []
    for url_id in topology.starts:
        chain, loops = topology.chain(url_id)
        end = reader.response(chain[-1])
        if end.status and 200 <= end.status < 300 and end.fault in (None, Fault.UNFINISHED):
            return None
        # `max_pages` came first, or an earlier run has requested it.
        if end.status is None and (not end.skipped or topology.database.get("from_jobdir")):
            return None
        reasons.append(f"{end.url}: {'redirect loop' if loops else refusals.get(end.url) or end.describe()}")
    if not reasons:
        return None
    more = f" (and {len(reasons) - 1:,} more)" if len(reasons) > 1 else ""
    return f"no start URL gave a 2xx: {reasons[0]}{more}"
