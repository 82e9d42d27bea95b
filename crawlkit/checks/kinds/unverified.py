from collections.abc import Iterator

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext
from crawlkit.checks.shells import shells_that_hide_a_site, why_empty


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
    for answer, targets in context.failures():
        if answer.is_unverified():
            yield Problem(answer.url, answer.describe(), answer.internal, targets)
    for url_id, url in shells_that_hide_a_site(context):
        yield Problem(url, f"the page {why_empty(context)}", targets=context.ways_to(url_id))
