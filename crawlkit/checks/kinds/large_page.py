"""Finds pages with more HTML than Googlebot reads."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem


@Check(
    title="Large pages",
    severity="warning",
    place="page",
    meaning="The page has more HTML than search engines read",
    reason="Googlebot stops after 2 MB, and misses the text and links that follow",
    advice="Move inline scripts, styles and images into files, or split the page",
    group="delivery",
    rank=21,
    limit=2_000_000,
    unit="bytes",
)
def large_page(context: CheckContext) -> Iterator[Problem]:
    """An indexable page has more HTML than this, uncompressed."""
    for _, url, size in context.distinct_pages(f"size > {context.limits['large_page']}", "size"):
        yield Problem(url, f"it has {size / 1000:,.0f} kB of HTML")
