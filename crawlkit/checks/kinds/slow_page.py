"""Finds pages that were slow to arrive."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem


@Check(
    title="Slow pages",
    severity="warning",
    place="page",
    meaning="The server was slow to send the page",
    reason="Visitors leave, and search engines crawl less of the site",
    advice="Cache the page, or find what takes the time",
    group="delivery",
    rank=22,
    limit=800,
    unit="ms",
)
def slow_page(context: CheckContext) -> Iterator[Problem]:
    """A page took longer than this to arrive. The crawl's own load counts, so lower `concurrency` to be sure."""
    query = "SELECT url, seconds FROM pages JOIN resources USING (url) WHERE seconds > ?"
    for url, seconds in context.query(query, context.limits["slow_page"] / 1000):
        yield Problem(url, f"it took {seconds * 1000:,.0f} ms")
