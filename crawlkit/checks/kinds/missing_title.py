"""Finds pages without a title."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem


@Check(
    title="Missing titles",
    severity="warning",
    place="page",
    meaning="The page has no title",
    reason="Search results, tabs and screen readers have no name for the page",
    advice="Add a title that says what the page is about",
    rank=14,
    opt_in=True,
    lists_links=True,
)
def missing_title(context: CheckContext) -> Iterator[Problem]:
    """An indexable page has no title."""
    for _, url in context.distinct_pages("title ISNULL"):
        yield Problem(url, "the page has no title")
