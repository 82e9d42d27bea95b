"""The counts and charts, which cover the whole crawl even when rows are left out."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from crawlkit import __version__
from crawlkit.checks.tasks import LEADING
from crawlkit.exporters.html import limits
from crawlkit.exporters.html.rows import UrlTable
from crawlkit.exporters.source import StoredCrawl
from crawlkit.exporters.summary import count_by_depth
from crawlkit.exporters.unchecked import sentence, unchecked
from crawlkit.store.database import Database, State
from crawlkit.urls.outcomes import Reason

_TIME_STEPS = (0, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000)  # where each bar begins, in milliseconds
_LIMITS = ("max_pages", Reason.MAX_DEPTH, Reason.MAX_VARIANTS)  # they stop a crawl before the end of the site


def gather(source: StoredCrawl, table: UrlTable) -> dict[str, Any]:
    totals = table.totals
    results = source.results
    database = source.database
    get = database.get
    has_baseline = bool(source.options.baseline)
    not_checked = unchecked(source)
    is_limited = get("blind_start", False) or any(group.reason in _LIMITS for group in not_checked)
    uncompared = results.uncompared_kinds()
    notices = sorted({*source.database.notices(), *source.notices})
    statuses = database.execute("SELECT status, count(*) FROM answer GROUP BY 1 ORDER BY 1").fetchall()
    return {
        "version": __version__,
        "home": source.home_url,
        "state": source.state,
        "finishReason": get("finish_reason", "killed"),
        "failure": get("failure"),
        "startedAt": get("started_at"),
        "finishedAt": get("finished_at"),
        "cutShort": source.state is not State.FINISHED or is_limited,
        "selection": source.selection.describe(),
        "hasBaseline": has_baseline,
        "fixedCount": source.fixed_count() if has_baseline else None,
        "fixedPlaceCount": database.value("SELECT count(*) FROM fixed_place"),
        "leadingTasks": LEADING,
        "uncomparedCount": sum(count for kind, count in results.count_by_kind().items() if kind in uncompared),
        "hasGraph": source.options.graph,
        "urls": totals.urls,
        "pages": totals.pages,
        "external": totals.external,
        "links": totals.links,
        "pending": results.pending_count(),
        "unchecked": [(group.words, group.urls) for group in not_checked],
        "uncheckedSentence": sentence(not_checked),
        "statuses": [(status, count, table.marks.accepted_counts[status]) for status, count in statuses],
        "depths": list(count_by_depth(database).items()),
        "times": _times(database),
        "kinds": list(_kinds(source, has_baseline)),
        "notices": notices[: limits.NOTICES],
        "noticeCount": len(notices),
    }


def _kinds(source: StoredCrawl, has_baseline: bool) -> Iterator[dict[str, Any]]:
    """Describe the kinds that were looked for, with findings or without."""
    rows = source.database.execute("SELECT kind, count(*), sum(is_new) FROM finding GROUP BY 1")
    by_kind = {kind: (count, new) for kind, count, new in rows}
    for kind, check in source.kinds.items():
        if kind in by_kind or (kind in source.checked and source.selection.includes(kind)):
            count, new = by_kind.get(kind, (0, 0))
            described = {key: getattr(check, key) for key in ("title", "severity", "meaning", "reason", "advice")}
            yield {"name": kind, "count": count, "fresh": new if has_baseline else 0, **described}


def _times(database: Database) -> dict[str, Any] | None:
    """Chart the response times of the URLs that answered."""
    query = """SELECT CAST(seconds * 1000 + 0.5 AS INTEGER), count(*) FROM answer
               WHERE status != -1 GROUP BY 1 ORDER BY 1"""
    counts = database.execute(query).fetchall()
    if not counts:
        return None
    bars = [0] * len(_TIME_STEPS)
    for milliseconds, count in counts:
        bars[max(bisect_right(_TIME_STEPS, milliseconds) - 1, 0)] += count
    running = list(accumulate(count for _, count in counts))
    median, p95 = (counts[bisect_left(running, share * running[-1])][0] for share in (0.5, 0.95))
    return {"steps": _TIME_STEPS, "counts": bars, "median": median, "p95": p95}
