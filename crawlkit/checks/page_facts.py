"""What the whole crawl says about each page: why it is not indexable, who links to it, and its link score."""

from crawlkit.checks.context import CheckContext
from crawlkit.links.link import NOFOLLOW
from crawlkit.store.link_graph import LinkGraph


def store_page_facts(context: CheckContext) -> None:
    """Fill `page_fact`, once `reach` is filled."""
    reader, followed = context.reader, context.link_graph
    page_ids, every = followed.page_ids, followed
    if any(flags & NOFOLLOW for flags in set(context.topology.link_flags)):
        every = LinkGraph(context.topology, page_ids, with_nofollow=True)
    reasons = {
        url_id: reader.answer(url_id).why_not_indexable() or "a soft 404" for url_id, _ in reader.pages("NOT indexable")
    }
    linking = map(round, every.sums([1] * len(page_ids)))
    rows = zip(page_ids, map(reasons.get, page_ids), linking, followed.scores(), strict=True)
    context.database.replace_rows("page_fact", rows)
