"""Finds pages that share a description."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem


@Check(
    title="Duplicate descriptions",
    severity="info",
    place="page",
    meaning="Another indexable page has the same description",
    reason="The pages look alike in search results",
    advice="Describe each page on its own, or leave the description out",
    group="content",
    rank=21,
    rests_on="site",
)
def duplicate_description(context: CheckContext) -> Iterator[Problem]:
    """Another page has the same description."""
    for url, description, others in context.sharing("description"):
        yield Problem(url, f"{description!r} is also the description of {others}")
