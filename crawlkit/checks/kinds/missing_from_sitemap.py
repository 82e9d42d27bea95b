"""Finds indexable pages that the site's sitemap lacks."""

from collections.abc import Iterator

from crawlkit import urls
from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.store.queued_url import Role
from crawlkit.store.reader import side_files


@Check(
    title="Missing from the sitemap",
    severity="info",
    place="sitemap",
    meaning="The site's own sitemap does not list an indexable page",
    reason="Search engines find the page, and its changes, later",
    advice="Add it to the sitemap, or mark it noindex",
    group="indexing",
    rank=30,
    requires="sitemap_sources",
    rests_on="site",
)
def missing_from_sitemap(context: CheckContext) -> Iterator[Problem]:
    """An indexable page is not in the site's own sitemap. Only hosts that a sitemap lists are judged, and only if every
    sitemap was read whole.
    """
    files = side_files(context.database, Role.SITEMAP)
    if any(file.status is None or (file.error and (file.named or file.has_entries)) for file in files):
        context.notices.append("missing_from_sitemap is not checked, since a sitemap could not be read whole")
        return
    listed = {urls.site(url) for (url,) in context.query("SELECT url FROM reach JOIN url ON id = url_id WHERE listed")}
    for _, url in context.pages("publish AND NOT listed"):
        if urls.site(url) in listed:
            yield Problem(url, "it is indexable, but no sitemap lists it")
