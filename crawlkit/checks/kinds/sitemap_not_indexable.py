"""Finds sitemap entries that cannot be indexed."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.urls.outcomes import Reason


@Check(
    title="Listed but not indexable",
    severity="warning",
    place="sitemap",
    meaning="A sitemap lists a URL that is not an indexable 200",
    reason="Search engines trust a sitemap less when its entries cannot be indexed",
    advice="Take the URL out of the sitemap, or make it indexable",
    rank=12,
    opt_in=True,
)
def sitemap_not_indexable(context: CheckContext) -> Iterator[Problem]:
    """A sitemap from `sitemap_sources` lists a URL that is not an indexable 200."""
    for (url_id,) in context.query("SELECT url_id FROM reach WHERE listed"):
        response = context.response(url_id)
        why = "a soft 404" if url_id in context.soft_404s else response.why_not_indexable()
        if not why and context.is_forbidden(url_id):
            why = "forbidden to Googlebot by robots.txt"
        if why and (response.status or response.skipped == Reason.ROBOTS):
            message = f"a sitemap lists it, but it is not indexable: {why}"
            yield Problem(response.url, message, internal=response.url in context.scope, targets=[url_id])
