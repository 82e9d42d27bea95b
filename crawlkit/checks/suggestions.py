"""What a dead link or a missing anchor was probably meant to be."""

from collections.abc import Iterable
from itertools import chain
from urllib.parse import quote, unquote

import orjson

from crawlkit import urls
from crawlkit.checks.context import CheckContext
from crawlkit.checks.near_misses import Confidence, Suggestion, near_anchors, suggest

_MOST_SUGGESTIONS = 5000
_LIVE_URLS = "SELECT id, url FROM answer JOIN url ON id = url_id WHERE status = 200 AND internal AND fault ISNULL"
_FRAGMENT_SAFE = "!$&'()*+,/:;=?@[]^{|}#"


def suggestions_for(context: CheckContext, faulty_urls: Iterable[str]) -> dict[str, Suggestion]:
    """Give the suggestions for the first dead URLs and the first missing anchors, by URL."""
    dead: list[str] = []
    anchors: list[str] = []
    for url in faulty_urls:
        if url.partition("#")[2].startswith(("/", "!")):  # a route, which is neither a path nor an anchor
            continue
        alike = anchors if "#" in url else dead
        if len(alike) < _MOST_SUGGESTIONS:
            alike.append(url)
    return _for_urls(context, dead) | _for_anchors(context, anchors)


def _for_urls(context: CheckContext, dead: list[str]) -> dict[str, Suggestion]:
    if not dead:
        return {}
    live: Iterable[str] = (url for url_id, url in context.query(_LIVE_URLS) if url_id not in context.soft_404s)
    base = urls.folder(context.home) if context.home else None
    if context.host:
        live = chain(live, context.host.other_urls())
        base = context.host.base
    found = suggest(dead, live, base)
    if context.complete:
        return found
    # A crawl that was cut short has not seen all the rivals.
    return {url: Suggestion(meant.url, Confidence.NONE) for url, meant in found.items()}


def _for_anchors(context: CheckContext, missing: list[str]) -> dict[str, Suggestion]:
    """Suggest another spelling in the same page, or else the page that the anchor moved to, or else a typo."""
    fragments_of: dict[str, list[str]] = {}
    for url in missing:
        address, _, fragment = url.partition("#")
        fragments_of.setdefault(address, []).append(fragment)
    found = {}
    lost = {}  # URL -> the anchor that its page had in the baseline
    for address, fragments in fragments_of.items():
        if not (url_id := context.id_of(address)):
            continue
        page = context.response(context.route(url_id, refreshes=False)[-1])
        nearest = near_anchors(fragments, context.anchors(page.id))
        earlier_anchors = _anchors_in_baseline(context, page.url) if page.internal else set()
        for fragment in fragments:
            url = f"{address}#{fragment}"
            if near := nearest.get(fragment):
                found[url] = Suggestion(f"{address}#{quote(near.url, _FRAGMENT_SAFE)}", near.confidence)
            is_certain = near and near.confidence == Confidence.CERTAIN
            if not is_certain and unquote(fragment) in earlier_anchors:
                lost[url] = unquote(fragment)
    gained_by = _pages_that_gained(context, set(lost.values()))
    confidence = Confidence.GUESS if context.complete else Confidence.NONE  # another section may have the name
    for url, name in lost.items():
        if len(pages := gained_by.get(name, [])) == 1:
            found[url] = Suggestion(f"{pages[0]}#{url.partition('#')[2]}", confidence)
    return found


def _anchors_in_baseline(context: CheckContext, url: str) -> set[str]:
    return context.earlier.anchors(url) if context.earlier else set()


def _pages_that_gained(context: CheckContext, names: set[str]) -> dict[str, list[str]]:
    """Give up to two pages for each anchor that lacked it in the baseline. A page with several URLs counts once."""
    if not names:
        return {}
    query = """SELECT url, names, title FROM anchor_list JOIN answer USING (url_id) JOIN url ON id = url_id
               WHERE internal AND status = 200 ORDER BY length(url), url"""
    pages: dict[str, dict[object, str]] = {}
    for url, anchors, title in context.query(query):
        if present := names.intersection(orjson.loads(anchors)):
            for name in present - _anchors_in_baseline(context, url):
                having = pages.setdefault(name, {})
                if len(having) < 2:
                    page = context.host.file_for(url) if context.host else (title, anchors)
                    having.setdefault(page, url)
    return {name: list(having.values()) for name, having in pages.items()}
