"""Finds a site that is nearly all noindex."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem

_FEWEST_PAGES = 10


@Check(
    title="The site is noindex",
    severity="error",
    place="host",
    meaning="Nearly every page tells search engines to leave it out",
    reason="The site will vanish from search results",
    advice="Remove the noindex tag or header, which is often left over from staging",
    group="indexing",
    rank=0,
    limit=80,
    unit="%",
    notice="nearly every page is marked noindex, so search engines will leave the site out",
    rests_on="site",
)
def site_noindex(context: CheckContext) -> Iterator[Problem]:
    """On a site of 10 or more pages, at least this share is `noindex`. `url` is the start URL. With the check off, you
    get a notice instead.
    """
    [(pages, hidden)] = context.query("SELECT count(*), sum(noindex) FROM answer WHERE is_html AND status = 200")
    if pages >= _FEWEST_PAGES and 100 * hidden >= context.limits["site_noindex"] * pages:
        yield Problem(context.home, f"{hidden:,} of {pages:,} pages are marked noindex")
