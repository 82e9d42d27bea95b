"""What the whole crawl says about each page: why it is not indexable, who links to it, and its link score."""

from itertools import repeat

from crawlkit.checks.context import CheckContext
from crawlkit.store.link_graph import LinkGraph
from crawlkit.store.reader import Answer
from crawlkit.store.walk import UNREACHED
from crawlkit.urls.link import NOFOLLOW


def why_not_indexable(context: CheckContext, answer: Answer) -> str | None:
    if reason := answer.why_not_indexable():
        return reason
    if context.host and context.walk.depth[answer.id] == UNREACHED and context.host.is_not_found_page(answer.url):
        return "the site's 404 page"
    return "a soft 404" if answer.id in context.soft_404s else None


def store_page_facts(context: CheckContext) -> None:
    """Fill `page_fact`, once `reach` is filled."""
    reader, followed = context.reader, context.link_graph
    page_ids, every = followed.page_ids, followed
    if any(flags & NOFOLLOW for flags in set(context.topology.link_flags)):
        every = LinkGraph(context.topology, page_ids, with_nofollow=True)
    reasons = (
        None if indexable else why_not_indexable(context, reader.answer(url_id))
        for url_id, _, indexable in reader.pages("TRUE", "indexable")
    )
    scores = followed.scores()
    linking = map(round, every.sums(repeat(1, len(page_ids))))
    rows = zip(page_ids, reasons, linking, scores, strict=True)
    context.database.replace_rows("page_fact", rows)
