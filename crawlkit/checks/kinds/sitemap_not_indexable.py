from collections.abc import Iterator

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext
from crawlkit.urls.outcomes import Reason


@Check(
    title="Listed but not indexable",
    severity="warning",
    place="sitemap",
    meaning="A sitemap lists a URL that is not an indexable 200",
    reason="Search engines trust a sitemap less when its entries cannot be indexed",
    advice="Take the URL out of the sitemap, or make it indexable",
    rank=12,
    option="check_seo",
)
def sitemap_not_indexable(context: CheckContext) -> Iterator[Problem]:
    """A sitemap from `sitemap_sources` lists a URL that is not an indexable 200."""
    for answer in context.answers_of(context.walk.listed):
        why = "a soft 404" if answer.id in context.soft_404s else answer.why_not_indexable()
        if why and (answer.status or answer.skipped == Reason.ROBOTS):
            message = f"a sitemap lists it, but it is not indexable: {why}"
            yield Problem(answer.url, message, answer.url in context.scope, [answer.id])
