from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext, by_text
from crawlkit.inputs.file_types import is_html
from crawlkit.store.shells import is_shell
from crawlkit.text.masking import masked
from crawlkit.urls.anchors import is_missing, is_missing_elsewhere, is_missing_in_markdown
from crawlkit.urls.outcomes import Fault


@Check(
    title="Missing anchors",
    severity="error",
    place="link",
    meaning="The page has no such id or name",
    reason="Visitors land at the top of the page, not at the section that was meant",
    advice="Correct the fragment, or give the section its id back",
    rank=3,
    option="check_anchors",
    has_grace=True,
    fails="always",
    fix="fragment",
)
def missing_anchor(context: CheckContext) -> Iterator[Problem]:
    """No `id` or `<a name>` in the page matches the link's fragment. `#`, `#top`, `#!…`, `#/…` and `#:~:text=…` need
    none. `url` has the fragment. Other sites need [`check_external_anchors`](gates.md#anchors-on-other-sites).
    """
    overriding = context.reader.redirects_naming_a_fragment()
    overriding |= {
        page for page, link in context.topology.refresh_links.items() if context.reader.names_a_fragment(link)
    }
    for target_id, rows in groupby(context.reader.links_with_fragment(), itemgetter(0)):
        chain, _ = context.topology.route(target_id)
        page = context.reader.answer(chain[-1])
        if (page.internal and not page.is_html) or not overriding.isdisjoint(chain):
            continue
        if page.fault == Fault.UNFINISHED or (not context.options.files and is_shell(context.database, page.id)):
            continue  # its scripts may add any id
        anchors, lacks = context.reader.anchors(page.id), is_missing if page.internal else is_missing_elsewhere
        if context.options.files and page.internal and not is_html(page.url):
            lacks = is_missing_in_markdown
        missing = ((link_id, fragment) for _, link_id, fragment in rows if lacks(fragment, anchors))
        for fragment, link_ids in by_text(missing).items():
            name = masked(f"#{fragment}").removeprefix("#")  # it may hold a token
            message = f"no id or name {name!r} in {page.url if chain[1:] else 'the page'}"
            url = f"{context.topology.url(target_id)}#{fragment}"
            yield Problem(url, message, bool(page.internal), link_ids=link_ids, wants_suggestion=True)
