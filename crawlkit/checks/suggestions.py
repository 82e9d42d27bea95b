"""What a dead link or a missing anchor was probably meant to be."""

from collections.abc import Iterable
from itertools import chain
from urllib.parse import quote, unquote

import orjson

from crawlkit import urls
from crawlkit.checks.check import Problem
from crawlkit.checks.context import CheckContext
from crawlkit.urls.suggest import Confidence, Suggestion, near_anchor, suggest

_MOST_SUGGESTIONS = 5000
_FRAGMENT_SAFE = "!$&'()*+,/:;=?@[]^{|}#"


def suggestions_for(context: CheckContext, problems: Iterable[Problem]) -> dict[str, Suggestion]:
    """By URL, for the first problems that want one."""
    dead, anchors = list[str](), list[str]()
    for problem in problems:
        if problem.url.partition("#")[2].startswith(("/", "!")):  # a route, which is neither a path nor an anchor
            continue
        alike = anchors if "#" in problem.url else dead
        if problem.wants_suggestion and not problem.suggestion and len(alike) < _MOST_SUGGESTIONS:
            alike.append(problem.url)
    return _for_urls(context, dead) | _for_anchors(context, anchors)


def _for_urls(context: CheckContext, dead: list[str]) -> dict[str, Suggestion]:
    if not dead:
        return {}
    host, soft = context.host, set(context.soft_404s.values())
    live = chain((url for url in context.reader.live_urls() if url not in soft), host.other_urls() if host else ())
    found = suggest(dead, live, host.base if host else urls.folder(context.home) if context.home else None)
    if context.complete:
        return found
    # A crawl that was cut short has not seen all the rivals.
    return {url: Suggestion(meant.url, Confidence.NONE) for url, meant in found.items()}


def _for_anchors(context: CheckContext, missing: list[str]) -> dict[str, Suggestion]:
    """Another spelling in the same page, or else the page that the anchor moved to, or else a typo."""
    found, lost = {}, {}
    for url in missing:
        address, _, fragment = url.partition("#")
        page = context.reader.answer(context.topology.chain(context.topology.id_of(address))[0][-1])
        if near := near_anchor(fragment, context.reader.anchors(page.id)):
            found[url] = Suggestion(f"{address}#{quote(near.url, _FRAGMENT_SAFE)}", near.confidence)
        is_certain = near and near.confidence == Confidence.CERTAIN
        if page.internal and not is_certain and unquote(fragment) in _anchors_in_baseline(context, page.url):
            lost[url] = unquote(fragment)
    gained_by = _pages_that_gained(context, set(lost.values()))
    confidence = Confidence.GUESS if context.complete else Confidence.NONE  # another section may have the name
    for url, name in lost.items():
        if len(pages := gained_by.get(name, [])) == 1:
            found[url] = Suggestion(f"{pages[0]}#{url.partition('#')[2]}", confidence)
    return found


def _anchors_in_baseline(context: CheckContext, url: str) -> set[str]:
    if not (earlier := context.earlier):
        return set()
    url_id = earlier.database.value("SELECT id FROM url WHERE url = ?", earlier.url_then(url))
    return earlier.reader.anchors(url_id) if url_id else set()


def _pages_that_gained(context: CheckContext, names: set[str]) -> dict[str, list[str]]:
    """Up to two pages for each anchor that lacked it in the baseline. A page with several URLs counts once."""
    if not names:
        return {}
    query = """SELECT url, names, title FROM anchor_list JOIN answer USING (url_id) JOIN url ON id = url_id
               WHERE internal AND status = 200 ORDER BY length(url), url"""
    pages: dict[str, dict[object, str]] = {}
    for url, anchors, title in context.query(query):
        if present := names.intersection(orjson.loads(anchors)):
            for name in present - _anchors_in_baseline(context, url):
                if len(having := pages.setdefault(name, {})) < 2:
                    page = context.host.file_for(url) if context.host else (title, anchors)
                    having.setdefault(page, url)
    return {name: list(having.values()) for name, having in pages.items()}
