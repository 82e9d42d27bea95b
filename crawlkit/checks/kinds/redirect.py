"""Finds links to redirects."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.store.reader import StoredResponse


@Check(
    title="Links to redirects",
    severity="info",
    place="link",
    meaning="The link points at a redirect",
    reason="Each hop slows the visit, and the link dies if the redirect is removed",
    advice="Link to the final URL",
    rank=17,
    fix="final_url",
)
def redirect(context: CheckContext) -> Iterator[Problem]:
    """A link points at a redirect, or at a page that refreshes to another at once. `url` is the chain's first URL, and
    the message names where it ends.
    """
    for first, chain, loops in context.chains():
        is_too_long = len(context.route(first.id, refreshes=False)) - 1 > context.options.max_redirects
        if loops or is_too_long or context.is_accepted(first.url, first.status) or not context.walk.linked[first.id]:
            continue
        last = context.response(chain[-1])
        hops = f" in {len(chain) - 1} hops" if len(chain) > 2 else ""
        end = "" if last.status in (200, None) and not last.fault else f" ({last.describe()})"
        message = f"{_how(context, first)}{hops} to {last.url}{end}"
        yield Problem(first.url, message, targets=[first.id], needs_referrer=True)


def _how(context: CheckContext, response: StoredResponse) -> str:
    if not response.refreshes:
        return f"{response.status} redirect"
    return "redirect by a script" if context.is_left_by_script(response.id) else "instant refresh"
