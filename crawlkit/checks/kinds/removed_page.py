"""Finds the pages of the baseline that are gone."""

import re
from collections import Counter
from collections.abc import Iterator

from crawlkit import urls
from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.history.earlier import EarlierCrawl, EarlierPage


@Check(
    title="Removed pages",
    severity="error",
    place="page",
    meaning="A page that was published is gone, with no redirect to its content",
    reason="Bookmarks, search results and other sites' links to it are now dead",
    advice="Redirect the URL to where its content went",
    group="changes",
    rank=9,
    rests_on="response",
    requires="baseline",
    reads="removed",
)
def removed_page(context: CheckContext) -> Iterator[Problem]:
    """A page in the baseline's sitemap now ends at a 404, a 410, a soft 404 or the home page, after any redirects. It
    is requested even if nothing links to it.
    """
    from crawlkit.history.moves import Fate, Moves, unchecked_notice

    assert context.earlier
    moves = Moves(context.earlier, context.database, context.topology)
    gone: dict[EarlierPage, str] = {}  # with what each does now
    unchecked = 0
    for page, landing in moves.published():
        if landing.fate is Fate.GONE:
            gone[page] = landing.outcome
        unchecked += landing.is_open and not landing.unfit
    if unchecked:
        context.notices.append(unchecked_notice("removed_page", unchecked))
    has_new_pages = gone and not all(context.earlier.had(url) for _, url in context.pages("indexable"))
    guesses = _new_urls(context, context.earlier, list(gone)) if has_new_pages else {}
    for page, outcome in gone.items():
        successor = moves.match(page.url).url if has_new_pages else None  # pairing reads all of both crawls
        suggestion = successor or guesses.get(page.url)
        yield Problem(page.url, f"it was published, and now {outcome}", suggestion=suggestion, wants_suggestion=True)


def _new_urls(context: CheckContext, earlier: EarlierCrawl, gone: list[EarlierPage]) -> dict[str, str]:
    """Suggest for each removed page the one new page that has its title, or else the last part of its path."""
    removed_with = Counter(clue for page in gone for clue in _clues(page.url, page.title))
    added_with: dict[tuple[str, str], list[str]] = {}
    for _, url, title in context.pages("indexable", "title"):
        for clue in _clues(url, title):
            if clue in removed_with and not earlier.had(url):
                added_with.setdefault(clue, []).append(url)
    new_urls: dict[str, str] = {}
    for page in gone:
        for clue in _clues(page.url, page.title):
            if removed_with[clue] == 1 and len(added_with.get(clue, ())) == 1:
                new_urls.setdefault(page.url, added_with[clue][0])
    return new_urls


def _clues(url: str, title: str | None) -> list[tuple[str, str]]:
    """Return what a page may be known by after a move, the better clue first."""
    name = re.sub(r"(/index)?(\.html?)?/?$", "", urls.path(url)).rpartition("/")[2]
    return [(sort, text) for sort, text in (("title", title), ("name", name)) if text]
