"""The pages that only show another in some way: sorts, histories, exports, tracked copies, and the pages of a trap.

A search engine would list the other page, so checks of content leave these out.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from crawlkit.urls import parameters

if TYPE_CHECKING:
    from crawlkit.checks.context import CheckContext

AUDITED = "indexable AND id NOT IN view_page"  # a condition for `pages`

_VIEW_PARAMETER = re.compile(
    r"(?:_?(?:sort|order)(?:_?(?:by|dir|direction|order|desc))?|asc|desc)=.*|C=[NMSD](?:;O=[AD])?|O=[AD]"
    r"|(?:(?:old_)?version|rev|revision|oldid|diff)=.*"
    r"|_?(?:format|fmt|output|export)=.*"
    r"|(?:action|do|view)=(?:history|revisions?|diff|log|blame|annotate|edit|source|raw|export\w*)",
    re.IGNORECASE,
)


def view_ids(context: CheckContext) -> Iterator[int]:
    """Yield the ids of the views, some more than once. What a sitemap lists or the crawl began at is never one."""
    walk = context.walk
    for url_id in (*context.cuts.pages_to_leave_out(), *_with_a_view_parameter(context)):
        if not walk.listed[url_id] and walk.depth[url_id] != 0:
            yield url_id
    yield from (copy for copy, folder in context.reader.index_copies() if context.indexable[folder])


def _with_a_view_parameter(context: CheckContext) -> Iterator[int]:
    """Yield the pages whose parameter names a view, where the crawl also has the page that they are a view of."""
    query = "SELECT id, url FROM answer JOIN url ON id = url_id WHERE is_html AND instr(url, '=')"
    for url_id, url in context.query(query):
        plain = parameters.without(parameters.without_tracking(url), _VIEW_PARAMETER.fullmatch)
        if plain != url and (context.reader.is_html(plain) or _has_page_at_its_path(context, url)):
            yield url_id


def _has_page_at_its_path(context: CheckContext, url: str) -> bool:
    is_tracked_only = parameters.without(url, _VIEW_PARAMETER.fullmatch) == url
    return not is_tracked_only and context.reader.is_html(url.partition("?")[0])
