"""Finds bodies that are over max_bytes."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem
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
    query = "SELECT url_id FROM answer WHERE fault = ? AND redirect_id ISNULL"
    for (url_id,) in context.query(query, Fault.TOO_LARGE):
        response = context.response(url_id)
        yield Problem(response.url, response.describe())
