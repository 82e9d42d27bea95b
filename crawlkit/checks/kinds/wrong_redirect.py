"""Finds URLs that do not end where urls_file expects."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem


@Check(
    title="Wrong redirects",
    severity="error",
    place="page",
    meaning="The URL does not end at its expected target with a 200",
    reason="Bookmarks and search results for the old URL lead to the wrong place",
    advice="Redirect the URL to its expected target",
    rank=4,
    fails="always",
)
def wrong_redirect(context: CheckContext) -> Iterator[Problem]:
    """A URL in [`urls_file`](inputs.md#checking-a-migration) does not end at its expected target with a 200."""
    for url_id, expected in context.query("SELECT url_id, expected FROM start WHERE expected NOTNULL"):
        chain = context.route(url_id)
        last = context.response(chain[-1])
        if (last.url, last.status) == (expected, 200) or (last.status is None and not last.skipped):
            continue
        if chain[-1] in chain[:-1]:
            found = "it loops"
        else:
            found = f"it {'ends at ' + last.url if chain[1:] else 'does not redirect'} ({last.describe()})"
        message = f"should end at {expected} with a 200, but {found}"
        yield Problem(context.url(url_id), message, internal=True, targets=[url_id])
