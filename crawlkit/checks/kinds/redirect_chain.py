"""Finds URLs that go through several redirects."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.text import counted


@Check(
    title="Redirect chains",
    severity="warning",
    place="link",
    meaning="The URL goes through several redirects",
    reason="Each hop slows the visit, and search engines give up on long chains",
    advice="Link and redirect straight to the final URL",
    group="links",
    rank=27,
    limit=2,
    unit="hops",
)
def redirect_chain(context: CheckContext) -> Iterator[Problem]:
    """A URL takes this many redirects or more. `url` is the chain's first URL."""
    for first, chain, loops in context.chains():
        if not loops and context.limits["redirect_chain"] <= len(chain) - 1 <= context.options.max_redirects:
            message = f"{counted(len(chain) - 1, 'hop')}: " + " -> ".join(map(context.url, chain))
            yield Problem(first.url, message, targets=[first.id])
