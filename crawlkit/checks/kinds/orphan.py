from collections.abc import Iterator

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext
from crawlkit.outcomes import Reason
from crawlkit.store.walk import UNREACHED


@Check(
    title="Orphan pages",
    severity="warning",
    place="page",
    meaning="A sitemap lists the page, but no chain of links reaches it",
    reason="Visitors cannot find the page, and search engines rank it low",
    advice="Link to it from a related page, or remove it",
    rank=13,
)
def orphan(context: CheckContext) -> Iterator[Problem]:
    """A page that a sitemap lists, or that is in `folder`, answers 200, but no chain of links reaches it."""
    if not context.complete:  # a page that was not fetched may hold the missing link, as may one beyond max_depth
        return
    walk = context.walk
    cut_short = any(walk.depth[url_id] != UNREACHED for url_id, _ in context.reader.skipped(Reason.MAX_DEPTH))
    unreached = f"no chain of links{' within max_depth' if cut_short else ''} reaches it"
    for answer in context.answers_of(walk.listed_or_in_folder):
        if answer.status == 200 and answer.internal and not answer.refreshes and walk.depth[answer.id] == UNREACHED:
            if context.host and context.host.needs_no_link(answer.url):
                continue
            where = "a sitemap lists it" if walk.listed[answer.id] else "it is in the folder"
            yield Problem(answer.url, f"{where}, but {unreached}", targets=[answer.id])
