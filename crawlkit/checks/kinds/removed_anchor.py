"""Finds the anchors that the pages of the baseline have lost."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches

from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.history.earlier import EarlierCrawl

_FEWEST_FOR_A_TEMPLATE = 10  # pages that lost the same name
_MOST_PAIRS = 10_000  # of a lost and a gained name on one page, to compare for a suggestion
# Counters of footnotes, index entries and code lines; names that frameworks keep to themselves; hashes.
_GENERATED = re.compile(
    r"(?i)^(?:id|index|fn|fnref|footnote(?:-reference)?|ftn|cb|l|line|ember|menu-item|post|block)[-_:.]?\d[\d.:-]*$"
    r"|^(?:__|:|«|_r_|radix-|headlessui-|react-|mui-|ftn\.id-)|(?:^|[-_])(?=[a-f]*\d)[\da-f]{8,}(?:$|[-_])"
)


@Check(
    title="Removed anchors",
    severity="warning",
    place="page",
    meaning="A published page has lost an anchor",
    reason="Links from elsewhere to that section now land at the top of the page",
    advice="Keep the old id on the section, or on an empty element beside it",
    group="changes",
    rank=14,
    requires="baseline",
)
def removed_anchor(context: CheckContext) -> Iterator[Problem]:
    """A page in the baseline's sitemap has lost an `id` or `<a name>`. Generated ids are exempt, and so are those that
    most pages lost together. Both crawls need `check_anchors`. `url` has the fragment.
    """
    assert context.earlier
    if not (context.options.runs("missing_anchor") and context.earlier.checked("missing_anchor")):
        context.notices.append("removed_anchor is not checked: it needs check_anchors in both crawls")
        context.unchecked.add("removed_anchor")
        return
    lost_on: dict[str, list[str]] = {}  # by URL
    gained_on: dict[str, set[str]] = {}
    gained_by: dict[str, list[str]] = {}  # by name
    compared_ids = set()
    for url_id, url in _pages_of_both(context, context.earlier):
        then = context.earlier.anchors(url)
        now = context.anchors(url_id)
        compared_ids.add(url_id)
        if lost := sorted(name for name in then - now if not _GENERATED.search(name)):
            lost_on[url] = lost
            gained_on[url] = now - then
        for name in now - then:
            gained_by.setdefault(name, []).append(url)
    if not lost_on:
        return

    losses = Counter(name for lost in lost_on.values() for name in lost)
    for url_id, url in context.pages("indexable"):
        if url_id not in compared_ids:
            for name in losses.keys() & context.anchors(url_id):
                gained_by.setdefault(name, []).append(url)

    for url, lost in lost_on.items():
        for name in lost:
            if losses[name] >= _FEWEST_FOR_A_TEMPLATE and losses[name] > len(compared_ids) / 2:
                continue  # the template has changed
            suggestion = None
            if len(gained_by.get(name, ())) == 1:
                suggestion = f"{gained_by[name][0]}#{name}"
            elif len(lost) * len(gained_on[url]) < _MOST_PAIRS:
                alike = get_close_matches(name, sorted(gained_on[url]), n=1)
                suggestion = f"{url}#{alike[0]}" if alike else None
            message = f"the page had the id or name {name!r}, and has lost it"
            yield Problem(f"{url}#{name}", message, suggestion=suggestion)


def _pages_of_both(context: CheckContext, earlier: EarlierCrawl) -> Iterator[tuple[int, str]]:
    """Yield the present id and the former URL of each published page that is still a page.

    A browser keeps a link's fragment across a redirect, unless that names its own.
    """
    from crawlkit.history.moves import Fate, Moves

    naming_a_fragment = context.reader.redirects_naming_a_fragment()
    for page, landing in Moves(earlier, context.database, context.topology).published():
        is_there = landing.fate in (Fate.STAYED, Fate.MOVED) and context.id_of(page.url) not in naming_a_fragment
        if page.is_html and is_there and landing.url_id and context.response(landing.url_id).is_html:
            yield landing.url_id, page.url
