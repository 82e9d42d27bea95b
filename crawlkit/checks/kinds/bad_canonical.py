from collections.abc import Iterator

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext


@Check(
    title="Bad canonicals",
    severity="warning",
    place="page",
    meaning="The page does not name one sound canonical URL",
    reason="Search engines may drop the page, or list the wrong copy",
    advice="Name one indexable URL that answers 200 as the canonical, in the head",
    rank=11,
    group="indexing",
    reads="markup",
    option="check_seo",
    lists_links=True,
    rests_on="site",
)
def bad_canonical(context: CheckContext) -> Iterator[Problem]:
    """The canonical URL is dead, redirects, is `noindex`, is forbidden by robots.txt, or names another canonical in
    turn. Or the page names two that differ, or one outside its head.
    """
    query = """SELECT id, url, canonical, canonical_fault FROM answer CROSS JOIN url ON id = url_id
               WHERE status = 200 AND NOT noindex AND (canonical != url OR canonical_fault NOTNULL)"""
    for url_id, url, canonical, fault in context.query(query):
        target_fault = canonical and canonical != url and _fault_of(context, canonical, url)
        if faults := list(filter(None, [target_fault and f"its canonical URL is {canonical}: {target_fault}", fault])):
            yield Problem(url, "; ".join(faults), targets=context.ways_to(url_id))


def _fault_of(context: CheckContext, canonical: str, url: str) -> str | None:
    if not (target_id := context.topology.id_of(canonical)):
        return None
    if target_id in context.forbidden:
        return "robots.txt forbids it"
    if target_id in context.topology.forwards:
        return "redirects"
    target = context.reader.answer(target_id)
    if target.canonical == url and not target.noindex:
        return "that names this page in turn, in a loop"
    return None if target.status is None else target.why_not_indexable()
