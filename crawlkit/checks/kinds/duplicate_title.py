"""Finds pages that share a title."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem


@Check(
    title="Duplicate titles",
    severity="warning",
    place="page",
    meaning="Another indexable page has the same title",
    reason="The pages look alike in search results and compete with each other",
    advice="Give each page its own title, or make one the canonical of the others",
    rank=15,
    opt_in=True,
    lists_links=True,
    rests_on="site",
)
def duplicate_title(context: CheckContext) -> Iterator[Problem]:
    """An indexable page has the title of another."""
    for url, title, others in context.sharing("title"):
        yield Problem(url, f"{title!r} is also the title of {others}")
