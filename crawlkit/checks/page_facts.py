"""What the whole crawl says about each page: why it is not indexable, who links to it, and its link score."""

from itertools import repeat

from crawlkit.checks.context import CheckContext
from crawlkit.links.link import NOFOLLOW
from crawlkit.store.link_graph import LinkGraph


def store_page_facts(context: CheckContext) -> None:
    """Fill `page_fact`, once `reach` is filled."""
    reader, followed = context.reader, context.link_graph
    page_ids, every = followed.page_ids, followed
    if any(flags & NOFOLLOW for flags in set(context.topology.link_flags)):
        every = LinkGraph(context.topology, page_ids, with_nofollow=True)
    reasons = (
        None if indexable else reader.answer(url_id).why_not_indexable() or "a soft 404"
        for url_id, _, indexable in reader.pages("TRUE", "indexable")
    )
    scores = followed.scores()
    linking = map(round, every.sums(repeat(1, len(page_ids))))
    rows = zip(page_ids, reasons, linking, scores, strict=True)
    context.database.replace_rows("page_fact", rows)
