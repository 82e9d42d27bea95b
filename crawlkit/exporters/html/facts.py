"""The counts and charts, which cover the whole crawl even when rows are left out."""

from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import Any

from crawlkit import __version__
from crawlkit.exporters.html import limits
from crawlkit.exporters.source import StoredCrawl
from crawlkit.store.overview import Overview, Totals

_TIME_STEPS = (0, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000)  # where each bar begins, in milliseconds


def gather(source: StoredCrawl, overview: Overview, totals: Totals) -> dict[str, Any]:
    results, get = source.results, source.database.get
    by_kind = overview.count_by_kind()
    notices = sorted({*source.database.notices(), *source.notices})
    return {
        "version": __version__,
        "home": source.home_url,
        "state": source.state,
        "finishReason": get("finish_reason", "killed"),
        "failure": get("failure"),
        "startedAt": get("started_at"),
        "finishedAt": get("finished_at"),
        "hasBaseline": bool(source.options.baseline),
        "hasGraph": source.options.graph,
        "urls": totals.urls,
        "pages": totals.pages,
        "external": totals.external,
        "links": totals.links,
        "pending": results.pending_count(),
        "skipped": results.count_by_reason(),
        "statuses": overview.count_by_status(),
        "depths": list(results.count_by_depth().items()),
        "times": _times(overview.count_by_milliseconds()),
        "kinds": [
            {"name": kind, "count": by_kind[kind][0], "fresh": by_kind[kind][1]}
            | {key: getattr(check, key) for key in ("title", "severity", "place", "meaning", "reason", "advice")}
            for kind, check in source.kinds.items()
            if kind in by_kind
        ],
        "notices": notices[: limits.NOTICES],
        "noticeCount": len(notices),
    }


def _times(counts: list[tuple[int, int]]) -> dict[str, Any] | None:
    if not counts:
        return None
    bars = [0] * len(_TIME_STEPS)
    for milliseconds, count in counts:
        bars[max(bisect_right(_TIME_STEPS, milliseconds) - 1, 0)] += count
    running = list(accumulate(count for _, count in counts))
    median, p95 = (counts[bisect_left(running, share * running[-1])][0] for share in (0.5, 0.95))
    return {"steps": _TIME_STEPS, "counts": bars, "median": median, "p95": p95}
