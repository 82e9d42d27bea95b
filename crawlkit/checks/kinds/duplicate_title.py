from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from crawlkit.checks.check import Check, Problem
from crawlkit.checks.context import CheckContext
from crawlkit.text import counted


@Check(
    title="Duplicate titles",
    severity="warning",
    place="page",
    meaning="Another indexable page has the same title",
    reason="The pages look alike in search results and compete with each other",
    advice="Give each page its own title, or make one the canonical of the others",
    rank=15,
    option="check_seo",
)
def duplicate_title(context: CheckContext) -> Iterator[Problem]:
    """An indexable page has the title of another."""
    for title, rows in groupby(context.reader.titles(), itemgetter(0)):
        pages = [(url_id, url) for _, url_id, url in rows if context.indexable[url_id]]
        for url_id, url in pages if title and pages[1:] else ():
            other = pages[url == pages[0][1]][1]
            more = f" and {counted(len(pages) - 2, 'other page')}" if pages[2:] else ""
            yield Problem(url, f"{title!r} is also the title of {other}{more}", targets=context.ways_to(url_id))
