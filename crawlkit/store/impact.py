"""Which pages each finding touches, and how much those pages count."""

from array import array
from collections.abc import Collection, Iterator
from typing import NamedTuple

import orjson

from crawlkit.links.link import IN_ASIDE, IN_FOOTER, IN_HEADER, IN_NAV
from crawlkit.store.database import Database


class Subject(NamedTuple):
    """A finding, and the URL that it is about."""

    finding_id: int
    is_new: bool
    url_id: int  # 0: it is not a URL that the crawl met
    is_page: bool


class SameLinks(NamedTuple):
    """The links to one finding that look alike, and the pages that hold them."""

    finding_id: int
    landmarks: int  # bits of `Link.flags`
    tag: str
    text: str
    target: int | str  # a URL id, or a malformed link as written
    page_ids: "array[int]"


class FindingRow(NamedTuple):
    url: str
    message: str
    suggestion: str | None
    is_new: bool
    found_on_count: int
    title: str | None  # this and the score are those of the page at `url`
    link_score: int | None


class Impact:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.page_count = int(database.value("SELECT total(is_html) FROM answer"))
        self._scores = array("f", [0]) * (int(database.value("SELECT coalesce(max(id), 0) FROM url")) + 1)
        for url_id, score in database.execute("SELECT url_id, link_score FROM page_fact WHERE link_score"):
            self._scores[url_id] = score

    def weight(self, url_ids: Collection[int]) -> float:
        """Their link scores added up. Each also counts 1, so that pages without a score are ranked by number."""
        return len(url_ids) + sum(map(self._scores.__getitem__, url_ids))

    def weight_of_site(self) -> float:
        return self.weight(range(len(self._scores)))

    def subjects(self, kind: str) -> Iterator[Subject]:
        query = """SELECT g.id, is_new, coalesce(u.id, 0), coalesce(is_html, 0) FROM finding g
                   LEFT JOIN url u ON u.url = g.url LEFT JOIN answer ON url_id = u.id WHERE kind = ? ORDER BY g.id"""
        return map(Subject._make, self._database.execute(query, (kind,)))

    def links(self, kind: str) -> Iterator[SameLinks]:
        """Those on pages: a sitemap's entries are left out."""
        query = f"""SELECT g.id, flags & {IN_HEADER | IN_NAV | IN_FOOTER | IN_ASIDE}, tag, text,
                           iif(target_id, target_id, written), json_group_array(DISTINCT source_id)
                    FROM finding g CROSS JOIN referrer ON finding_id = g.id CROSS JOIN link ON link.id = link_id
                    WHERE kind = ? AND source_id > 0 GROUP BY 1, 2, 3, 4, 5"""
        for finding_id, landmarks, tag, text, target, page_ids in self._database.execute(query, (kind,)):
            yield SameLinks(finding_id, landmarks, tag, text, target, array("i", orjson.loads(page_ids)))

    def has_referrers(self, kind: str, elsewhere: bool = False) -> bool:
        """With `elsewhere`, those on the finding's own page do not count."""
        query = """SELECT 1 FROM finding g CROSS JOIN referrer ON finding_id = g.id
                   LEFT JOIN url u ON u.id = source_id WHERE kind = ? AND (NOT ? OR u.url IS NOT g.url)"""
        return bool(self._database.value(query, kind, elsewhere))


def finding_row(database: Database, finding_id: int) -> FindingRow:
    query = """SELECT g.url, message, suggestion, is_new, found_on_count, title, link_score FROM finding g
               LEFT JOIN url u ON u.url = g.url LEFT JOIN answer a ON a.url_id = u.id
               LEFT JOIN page_fact f ON f.url_id = u.id WHERE g.id = ?"""
    return FindingRow._make(database.execute(query, (finding_id,)).fetchone())
