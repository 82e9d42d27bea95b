"""Choosing the URLs that belong in the sitemap. The choice is stored in crawl.db, as `reach.publish`."""

from __future__ import annotations

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from operator import or_
from typing import TYPE_CHECKING

from crawlkit import urls
from crawlkit.inputs.host_copies import other_spellings
from crawlkit.parsing import media
from crawlkit.store.database import Database
from crawlkit.store.reader import StoredResponse
from crawlkit.store.topology import zeros
from crawlkit.store.walk import UNREACHED
from crawlkit.text.masking import has_secret
from crawlkit.urls import parameters
from crawlkit.urls.outcomes import Reason
from crawlkit.urls.patterns import EXPORT_EXTENSION
from crawlkit.urls.routes import is_route

if TYPE_CHECKING:
    from crawlkit.checks.context import CheckContext

WITH_A_SECRET = "with a secret in a parameter"

_FORMAT = re.compile(r"(?i)_?(?:format|fmt|output|export)(?:=.*)?|(?:action|do|view)=(?:export\w*|raw|csv|pdf)")
_EXPORT_ENDING = re.compile(rf"(?i)/(?:export|download|csv)(?:[./]\w+)?/?$|{EXPORT_EXTENSION.pattern}")


def sitemap_pages(context: CheckContext) -> array[int]:
    """Mark, by URL id, what belongs in the sitemap. `context.indexable` must be filled.

    It also stores how many URLs were left out for robots.txt, for a secret or for their scheme.
    """
    chosen = _wanted(context)
    left_out = Counter[str]()
    schemes_by_site = defaultdict[str, Counter[str]](Counter)
    for response in context.reader.responses():
        if not chosen[response.id]:
            continue
        if context.is_forbidden(response.id) and (response.status == 200 or response.skipped == Reason.LISTED):
            chosen[response.id] = 0
            if _is_a_page(response) and not response.why_not_indexable():
                left_out["that robots.txt forbids to Googlebot"] += 1
        elif not _is_fit(context, response):
            chosen[response.id] = 0
        # A page that insists on a session id is listed without it, by `_leave_out_copies`.
        elif has_secret(response.url) and has_secret(parameters.without_session_id(response.url)):
            chosen[response.id] = 0
            left_out[WITH_A_SECRET] += 1
        elif is_route(response.url):
            chosen[response.id] = 0
        else:
            scheme, _, site, _ = response.url.split("/", 3)
            schemes_by_site[site][scheme] += 1
    for url_id in context.cuts.pages_to_leave_out():
        if not context.walk.listed[url_id] and context.walk.depth[url_id] != 0:
            chosen[url_id] = 0
    _leave_out_copies(context, chosen)
    left_out += _keep_one_scheme(context, chosen, schemes_by_site)
    _leave_out_spellings(context, chosen)
    context.database.set(sitemap_left_out=left_out)
    return chosen


def chosen_pages(database: Database) -> Iterator[tuple[str, str | None]]:
    """Yield the URL and Last-Modified header of each page that was chosen, on every host, by URL."""
    return database.execute(
        """SELECT url, iif(modified_is_clock, NULL, last_modified) FROM url CROSS JOIN reach r ON r.url_id = id
           LEFT JOIN answer a ON a.url_id = id WHERE publish ORDER BY url"""
    )


def is_chosen(database: Database, url: str) -> bool:
    return bool(database.value("SELECT publish FROM url JOIN reach ON url_id = id WHERE url = ?", url))


def _wanted(context: CheckContext) -> array[int]:
    """Mark the URLs that earn a place by the way in which they are reached, should they be fit for one."""
    walk = context.walk
    # The table `chosen` says whose items reached the sitemap's pipeline, and whose were dropped before it.
    items = "SELECT url_id FROM chosen WHERE wanted = ?"
    if context.database.get("chooses_pages"):
        wanted = zeros(len(walk.clicked), "B")
        for (url_id,) in context.query(items, True):
            wanted[url_id] = 1
    else:
        wanted = array("B", map(or_, walk.clicked, walk.listed))
    for start, end in context.chain_ends.items():
        if wanted[start]:
            wanted[end] = 1
    for (url_id,) in context.query(items, False):
        wanted[url_id] = 0
    if not context.input.is_live:
        for url_id, depth in enumerate(walk.depth):
            if depth == UNREACHED and not walk.listed[url_id]:  # a file that nothing links to
                wanted[url_id] = 0
    return wanted


