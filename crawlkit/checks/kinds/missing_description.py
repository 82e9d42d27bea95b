"""Finds pages without a description."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem


@Check(
    title="Missing descriptions",
    severity="info",
    place="page",
    meaning="The page has no meta description",
    reason="Search results show whatever text the search engine picks",
    advice="Add a meta description of a sentence or two",
    group="content",
    rank=20,
)
def missing_description(context: CheckContext) -> Iterator[Problem]:
    """There is no `<meta name="description">`, or it is empty."""
    for _, url in context.distinct_pages("description ISNULL"):
        yield Problem(url, "the page has no description")
