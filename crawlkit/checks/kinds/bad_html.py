from collections.abc import Iterator

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext

_ERRORS_SHOWN = 3


@Check(
    title="Bad HTML",
    severity="warning",
    place="page",
    meaning="The page has unclosed or stray tags",
    reason="Browsers have to guess, and may show the page otherwise than was meant",
    advice="Close or remove the tags on the lines named",
    rank=16,
    option="check_html",
)
def bad_html(context: CheckContext) -> Iterator[Problem]:
    """Unclosed or stray tags. Optional end tags may be left out."""
    for url_id, url, errors in context.reader.markup_errors():
        shown = [f"line {line}: {message}" for line, message in errors[:_ERRORS_SHOWN]]
        more = [f"and {len(errors) - len(shown)} more"] if errors[_ERRORS_SHOWN:] else []
        yield Problem(url, "; ".join(shown + more), targets=context.ways_to(url_id))
