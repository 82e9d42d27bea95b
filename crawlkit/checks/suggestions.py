"""What a dead link or a missing anchor was probably meant to be."""

import re
from collections.abc import Iterable
from itertools import chain
from urllib.parse import quote, unquote

import orjson

from crawlkit.checks.check import Problem
from crawlkit.checks.context import CheckContext
from crawlkit.links import urls
from crawlkit.links.suggest import Suggestion, near_anchor, suggest

_MOST_SUGGESTIONS = 5000
# Generators number these anew on each page, so one on another page is no section that moved.
_NUMBERED = re.compile(r"(?i)[\W_]*(?:id|index|fn|fnref|footnote|note|ref|cb|l|line|section|step)?[\W\d_]*")
_FRAGMENT_SAFE = "!$&'()*+,/:;=?@[]^{|}#"


def suggestions_for(context: CheckContext, problems: Iterable[Problem]) -> dict[str, Suggestion]:
    """By URL, for the first problems that want one."""
    dead, anchors = list[str](), list[str]()
    for problem in problems:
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
    # A crawl that was cut short has not seen all the rivals.
    return {url: Suggestion(meant, certain and context.complete) for url, (meant, certain) in found.items()}


def _for_anchors(context: CheckContext, missing: list[str]) -> dict[str, Suggestion]:
    """A near miss in the same page, or else the one other page that has the anchor."""
    homes = _pages_with(context, {unquote(url.partition("#")[2]) for url in missing})
    found = {}
    for url in missing:
        address, _, fragment = url.partition("#")
        page = context.reader.answer(context.topology.chain(context.topology.id_of(address))[0][-1])
        elsewhere = homes.get(unquote(fragment), []) if page.internal else []
        if near := near_anchor(fragment, context.reader.anchors(page.id)):
            certain = near.certain and (len(elsewhere) != 1 or near.url.casefold() == unquote(fragment).casefold())
            found[url] = Suggestion(f"{address}#{quote(near.url, _FRAGMENT_SAFE)}", certain)
        elif len(elsewhere) == 1:
            found[url] = Suggestion(f"{elsewhere[0]}#{fragment}", context.complete)
    return found


def _pages_with(context: CheckContext, names: set[str]) -> dict[str, list[str]]:
    """Up to two pages for each anchor. A page that answers to several URLs counts once."""
    names = {name for name in names if not _NUMBERED.fullmatch(name)}
    query = """SELECT url, names, title FROM anchor_list JOIN answer USING (url_id) JOIN url ON id = url_id
               WHERE internal AND status = 200 ORDER BY length(url), url"""
    pages: dict[str, dict[object, str]] = {}
    for url, anchors, title in context.query(query) if names else ():
        for name in names.intersection(orjson.loads(anchors)):
            if len(having := pages.setdefault(name, {})) < 2:
                page = context.host.file_for(url) if context.host else (title, anchors)
                having.setdefault(page, url)
    return {name: list(having.values()) for name, having in pages.items()}
