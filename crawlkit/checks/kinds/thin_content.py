"""Finds pages with little text."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.text import counted


@Check(
    title="Thin content",
    severity="info",
    place="page",
    meaning="The page has little text of its own",
    reason="Search engines seldom show a page that says so little",
    advice="Add to it, merge it with another page, or mark it noindex",
    group="content",
    rank=23,
    limit=200,
    unit="words",
)
def thin_content(context: CheckContext) -> Iterator[Problem]:
    """The [main text](#facts-about-pages) has fewer words than this."""
    for _, url, words in context.distinct_pages(f"words < {context.limits['thin_content']}", "words"):
        yield Problem(url, f"the main text has {counted(words, 'word')}")
