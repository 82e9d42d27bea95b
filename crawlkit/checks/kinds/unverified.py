from collections.abc import Iterator

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext


@Check(
    title="Unverified links",
    severity="warning",
    place="link",
    meaning="The server would not say whether the link works",
    reason="The link may be dead, or closed to your visitors too",
    advice="Open it in a browser, and add an accept rule if it works",
    rank=8,
)
def unverified(context: CheckContext) -> Iterator[Problem]:
    """A 401, 403, 407, 429 or 999, or another site timed out or failed to serve its robots.txt."""
    for answer, targets in context.failures():
        if answer.is_unverified():
            yield Problem(answer.url, answer.describe(), answer.internal, targets)
