from collections.abc import Iterator

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext
from crawlkit.links import traps
from crawlkit.outcomes import Reason


@Check(
    title="Crawler traps",
    severity="warning",
    place="link",
    meaning="The URL looks like part of an endless series",
    reason="Search engines spend their visits on it instead of on real pages",
    advice="Correct the link that starts the series, or forbid the series in robots.txt",
    rank=10,
)
def trap(context: CheckContext) -> Iterator[Problem]:
    """The URL looks like part of an [endless series](crawling.md#filters-and-traps), and was not requested."""
    reported: dict[str, str] = context.database.get("traps", {})
    for url_id, url in context.reader.skipped(Reason.TRAP):
        message = traps.trap_in(url) or reported.get(url, "part of an endless series")
        yield Problem(url, message, url in context.scope, context.ways_to(url_id))
