"""Finds JSON-LD that search engines cannot use."""

from collections.abc import Iterator

import orjson

from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.text import listed


@Check(
    title="Bad structured data",
    severity="warning",
    place="page",
    meaning="The JSON-LD does not parse or has no type",
    reason="Search engines ignore it, so the page loses its rich results",
    advice="Make it valid JSON, with a @type for each item",
    group="content",
    rank=20,
    reads="markup",
)
def bad_structured_data(context: CheckContext) -> Iterator[Problem]:
    """A JSON-LD script does not parse, or holds an item with no `@type`."""
    for _, url, faults in context.pages("indexable AND json_ld_faults NOTNULL", "json_ld_faults"):
        yield Problem(url, listed(orjson.loads(faults), "; "))
