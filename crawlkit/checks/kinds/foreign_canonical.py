"""Finds canonical URLs on another site."""

from collections.abc import Iterator

from crawlkit import urls
from crawlkit.checks import Check, CheckContext, Problem


@Check(
    title="Canonicals on another site",
    severity="warning",
    place="page",
    meaning="The canonical URL is on another site",
    reason="Search engines list the other site instead of this page",
    advice="Point the canonical at this site, unless the page is a copy on purpose",
    group="indexing",
    rank=11,
)
def foreign_canonical(context: CheckContext) -> Iterator[Problem]:
    """The canonical URL is on a host that is not in scope."""
    for _, url, canonical in context.pages("status = 200 AND NOT noindex AND canonical != url", "canonical"):
        if urls.site(canonical) != urls.site(url) and canonical not in context.scope:
            yield Problem(url, f"its canonical URL is {canonical}")
