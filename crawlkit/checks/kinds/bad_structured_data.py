"""Finds JSON-LD that search engines cannot use."""

from collections.abc import Iterator

import orjson

from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.text import listed


@Check(
    title="Bad structured data",
    severity="warning",
    place="page",
    meaning="The JSON-LD does not parse, or lacks what search engines require",
    reason="Search engines ignore it, so the page loses its rich results",
    advice="Make it valid JSON, with a @context, and with a @type and the required properties for each item",
    group="content",
    rank=20,
    reads="markup",
)
def bad_structured_data(context: CheckContext) -> Iterator[Problem]:
    """A JSON-LD script does not parse, has no `@context`, or holds an item with no `@type`. Or an item lacks a property
    that Google requires of a product, review, rating, breadcrumb, event, recipe, video, job, local business, app,
    course, dataset or page of questions.
    """
    for _, url, faults in context.distinct_pages("json_ld_faults NOTNULL", "json_ld_faults"):
        yield Problem(url, listed(orjson.loads(faults), "; "))
