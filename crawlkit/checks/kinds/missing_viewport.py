from collections.abc import Iterator

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext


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
    for _, url in context.reader.pages_without("viewport"):
        yield Problem(url, "the page has no viewport meta tag")
