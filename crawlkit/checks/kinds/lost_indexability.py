"""Finds the pages of the baseline that search engines will now drop."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem


@Check(
    title="No longer indexable",
    severity="error",
    place="page",
    meaning="A page that was indexable no longer is",
    reason="Search engines will drop it from their results",
    advice="If that was not meant, take back the noindex, the canonical or the robots.txt rule",
    group="changes",
    rank=9,
    hides_others=True,
    requires="baseline",
    reads="removed",
)
def lost_indexability(context: CheckContext) -> Iterator[Problem]:
    """A page in the baseline's sitemap is now `noindex`, canonical to another URL, or forbidden by robots.txt, or it
    redirects to such a page.
    """
    from crawlkit.history.moves import Moves, unchecked_notice

    earlier = context.earlier
    assert earlier
    unchecked = 0
    for page, landing in Moves(earlier, context.database, context.topology).published():
        if not landing.unfit:
            unchecked += landing.is_open
        elif landing.unfit == f"canonical to {earlier.url_then(landing.url)}":
            continue  # a staging site may name production
        elif landing.url == page.url:
            yield Problem(page.url, f"it was indexable, and is now {landing.unfit}")
        else:
            yield Problem(page.url, f"it was indexable, and now redirects to {landing.url}, which is {landing.unfit}")
    if unchecked:
        context.notices.append(unchecked_notice("lost_indexability", unchecked))
