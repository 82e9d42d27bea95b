"""Finds pages without a main heading."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem


@Check(
    title="Missing headings",
    severity="warning",
    place="page",
    meaning="The page has no h1 heading",
    reason="Readers, screen readers and search engines use it to tell what the page is about",
    advice="Make the page's main heading an h1",
    group="content",
    rank=24,
    reads="markup",
)
def missing_h1(context: CheckContext) -> Iterator[Problem]:
    """There is no `h1` with text or a labelled image in it."""
    for url in context.pages_without("h1"):
        yield Problem(url, "the page has no h1")
