"""What the whole crawl says about each URL: how it is reached, whether it is indexable, and how well it is linked."""

from collections.abc import Iterator
from itertools import repeat

from crawlkit.checks.context import CheckContext, Row
from crawlkit.checks.views import view_ids
from crawlkit.sitemap.pages import sitemap_pages
from crawlkit.store.link_graph import LinkGraph
from crawlkit.store.reader import StoredResponse
from crawlkit.store.walk import UNREACHED
from crawlkit.urls.link import NOFOLLOW


def store_reach(context: CheckContext) -> None:
    """Fill `context.indexable` and the table `reach`."""
    for response in context.reader.responses():
        if response.status == 200:
            context.indexable[response.id] = not _why_not_indexable(context, response)
    context.database.replace_rows("reach", _reach_rows(context))


def _reach_rows(context: CheckContext) -> Iterator[Row]:
    walk = context.walk
    published = sitemap_pages(context)
    for url_id in range(1, context.topology.url_count + 1):
        depth = walk.depth[url_id]
        yield (
            url_id,
            None if depth == UNREACHED else depth,
            walk.parent[url_id] or None,
            walk.parent_link[url_id] or None,
            walk.times_linked[url_id],
            walk.listed[url_id],
            context.indexable[url_id],
            published[url_id],
        )


def store_page_facts(context: CheckContext) -> None:
    """Fill the tables `page_fact` and `view_page`, once `reach` is filled."""
    context.database.replace_rows("view_page", ())
    context.database.write("INSERT OR IGNORE INTO view_page VALUES (?)", zip(view_ids(context)))
    page_ids = context.link_graph.page_ids
    all_links = context.link_graph
    if any(flags & NOFOLLOW for flags in set(context.topology.link_flags)):
        all_links = LinkGraph(context.topology, page_ids, with_nofollow=True)
    reasons = (
        None if indexable else _why_not_indexable(context, context.response(url_id))
        for url_id, _, indexable in context.pages(columns="indexable")
    )
    scores = context.link_graph.scores()
    linking_pages = map(round, all_links.sums(repeat(1, len(page_ids))))
    context.database.replace_rows("page_fact", zip(page_ids, reasons, linking_pages, scores, strict=True))


def _why_not_indexable(context: CheckContext, response: StoredResponse) -> str | None:
    if reason := response.why_not_indexable():
        return reason
    if context.is_forbidden(response.id):
        return "forbidden to Googlebot by robots.txt"
    if context.host and context.walk.depth[response.id] == UNREACHED and context.host.is_not_found_page(response.url):
        return "the site's 404 page"
    return "a soft 404" if response.id in context.soft_404s else None
