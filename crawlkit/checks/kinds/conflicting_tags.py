"""Finds pages whose tags tell search engines two things."""

from collections.abc import Iterator

import orjson

from crawlkit.checks import Check, CheckContext, Problem


@Check(
    title="Conflicting tags",
    severity="warning",
    place="page",
    meaning="The page has two titles or descriptions, or robots directives that disagree",
    reason="Search engines may show the wrong text, and obey the stricter directive",
    advice="Keep one of each. Often the theme writes one, and a plugin the other",
    group="indexing",
    rank=14,
    reads="search_tags",
)
def conflicting_tags(context: CheckContext) -> Iterator[Problem]:
    """A page has more than one title or description. Or its meta tags and `X-Robots-Tag` tell Googlebot both `index`
    and `noindex`, or both `follow` and `nofollow`. A `noindex` page is judged only by the latter.
    """
    for _, url, stored in context.distinct_pages("tag_conflicts NOTNULL", "tag_conflicts"):
        yield Problem(url, "; ".join(orjson.loads(stored).values()))
    for _, url, stored in context.pages("noindex AND tag_conflicts NOTNULL", "tag_conflicts"):
        if conflict := orjson.loads(stored).get("robots"):  # which may be why it is noindex
            yield Problem(url, conflict)
