"""What a crawl has asked other sites, for the external cache."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from crawlkit.store.database import Database
from crawlkit.store.reader import CrawlReader


class ExternalAnswer(NamedTuple):
    id: int
    url: str
    status: int
    content_type: str | None
    location: str | None
    is_cached: bool


class ExternalLinks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def answers(self) -> Iterator[ExternalAnswer]:
        query = """SELECT u.id, u.url, status, content_type,
                          t.url || coalesce('#' || nullif(fragment, ''), ''), tries = 0
                   FROM answer a JOIN url u ON u.id = a.url_id LEFT JOIN url t ON t.id = redirect_id
                   LEFT JOIN link_list l ON l.url_id = u.id LEFT JOIN link ON link.id = json_extract(link_ids, '$[0]')
                   WHERE NOT internal"""
        return map(ExternalAnswer._make, self._database.execute(query))

    def cached_count(self) -> int:
        return int(self._database.value("SELECT count(*) FROM answer WHERE tries = 0 AND NOT internal"))

    def linked_fragments(self) -> dict[int, set[str]]:
        """A page's id -> the fragments of the links that end at it."""
        reader, fragments = CrawlReader(self._database), dict[int, set[str]]()
        external = {url_id for url_id, _ in reader.external()}
        for target_id, links in groupby(reader.links_with_fragment(), itemgetter(0)):
            page_id = [target_id, *reader.reached_by_redirects(target_id)][-1]
            if page_id in external:
                fragments.setdefault(page_id, set()).update(fragment for *_, fragment in links)
        return fragments
