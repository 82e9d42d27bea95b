"""The URLs under which a folder serves one file more than once."""

from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter

from crawlkit.inputs.host import FileHost
from crawlkit.store.database import Database

# Only responses with the same ETag can be one file, so few have to be looked up.
_CANDIDATES = """SELECT etag, id, url FROM answer JOIN url ON id = url_id
                 WHERE etag IN (SELECT etag FROM answer GROUP BY 1 HAVING count(*) > 1) ORDER BY etag"""


def other_spellings(
    database: Database, host: FileHost, is_listed: Callable[[int], int], is_named: Callable[[int], bool], render: bool
) -> Iterator[int]:
    """Yield the ids of all but one of the listed URLs that serve the same file.

    The one that stays has no query, is named by the user or the site's sitemap, or else is the shortest. With `render`,
    a query or a rewrite can make another page of the same file.
    """

    def preference(row: tuple[str, int, str]) -> tuple[object, ...]:
        _, url_id, url = row
        return "?" in url, not is_named(url_id), len(url.removesuffix("/")), not url.endswith("/"), url

    rows = (row for row in database.execute(_CANDIDATES) if is_listed(row[1]))
    for _, group in groupby(rows, itemgetter(0)):
        seen = set()
        for _, url_id, url in sorted(group, key=preference):
            if render and host.is_rewritten(url):
                continue
            file = host.file_for(url)
            page = file, url.partition("?")[2] if render else ""
            if file and page in seen:
                yield url_id
            seen.add(page)
