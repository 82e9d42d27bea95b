from collections.abc import Iterator

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext
from crawlkit.urls.outcomes import Fault


@Check(
    title="Too large",
    severity="warning",
    place="link",
    meaning="The body is larger than max_bytes",
    reason="It is slow to load, and its links were not checked",
    advice="Link to something smaller, or raise max_bytes",
    rank=9,
    rests_on="response",
    judged_by=("max_bytes",),
    hides_others=True,
)
def too_large(context: CheckContext) -> Iterator[Problem]:
    """A body that had to be read is over `max_bytes`."""
    for answer in context.reader.unsuccessful():
        if answer.fault == Fault.TOO_LARGE:
            yield Problem(answer.url, answer.describe(), answer.internal, context.ways_to(answer.id))
