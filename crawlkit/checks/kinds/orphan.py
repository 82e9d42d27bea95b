from collections.abc import Iterator

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext
from crawlkit.store.walk import UNREACHED
from crawlkit.urls.link import CLICKABLE
from crawlkit.urls.outcomes import Reason


@Check(
    title="Orphan pages",
    severity="warning",
    place="page",
    meaning="A sitemap lists the page, but no chain of links reaches it",
    reason="Visitors cannot find the page, and search engines rank it low",
    advice="Link to it from a related page, or remove it",
    rank=13,
    rests_on="site",
)
def orphan(context: CheckContext) -> Iterator[Problem]:
    """A page that is in a sitemap or in `folder` answers 200, but no chain of links reaches it. A page that only
    refreshes to another is exempt. So are, in `folder`, 404 pages and pages that `_redirects` serves. A crawl that was
    interrupted or reached `max_pages` reports none.
    """
    if not context.complete:  # a page that was not fetched may hold the missing link, as may one beyond max_depth
        return
    walk, files = context.walk, _pages_in_folder(context)
    cut_short = any(walk.depth[url_id] != UNREACHED for url_id, _ in context.reader.skipped(Reason.MAX_DEPTH))
    unreached = f"no chain of links{' within max_depth' if cut_short else ''} reaches it"
    for answer in context.answers_of(walk.listed_or_in_folder):
        is_unreached = answer.status == 200 and answer.internal and walk.depth[answer.id] == UNREACHED
        if not is_unreached or answer.refreshes or (context.host and context.host.needs_no_link(answer.url)):
            continue
        if walk.listed[answer.id] or answer.id in files:
            where = "a sitemap lists it" if walk.listed[answer.id] else "it is in the folder"
            yield Problem(answer.url, f"{where}, but {unreached}", targets=[answer.id])


def _pages_in_folder(context: CheckContext) -> set[int]:
    """Less the stubs that send a visitor on, at once or after a while."""
    if not context.options.folder:
        return set()
    refreshes = {
        link_id for (link_id,) in context.query("SELECT id FROM link WHERE tag = 'meta' AND flags & ?", CLICKABLE)
    }
    listed = (url_id for (url_id,) in context.query("SELECT target_id FROM link WHERE tag = 'folder'"))
    return {url_id for url_id in listed if refreshes.isdisjoint(context.topology.link_ids_on(url_id))}
