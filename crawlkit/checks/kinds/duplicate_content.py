from collections.abc import Iterator

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext


@Check(
    title="Duplicate content",
    severity="warning",
    place="page",
    meaning="The main text is nearly the same as another page's",
    reason="The pages compete in search, and only one of them is shown",
    advice="Merge the pages, or make one the canonical of the others",
    group="content",
    rank=19,
    reads="text",
    limit=90,
    unit="%",
)
def duplicate_content(context: CheckContext) -> Iterator[Problem]:
    """The [main text](#facts-about-pages) is at least this much the same as another page's. Each page of the group is
    reported.
    """
    from crawlkit.parsing.minhash import near_duplicates

    condition = "text_signature NOTNULL"
    page_ids = [url_id for url_id, _ in context.distinct_pages(condition)]
    signatures = (signature for _, _, signature in context.distinct_pages(condition, "text_signature"))
    for page, other, likeness in near_duplicates(signatures, context.limits["duplicate_content"] / 100):
        url, other_url = context.topology.url(page_ids[page]), context.topology.url(page_ids[other])
        yield Problem(url, f"its main text is about {likeness:.0%} the same as that of {other_url}")
