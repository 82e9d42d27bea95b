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
)
def lost_indexability(context: CheckContext) -> Iterator[Problem]:
    """A page in the baseline's sitemap is now `noindex`, canonical to another URL, or forbidden by robots.txt."""
    earlier = context.earlier
    assert earlier
    for page in earlier.published():
        if not (url_id := context.id_of(page.url)):
            continue
        now = context.response(url_id)
        if now.canonical == earlier.url_then(page.url):  # a staging site may name production
            now = now._replace(canonical=None)
        if context.is_forbidden(url_id):
            yield Problem(page.url, "it was indexable, and is now forbidden by robots.txt")
        elif now.status == 200 and (why := now.why_not_indexable()):
            yield Problem(page.url, f"it was indexable, and is now {why}")
