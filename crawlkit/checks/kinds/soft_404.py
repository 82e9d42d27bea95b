"""Finds links to the site's not-found page."""

import re
from collections.abc import Iterator
from itertools import chain

from crawlkit import urls
from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.store.walk import UNREACHED
from crawlkit.urls.link import ASSET

# Where a site keeps its not-found page. A link to that very address gets what it asks for.
_OWN_ADDRESS = re.compile(r".*/404\.\w+|(?:/[a-z]{2}(?:-\w+)?)?/404/?")


@Check(
    title="Soft 404s",
    severity="error",
    place="link",
    meaning="The answer is a 200, but it is the site's not-found page",
    reason="The link is dead, and the status hides that from search engines and monitors",
    advice="Correct or remove the link, and answer unknown URLs with a 404",
    rank=5,
    rests_on="response",
    hides_others=True,
    fails="always",
    fix="target",
)
def soft_404(context: CheckContext) -> Iterator[Problem]:
    """A 200 that is the site's [not-found page](#soft-404s)."""
    walk = context.walk
    ways = {url_id: _faulty_ways(context, url_id, url) for url_id, url in context.soft_404s.items()}
    if not ways:
        return
    as_asset: set[int] = set()
    otherwise: set[int] = set()
    for _, target, _, flags in context.links_to(chain.from_iterable(ways.values())):
        if flags & ASSET:
            as_asset.add(target)
        else:
            otherwise.add(target)
    for url_id, targets in ways.items():
        is_page = any(walk.clicked[way] or walk.listed[way] or way in otherwise for way in targets)
        is_only_an_asset = not is_page and not as_asset.isdisjoint(targets)  # `broken` reports it
        if targets and not is_only_an_asset:
            message = "answers 200 with the site's not-found page"
            yield Problem(context.soft_404s[url_id], message, targets=targets, wants_suggestion=True)


def _faulty_ways(context: CheckContext, url_id: int, url: str) -> list[int]:
    """Give the URL's `ways_to`, less the URL itself where that is the not-found page's own address."""
    walk = context.walk
    is_unlinked_file = not context.input.is_live and walk.depth[url_id] == UNREACHED and not walk.listed[url_id]
    ways = context.ways_to(url_id)
    if is_unlinked_file or _OWN_ADDRESS.fullmatch(urls.path(url)):
        ways.remove(url_id)
    return ways
