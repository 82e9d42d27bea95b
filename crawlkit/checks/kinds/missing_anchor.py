"""Finds fragments that match nothing in their page."""

from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter

from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.inputs.file_types import is_html
from crawlkit.store.reader import StoredResponse
from crawlkit.text.masking import masked
from crawlkit.urls.anchors import is_missing, is_missing_elsewhere, is_missing_in_markdown
from crawlkit.urls.link import CLICKABLE, REDIRECT, UNCHECKED
from crawlkit.urls.outcomes import Fault

_LINKS_WITH_A_FRAGMENT = f"""SELECT target_id, id, fragment FROM link
                             WHERE fragment != '' AND flags & {CLICKABLE | REDIRECT} AND NOT flags & {UNCHECKED}
                             ORDER BY target_id"""


@Check(
    title="Missing anchors",
    severity="error",
    place="link",
    meaning="The page has no such id or name",
    reason="Visitors land at the top of the page, not at the section that was meant",
    advice="Correct the fragment, or give the section its id back",
    rank=3,
    reads="anchors",
    has_grace=True,
    fails="always",
    fix="fragment",
)
def missing_anchor(context: CheckContext) -> Iterator[Problem]:
    """No `id` or `<a name>` in the page matches the link's fragment. `#`, `#top`, `#!…`, `#/…` and `#:~:text=…` need
    none. `url` has the fragment. Other sites need [`check_external_anchors`](gates.md#anchors-on-other-sites).
    """
    redirects_to_a_fragment = _redirects_to_a_fragment(context)
    for target_id, links in groupby(context.query(_LINKS_WITH_A_FRAGMENT), itemgetter(0)):
        route = context.route(target_id)
        anchors = context.anchors(route[-1])
        unmatched = [(link_id, fragment) for _, link_id, fragment in links if fragment not in anchors]
        if not unmatched:
            continue
        page = context.response(route[-1])
        if not redirects_to_a_fragment.isdisjoint(route) or not _shows_its_anchors(context, page):
            continue
        target = context.url(target_id)
        lacks = _rule_for(context, page)
        for link_id, fragment in unmatched:
            if lacks(fragment, anchors):
                name = masked(f"#{fragment}").removeprefix("#")  # it may hold a token
                message = f"no id or name {name!r} in {page.url if len(route) > 1 else 'the page'}"
                internal = bool(page.internal)
                yield Problem(f"{target}#{fragment}", message, internal, link_ids=[link_id], wants_suggestion=True)


def _redirects_to_a_fragment(context: CheckContext) -> set[int]:
    """Give the URLs that redirect or refresh to a fragment, which takes the place of the link's."""
    found = context.reader.redirects_naming_a_fragment()
    for page_id, link_id in context.topology.refresh_links.items():
        if any(context.query("SELECT 1 FROM link WHERE id = ? AND fragment != ''", link_id)):
            found.add(page_id)
    return found


def _shows_its_anchors(context: CheckContext, page: StoredResponse) -> bool:
    """Whether it is a page, and not one whose scripts may still add any id."""
    if (page.internal and not page.is_html) or page.fault == Fault.UNFINISHED:
        return False
    is_shell = any(context.query("SELECT 1 FROM answer WHERE url_id = ? AND is_shell", page.id))
    return not (is_shell and context.input.is_built)


def _rule_for(context: CheckContext, page: StoredResponse) -> Callable[[str, set[str]], bool]:
    if not page.internal:
        return is_missing_elsewhere
    return is_missing if context.input.is_built or is_html(page.url) else is_missing_in_markdown