def _is_fit(context: CheckContext, response: StoredResponse) -> bool:
    if response.status != 200:
        return response.skipped == Reason.LISTED
    return bool(context.indexable[response.id]) and _is_a_page(response)


def _is_a_page(response: StoredResponse) -> bool:
    return bool(response.internal and media.is_document(response.content_type))


def _leave_out_copies(context: CheckContext, chosen: array[int]) -> None:
    """Unmark the URLs that show what another does: tracked ones, those with a session id, exports and index files."""
    query = """SELECT id FROM url LEFT JOIN answer ON url_id = id
               WHERE instr(url, '=') OR instr(url, '/(') OR NOT is_html ORDER BY length(url), url"""
    represented: set[str] = set()
    for (url_id,) in context.query(query):
        if not chosen[url_id]:
            continue
        response = context.reader.response(url_id)
        without_session = parameters.without_session_id(response.url)
        plain = parameters.without_tracking(without_session)
        if _is_export(context, response):
            chosen[url_id] = 0
        elif plain != response.url:
            plain_id = context.topology.id_of(plain)
            if context.chain_ends.value(plain_id) == url_id and plain == without_session:
                chosen[plain_id] = 1  # the site gives every visitor a session of their own
            if chosen[plain_id] or plain in represented or has_secret(response.url):
                chosen[url_id] = 0
            represented.add(plain)
    for index_file, folder in context.reader.index_copies():
        if chosen[folder]:
            chosen[index_file] = 0


def _leave_out_spellings(context: CheckContext, chosen: array[int]) -> None:
    """Unmark all but one of the URLs of each file of a folder."""
    if context.host is None:
        return
    walk = context.walk

    def is_named(url_id: int) -> bool:
        return bool(walk.listed[url_id]) or walk.depth[url_id] == 0

    for url_id in other_spellings(context.database, context.host, chosen.__getitem__, is_named, context.options.render):
        chosen[url_id] = 0


def _is_export(context: CheckContext, response: StoredResponse) -> bool:
    """Tell whether a URL is a page in another format, or a table that is named after a page."""
    if response.status != 200 or response.is_html:
        return False
    page = parameters.without(response.url, _FORMAT.fullmatch)
    if page != response.url and context.reader.is_html(page):
        return True
    path = urls.origin(page) + _EXPORT_ENDING.sub("", urls.path(page))
    is_derived = page != response.url or path != response.url.partition("?")[0]
    return is_derived and media.is_table(response.content_type) and any(map(context.reader.is_html, (path, path + "/")))


def _keep_one_scheme(context: CheckContext, chosen: array[int], schemes: dict[str, Counter[str]]) -> Counter[str]:
    """Unmark one scheme's URLs on each host that has both, and count them by the reason.

    https wins, unless the crawl began on http there and found no fewer pages on it.
    """
    left_out = Counter[str]()
    mixed = {site: counts for site, counts in schemes.items() if len(counts) > 1}
    if not mixed:
        return left_out
    topology = context.topology
    homes = {urls.origin(topology.url(topology.route(start)[0][-1])) for start in topology.starts}
    losers = set()
    for site, counts in mixed.items():
        is_http_site = f"http://{site}" in homes and f"https://{site}" not in homes
        losers.add(f"https://{site}" if is_http_site and counts["http:"] >= counts["https:"] else f"http://{site}")
    for url_id, url in context.query("SELECT id, url FROM url"):
        if chosen[url_id] and urls.origin(url) in losers:
            chosen[url_id] = 0
            left_out[f"on {urls.origin(url)}, as a sitemap has one scheme"] += 1
    return left_out
