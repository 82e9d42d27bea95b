"""Finds unclosed and stray tags."""

from collections.abc import Iterator

import orjson

from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.text import listed


@Check(
    title="Bad HTML",
    severity="warning",
    place="page",
    meaning="The page has unclosed or stray tags",
    reason="Browsers have to guess, and may show the page otherwise than was meant",
    advice="Close or remove the tags on the lines named",
    rank=16,
    opt_in=True,
    reads="markup_errors",
    lists_links=True,
)
def bad_html(context: CheckContext) -> Iterator[Problem]:
    """Unclosed or stray tags. Optional end tags may be left out."""
    query = "SELECT url, markup_errors FROM answer JOIN url ON id = url_id WHERE markup_errors NOTNULL"
    for url, errors in context.query(query):
        yield Problem(url, listed([f"line {line}: {message}" for line, message in orjson.loads(errors)], "; "))
