"""Finds titles that are too long or too short."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.text import counted


@Check(
    title="Titles too long or short",
    severity="info",
    place="page",
    meaning="The title is too long or too short",
    reason="Search results cut a long title off, and a short one says too little",
    advice="Rewrite the title, with what sets the page apart first",
    group="content",
    rank=22,
    limit=(10, 60),
    unit="characters",
)
def title_length(context: CheckContext) -> Iterator[Problem]:
    """The title is shorter or longer than this."""
    fewest, most = context.limits["title_length"]
    for _, url, title in context.distinct_pages("title NOTNULL", "title"):
        if not fewest <= len(title) <= most:
            fault = f"over {most:g}" if len(title) > most else f"under {fewest:g}"
            yield Problem(url, f"the title has {counted(len(title), 'character')}, {fault}: {title!r}")
