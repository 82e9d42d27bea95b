"""Finds pages that no link reaches."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.urls.link import CLICKABLE
from crawlkit.urls.outcomes import Reason

_UNREACHED = """SELECT id, url, listed, id IN (SELECT target_id FROM link WHERE tag = 'folder')
                FROM reach JOIN answer USING (url_id) JOIN url ON id = url_id
                WHERE depth ISNULL AND status = 200 AND internal AND NOT refreshes"""
_REFRESHES_LATER = f"""SELECT 1 FROM link_list, json_each(link_ids) CROSS JOIN link ON link.id = value
                       WHERE url_id = ? AND tag = 'meta' AND flags & {CLICKABLE}"""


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
    refreshes to another is exempt. So are, in `folder`, 404 pages and pages that a rewrite serves. A crawl that was
    interrupted or reached `max_pages` reports none.
    """
    if not context.complete:  # a page that was not fetched may hold the missing link, as may one beyond max_depth
        return
    cut_short = any(context.query("SELECT 1 FROM urls WHERE reason = ? AND depth NOTNULL", Reason.MAX_DEPTH))
    unreached = f"no chain of links{' within max_depth' if cut_short else ''} reaches it"
    for url_id, url, listed, in_folder in context.query(_UNREACHED):
        if context.host and context.host.needs_no_link(url):
            continue
        if listed:
            yield Problem(url, f"a sitemap lists it, but {unreached}", targets=[url_id])
        elif in_folder and not any(context.query(_REFRESHES_LATER, url_id)):
            yield Problem(url, f"it is in the folder, but {unreached}", targets=[url_id])
