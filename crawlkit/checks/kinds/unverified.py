"""Finds links that could be called neither live nor dead."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.checks.coverage import shells_that_hide_a_site, why_empty


@Check(
    title="Unverified links",
    severity="warning",
    place="link",
    meaning="The server would not say whether the link works",
    reason="The link may be dead, or closed to your visitors too",
    advice="Open it in a browser, and add an accept rule if it works",
    rank=8,
    rests_on="response",
    judged_by=("verify_tls",),
    hides_others=True,
    has_grace=True,
    fails="internal",
)
def unverified(context: CheckContext) -> Iterator[Problem]:
    """A 401, 403, 407, 429, 511 or 999, a [bot challenge](#broken-or-unverified), or trouble on the crawler's side.
    From another site, also a 400, 405, 406 or 451, a timeout, an incomplete certificate chain, an answer that cannot be
    parsed, or a robots.txt that fails. Also a page whose [scripts](render.md#what-is-not-checked) were still at work,
    and a site that shows nothing without them.
    """
    for response, ways in context.failures():
        if response.is_unverified():
            yield Problem(response.url, response.describe(), targets=ways)
    for url in shells_that_hide_a_site(context):
        yield Problem(url, f"the page {why_empty(context)}")
