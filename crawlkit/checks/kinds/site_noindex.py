"""Finds a site that is nearly all noindex."""

from collections.abc import Iterator
from functools import cache, partial

from crawlkit.checks import Check, CheckContext, Problem

_FEWEST_PAGES = 10
_WOULD_BE_LISTED = "status = 200 AND id NOT IN view_page AND (noindex OR indexable)"
_COLUMNS = "noindex, (SELECT parent.noindex FROM answer parent WHERE parent.url_id = parent_id)"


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
    """On a site of 10 or more pages, at least this share is `noindex`. [Views](guides/audit.md#which-pages-are-judged)
    do not count. Nor do a wiki's tools: the `noindex` variants of indexable pages, and what only those lead to.
    `url` is the start URL. With the check off, you get a notice instead.
    """
    if not any(context.query("SELECT 1 FROM answer WHERE noindex")):
        return
    is_start_hidden = context.response(context.route(context.starts[0])[-1]).noindex if context.starts else True
    has_indexable = cache(partial(_has_indexable_page, context))
    pages = 0
    hidden = 0
    behind = 0
    for _, url, noindex, is_behind in context.pages(_WOULD_BE_LISTED, _COLUMNS):
        if noindex and _is_a_view(context, url) and (not is_start_hidden or has_indexable(url.partition("?")[0])):
            continue
        pages += 1
        hidden += noindex
        behind += bool(noindex and is_behind and not is_start_hidden)
    if pages >= _FEWEST_PAGES and 100 * (hidden - behind) >= context.limits["site_noindex"] * (pages - behind):
        yield Problem(context.home, f"{hidden:,} of {pages:,} pages are marked noindex")


def _has_indexable_page(context: CheckContext, address: str) -> bool:
    """Tell whether some query at this address gives an indexable page, as where one script serves a whole wiki."""
    query = "SELECT 1 FROM url JOIN reach ON url_id = id WHERE url >= ?1 || '?' AND url < ?1 || '@' AND indexable"
    return any(context.query(query, address))


def _is_a_view(context: CheckContext, url: str) -> bool:
    """Tell whether a query changes another page. One parameter alone may name the page, as in `/?p=7`."""
    address, _, query = url.partition("?")
    return "&" in query or bool(query and address != context.home and context.reader.is_html(address))
