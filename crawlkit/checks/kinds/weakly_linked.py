"""Finds pages that search engines have no good link to."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.checks.views import AUDITED


@Check(
    title="Weakly linked pages",
    severity="info",
    place="page",
    meaning="Only nofollow links or unindexable pages lead to the page",
    reason="Search engines may never reach it, and rank it low",
    advice="Link to it from a related page that is indexable",
    group="links",
    rank=25,
    lists_links=True,
    rests_on="site",
)
def weakly_linked(context: CheckContext) -> Iterator[Problem]:
    """Every link to an indexable page is `nofollow`, or on a page that is not indexable."""
    if not context.complete:  # a page that was not fetched may hold the link
        return
    starts = {context.route(url_id)[-1] for url_id in context.starts}
    good_links = context.link_graph.sums(indexable for _, _, indexable in context.pages(columns="indexable"))
    pages = context.pages(columns=f"{AUDITED} AND linking_pages")
    for (url_id, url, is_judged), count in zip(pages, good_links, strict=True):
        if is_judged and not count and url_id not in starts:
            yield Problem(url, "only nofollow links or unindexable pages lead to it")
