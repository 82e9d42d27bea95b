from collections.abc import Iterator

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext
from crawlkit.text import listed


@Check(
    title="Bad HTML",
    severity="warning",
    place="page",
    meaning="The page has unclosed or stray tags",
    reason="Browsers have to guess, and may show the page otherwise than was meant",
    advice="Close or remove the tags on the lines named",
    rank=16,
    option="check_html",
    lists_links=True,
)
def bad_html(context: CheckContext) -> Iterator[Problem]:
    """Unclosed or stray tags. Optional end tags may be left out."""
    for url_id, url, errors in context.reader.markup_errors():
        message = listed([f"line {line}: {message}" for line, message in errors], "; ")
        yield Problem(url, message, targets=context.ways_to(url_id))
