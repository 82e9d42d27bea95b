"""Finds the pages of the baseline that are gone."""

import re
from collections import Counter
from collections.abc import Iterator

from crawlkit import urls
from crawlkit.checks import Check, CheckContext, Problem
from crawlkit.checks.probes import NotFoundPages
from crawlkit.history.earlier import EarlierCrawl, EarlierPage
from crawlkit.store.queued_url import Role
from crawlkit.store.reader import side_files
from crawlkit.text import counted, status_text


@Check(
    title="Removed pages",
    severity="error",
    place="page",
    meaning="A page that was published is gone, with no redirect",
    reason="Bookmarks, search results and other sites' links to it are now dead",
    advice="Redirect the URL to where its content went",
    group="changes",
    rank=9,
    rests_on="response",
    requires="baseline",
    reads="removed",
)
def removed_page(context: CheckContext) -> Iterator[Problem]:
    """A page in the baseline's sitemap now answers 404 or 410, or is a soft 404. It is requested even if nothing links
    to it.
    """
    assert context.earlier
    former_pages = {file.url: file for file in side_files(context.database, Role.FORMER)}
    probes = NotFoundPages(context.database)
    gone: dict[EarlierPage, int] = {}  # with the status that each has now
    unchecked = 0
    for page in context.earlier.published():
        url_id = context.id_of(page.url)
        former = former_pages.get(page.url)
        status = None
        if url_id:
            status = context.response(url_id).status
        elif former:
            status = former.status
        is_soft_404 = url_id in context.soft_404s or (former and probes.confirm(former.url, former.sketch))
        if status in (404, 410) or is_soft_404:
            gone[page] = status or 0
        elif not url_id and (status is None or not 200 <= status < 400):
            unchecked += 1
    if unchecked:
        pages = counted(unchecked, "page")
        context.notices.append(f"removed_page could not check {pages} of the baseline that this crawl did not meet")
    new_urls = _new_urls(context, context.earlier, list(gone)) if gone else {}
    for page, status in gone.items():
        response = "the not-found page" if status == 200 else status_text(status)
        message = f"it was published, and now answers with {response}"
        yield Problem(page.url, message, suggestion=new_urls.get(page.url), wants_suggestion=True)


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
