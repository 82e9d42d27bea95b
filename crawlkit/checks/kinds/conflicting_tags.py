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
    """An indexable page has more than one title or description. Or any page's meta tags and `X-Robots-Tag` tell
    Googlebot both `index` and `noindex`, or both `follow` and `nofollow`.
    """
    for _, url, indexable, stored in context.pages("tag_conflicts NOTNULL", "indexable, tag_conflicts"):
        conflicts = [text for name, text in orjson.loads(stored).items() if indexable or name == "robots"]
        if conflicts:
            yield Problem(url, "; ".join(conflicts))
