"""Finds links that only a script can follow."""

from collections.abc import Iterator

import orjson

from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.text import listed


@Check(
    title="Links by script alone",
    severity="warning",
    place="page",
    meaning="A link leads somewhere by script alone",
    reason="Search engines may not follow it, and visitors cannot open it in a new tab",
    advice="Put the URL in the link's href",
    group="links",
    rank=28,
    reads="scripted_links",
)
def uncrawlable_link(context: CheckContext) -> Iterator[Problem]:
    """An `a` has no URL in its `href`, but a `routerLink`, a `data-href`, or a `javascript:` or `onclick` script that
    goes to another page. `url` is the page that has it.
    """
    for _, url, links in context.pages("scripted_links NOTNULL", "scripted_links"):
        yield Problem(url, f"a link has no URL for search engines, on {listed(orjson.loads(links), '; ')}")
