"""Finds pages that are many clicks from the start."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.text import counted


@Check(
    title="Deep pages",
    severity="info",
    place="page",
    meaning="The page is many clicks from the start",
    reason="Visitors seldom get that far, and search engines visit it less",
    advice="Link to it from a page nearer the start",
    group="links",
    rank=26,
    limit=4,
    unit="clicks",
    rests_on="site",
)
def deep_page(context: CheckContext) -> Iterator[Problem]:
    """An indexable page is more than this far from a start URL."""
    for _, url, depth in context.distinct_pages(f"depth > {context.limits['deep_page']}", "depth"):
        yield Problem(url, f"it is {counted(depth, 'click')} from the start")
