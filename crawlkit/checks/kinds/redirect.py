from collections.abc import Iterator

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext


@Check(
    title="Links to redirects",
    severity="info",
    place="link",
    meaning="The link points at a redirect",
    reason="Each hop slows the visit, and the link dies if the redirect is removed",
    advice="Link to the final URL",
    rank=17,
)
def redirect(context: CheckContext) -> Iterator[Problem]:
    """A link points at a redirect. `url` is the chain's first URL, and the message names where it ends."""
    for first, chain, loops in context.chains():
        if context.accepted.accepts(first.url, first.status):
            continue
        if not loops and len(chain) - 1 <= context.options.max_redirects and context.walk.linked[first.id]:
            last = context.reader.answer(chain[-1])
            hops = f" in {len(chain) - 1} hops" if len(chain) > 2 else ""
            end = "" if last.status in (200, None) else f" ({last.describe()})"
            message = f"{first.status} redirect{hops} to {last.url}{end}"
            yield Problem(first.url, message, first.internal, [first.id], needs_referrer=True)
