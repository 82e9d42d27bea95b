from collections.abc import Iterator

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext


@Check(
    title="Bad canonicals",
    severity="warning",
    place="page",
    meaning="The canonical URL is dead, redirects or is noindex",
    reason="Search engines may drop the page, or list the wrong copy",
    advice="Name one indexable URL that answers 200 as the canonical, in the head",
    rank=11,
    option="check_seo",
)
def bad_canonical(context: CheckContext) -> Iterator[Problem]:
    """The canonical URL is dead, redirects or is `noindex`."""
    for page in context.reader.answers():
        if page.status != 200 or page.noindex or page.canonical is None or page.canonical == page.url:
            continue
        target_id = context.topology.id_of(page.canonical)
        target = context.reader.answer(target_id) if target_id else None
        if target is None or target.status is None or (target.status == 200 and not target.noindex):
            continue
        fault = "redirects" if target_id in context.topology.redirects else target.why_not_indexable()
        yield Problem(page.url, f"its canonical URL is {page.canonical}: {fault}", targets=context.ways_to(page.id))
