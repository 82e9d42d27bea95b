"""Finds pages that name no sound canonical URL."""

from collections.abc import Iterator

from crawlkit.checks import Check, CheckContext, Problem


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
    lists_links=True,
    rests_on="site",
)
def bad_canonical(context: CheckContext) -> Iterator[Problem]:
    """The canonical URL is dead, redirects, is `noindex`, is forbidden by robots.txt, or names another canonical in
    turn. Or the page names two that differ, or one outside its head.
    """
    query = """SELECT url, canonical, canonical_fault FROM answer CROSS JOIN url ON id = url_id
               WHERE status = 200 AND NOT noindex AND (canonical != url OR canonical_fault NOTNULL)"""
    for url, canonical, own_fault in context.query(query):
        if canonical and canonical != url and (fault := _fault_of(context, canonical, url)):
            yield Problem(url, f"its canonical URL is {canonical}: {fault}")
        if own_fault:
            yield Problem(url, own_fault)


def _fault_of(context: CheckContext, canonical: str, url: str) -> str | None:
    target_id = context.id_of(canonical)
    if not target_id:
        return None
    if context.is_forbidden(target_id):
        return "robots.txt forbids it"
    if len(context.route(target_id)) > 1:
        return "redirects"
    target = context.response(target_id)
    if target.canonical == url and not target.noindex:
        return "that names this page in turn, in a loop"
    return None if target.status is None else target.why_not_indexable()
