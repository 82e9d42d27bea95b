"""Finds pages without a viewport tag."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem


@Check(
    title="Missing viewport",
    severity="warning",
    place="page",
    meaning="The page has no viewport tag",
    reason="Phones show it zoomed out, as a desktop page",
    advice="Add a viewport meta tag with width=device-width",
    group="content",
    rank=23,
    reads="markup",
)
def missing_viewport(context: CheckContext) -> Iterator[Problem]:
    """There is no `<meta name="viewport">`."""
    for url in context.pages_without("viewport"):
        yield Problem(url, "the page has no viewport meta tag")
