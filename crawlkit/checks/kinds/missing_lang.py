"""Finds pages that name no language."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem


@Check(
    title="Missing language",
    severity="warning",
    place="page",
    meaning="The page does not say what language it is in",
    reason="Screen readers may pronounce it as another language",
    advice="Add a lang attribute to the html element",
    group="content",
    rank=26,
    reads="markup",
)
def missing_lang(context: CheckContext) -> Iterator[Problem]:
    """The `html` element has no `lang`."""
    for url in context.pages_without("lang"):
        yield Problem(url, "the html element has no lang attribute")
