import re
from collections import Counter
from collections.abc import Iterator

from crawlkit import urls
from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext
from crawlkit.checks.probes import ProbeAnswers
from crawlkit.history.earlier import EarlierCrawl, EarlierPage
from crawlkit.store.queued_url import Role
from crawlkit.store.side_files import side_files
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
    requires="baseline",
    reads="removed",
)
def removed_page(context: CheckContext) -> Iterator[Problem]:
    """A page in the baseline's sitemap now answers 404 or 410, or is a soft 404. It is requested even if nothing links
    to it.
    """
    assert context.earlier
    asked = {file.url: file for file in side_files(context.database, Role.FORMER)}
    probes = ProbeAnswers(context.database)
    gone, unknown = {}, 0
    for page in context.earlier.published():
        url_id = context.topology.id_of(page.url)
        file = asked.get(page.url)
        status = context.reader.answer(url_id).status if url_id else file.status if file else None
        if status in (404, 410) or url_id in context.soft_404s or (file and probes.confirm(file.url, file.sketch)):
            gone[page] = "the not-found page" if status == 200 else status_text(status or 0)
        elif not url_id:
            unknown += status is None or not 200 <= status < 400
    if unknown:
        pages = counted(unknown, "page")
        context.notices.append(f"removed_page could not check {pages} of the baseline that this crawl did not meet")
    moved = _new_homes(context, context.earlier, list(gone)) if gone else {}
    for page, answer in gone.items():
        message = f"it was published, and now answers with {answer}"
        yield Problem(page.url, message, suggestion=moved.get(page.url), wants_suggestion=True)


def _new_homes(context: CheckContext, earlier: EarlierCrawl, gone: list[EarlierPage]) -> dict[str, str]:
    """The one new page that has a removed page's title, or else the last part of its path."""
    wanted = {clue for page in gone for clue in _clues(page.url, page.title)}
    having: dict[tuple[str, str], list[str]] = {}
    for _, url, title in context.reader.pages("indexable", "title"):
        for clue in wanted.intersection(_clues(url, title)):
            if not earlier.had(url):
                having.setdefault(clue, []).append(url)
    sharing = Counter(clue for page in gone for clue in _clues(page.url, page.title))
    return {
        page.url: having[clue][0]
        for page in gone
        for clue in reversed(_clues(page.url, page.title))
        if len(having.get(clue, ())) == sharing[clue] == 1
    }


def _clues(url: str, title: str | None) -> list[tuple[str, str]]:
    name = re.sub(r"(/index)?(\.html?)?/?$", "", urls.path(url)).rpartition("/")[2]
    return [(kind, text) for kind, text in (("title", title), ("name", name)) if text]
