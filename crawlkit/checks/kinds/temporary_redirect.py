"""Finds temporary redirects in scope."""

from collections.abc import Iterator
from itertools import pairwise

from crawlkit.checks import Check, CheckContext, Problem


@Check(
    title="Temporary redirects",
    severity="info",
    place="page",
    meaning="A redirect in scope says that it is temporary",
    reason="Search engines keep listing the old URL",
    advice="Answer 301 or 308 if the move is for good",
    group="links",
    rank=24,
)
def temporary_redirect(context: CheckContext) -> Iterator[Problem]:
    """A chain has a 302 or 307 in scope. `url` is the chain's first URL."""
    for first, chain, loops in context.chains():
        if loops:
            continue
        for hop_id, target in pairwise(chain):
            hop = context.response(hop_id)
            if hop.internal and hop.status in (302, 307):
                source = "" if hop.id == first.id else f" from {hop.url}"
                message = f"{hop.status} redirect{source} to {context.url(target)}"
                yield Problem(first.url, message, targets=[first.id])
                break
