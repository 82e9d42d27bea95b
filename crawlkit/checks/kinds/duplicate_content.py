"""Pages whose main text is nearly the same."""

from collections.abc import Iterator

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext
from crawlkit.parsing.near_duplicates import PREFIX, near_duplicates
from crawlkit.text import counted


@Check(
    title="Duplicate content",
    severity="warning",
    place="page",
    meaning="The main text is nearly the same as another page's",
    reason="The pages compete in search, and only one of them is shown",
    advice="Merge the pages, or make one the canonical of the others",
    group="content",
    rests_on="site",
    rank=19,
    reads="text",
    limit=90,
    unit="%",
)
def duplicate_content(context: CheckContext) -> Iterator[Problem]:
    """The [main text](#facts-about-pages) is at least this much the same as another page's. Each page of the group is
    reported.
    """
    condition = f"text_signature GLOB '{PREFIX}*'"
    if unchecked := sum(1 for _ in context.distinct_pages(f"NOT {condition}")):
        pages = counted(unchecked, "page")
        context.notices.append(f"duplicate_content could not check {pages} that an earlier crawlkit read; crawl again")
    page_ids = [url_id for url_id, _ in context.distinct_pages(condition)]
    signatures = (signature for _, _, signature in context.distinct_pages(condition, "text_signature"))
    for page, other, likeness in near_duplicates(signatures, context.limits["duplicate_content"] / 100):
        url = context.topology.url(page_ids[page])
        other_url = context.topology.url(page_ids[other])
        yield Problem(url, f"its main text is about {likeness:.0%} the same as that of {other_url}")
