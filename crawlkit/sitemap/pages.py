"""Which URLs belong in the sitemap that is written."""

from collections import Counter, defaultdict
from operator import or_

from crawlkit import urls
from crawlkit.checks.context import CheckContext
from crawlkit.parsing import media
from crawlkit.sitemap.copies import leave_out_copies
from crawlkit.store.arrays import Array, array_of, zeros
from crawlkit.store.walk import UNREACHED
from crawlkit.text.masking import has_secret
from crawlkit.urls.outcomes import Reason
from crawlkit.urls.parameters import without_session_id
from crawlkit.urls.routes import is_route

WITH_A_SECRET = "with a secret in a parameter"


def must_not_be_listed(url: str) -> bool:
    """Whether the URL itself bars it from every sitemap, whatever it answers and even if one lists it now."""
    return is_route(url) or has_secret(url)


def sitemap_pages(context: CheckContext) -> Array:
    """By URL id. It needs `context.indexable`, and stores how many were left out for a secret or their scheme."""
    chosen, by_scheme = _wanted(context), defaultdict[str, Counter[str]](Counter)
    left_out = Counter[str]()
    for answer in context.reader.answers():
        if answer.status == 200:
            fit = context.indexable[answer.id] and answer.internal and media.is_document(answer.content_type)
        else:
            fit = answer.skipped == Reason.LISTED
        # A page that insists on a session id is listed without it, by `leave_out_copies`.
        url = without_session_id(answer.url) if has_secret(answer.url) else answer.url
        if fit and chosen[answer.id] and has_secret(url):
            left_out[WITH_A_SECRET] += 1
        chosen[answer.id] &= bool(fit) and not must_not_be_listed(url)
        if chosen[answer.id]:
            scheme, _, site, _ = answer.url.split("/", 3)
            by_scheme[site][scheme] += 1
    for url_id in context.cuts.pages_to_leave_out():
        chosen[url_id] &= context.walk.listed[url_id] or context.walk.depth[url_id] == 0
    leave_out_copies(context, chosen)
    for copy, folder in context.reader.index_copies():
        chosen[copy] &= not chosen[folder]
    left_out += _keep_one_scheme(context, chosen, {site: each for site, each in by_scheme.items() if len(each) > 1})
    context.database.set(sitemap_left_out=left_out)
    return chosen


def _wanted(context: CheckContext) -> Array:
    """Whether the way in which a URL is reached earns it a place, should it be fit for one."""
    walk = context.walk
    if context.database.get("chooses_pages"):
        wanted = zeros(len(walk.clicked), "B")
        for url_id in context.reader.chosen(wanted=True):
            wanted[url_id] = 1
    else:
        wanted = array_of(map(or_, walk.clicked, walk.listed), "B")
    for source, end in context.chain_ends.items():
        wanted[end] |= wanted[source]
    for url_id in context.reader.chosen(wanted=False):
        wanted[url_id] = 0
    for url_id in range(len(wanted)) if context.options.folder else ():
        wanted[url_id] &= walk.depth[url_id] != UNREACHED or walk.listed[url_id]  # not a file that nothing links to
    return wanted


def _keep_one_scheme(context: CheckContext, chosen: Array, mixed: dict[str, Counter[str]]) -> Counter[str]:
    """https wins on a host that has both, unless the crawl began on http there and found no fewer pages on it."""
    left_out = Counter[str]()
    if not mixed:
        return left_out
    topology = context.topology
    homes = {urls.origin(topology.url(topology.route(start)[0][-1])) for start in topology.starts}
    losers = set()
    for site, count in mixed.items():
        is_http_site = f"http://{site}" in homes and f"https://{site}" not in homes
        losers.add(f"https://{site}" if is_http_site and count["http:"] >= count["https:"] else f"http://{site}")
    for answer in context.answers_of(chosen):
        if (origin := urls.origin(answer.url)) in losers:
            chosen[answer.id] = 0
            left_out[f"on {origin}, as a sitemap has one scheme"] += 1
    return left_out
