"""Which pages each finding touches, and how much those pages count."""

from array import array
from collections.abc import Iterator
from typing import NamedTuple

from crawlkit.store.database import Database
from crawlkit.store.topology import zeros
from crawlkit.urls.link import IN_ASIDE, IN_FOOTER, IN_HEADER, IN_NAV

_LANDMARKS = IN_HEADER | IN_NAV | IN_FOOTER | IN_ASIDE
# A template repeats a link whole, or gives it a target for each page, as with "Edit this page" or a canonical.
_OCCURRENCES = f"""
    WITH place AS MATERIALIZED (
             SELECT DISTINCT g.id AS finding_id, source_id, flags & {_LANDMARKS} AS marks,
                    tag, text, iif(target_id, target_id, written) AS target
             FROM finding g CROSS JOIN referrer ON finding_id = g.id CROSS JOIN link ON link.id = link_id
             WHERE kind = :kind AND source_id > 0),
         alike AS (SELECT marks, tag, text FROM place WHERE text != '' OR tag = 'link' GROUP BY 1, 2, 3
                   HAVING count(DISTINCT source_id) >= iif(marks, :in_a_landmark, :alike)),
         same AS (SELECT marks, tag, text, target FROM place GROUP BY 1, 2, 3, 4
                  HAVING count(DISTINCT source_id) >= iif(marks, :in_a_landmark, :same))
    SELECT finding_id, source_id, marks,
           CASE WHEN (marks, tag, text) IN alike OR (marks, tag, text, target) IN same
                THEN count(*) OVER (PARTITION BY finding_id, marks, tag, text, target) ELSE 0 END
    FROM place ORDER BY 1, 4 DESC, 3 DESC"""


class Subject(NamedTuple):
    """A finding, and the URL that it is about."""

    finding_id: int
    is_new: bool
    url_id: int  # 0: it is not a URL that the crawl met
    is_page: bool


class Occurrence(NamedTuple):
    """A link to a finding, on one page."""

    finding_id: int
    page_id: int
    landmarks: int  # bits of `Link.flags`
    template_pages: int  # how many pages have the very same link to the finding; 0 if it is in no template


class TemplateSizes(NamedTuple):
    """How many pages must hold a link for it to be taken for part of a template."""

    in_a_landmark: int
    alike: float  # with its tag and text, whatever the target
    same: float


class WeightedPages:
    """A set of URL ids. Each weighs its link score plus 1, so that pages without a score are ranked by number."""

    def __init__(self, scores: "array[int]") -> None:
        self._scores = scores
        self._members = zeros(len(scores), "B")
        self.count = self.weight = 0

    def add(self, url_id: int) -> None:
        if not self._members[url_id]:
            self._members[url_id] = 1
            self.count += 1
            self.weight += 1 + self._scores[url_id]


class FindingRow(NamedTuple):
    """A finding as a task lists it."""

    url: str
    message: str
    suggestion: str | None
    is_new: bool
    found_on_count: int
    title: str | None  # this and the score are those of the page at `url`
    link_score: int | None


class Impact:
    """Reads what the findings of a stored crawl touch."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.page_count = int(database.value("SELECT total(is_html) FROM answer"))
        self.scores = zeros(int(database.value("SELECT coalesce(max(id), 0) FROM url")) + 1, "B")  # by URL id
        for url_id, score in database.execute("SELECT url_id, link_score FROM page_fact WHERE link_score"):
            self.scores[url_id] = score

    def weight_of_site(self) -> int:
        return len(self.scores) + sum(self.scores)

    def subjects(self, kind: str) -> Iterator[Subject]:
        query = """SELECT g.id, is_new, coalesce(u.id, 0), coalesce(is_html, 0) FROM finding g
                   LEFT JOIN url u ON u.url = g.url LEFT JOIN answer ON url_id = u.id WHERE kind = ? ORDER BY g.id"""
        return map(Subject._make, self._database.execute(query, (kind,)))

    def occurrences(self, kind: str, sizes: TemplateSizes) -> Iterator[Occurrence]:
        """Yield the links to a kind's findings by finding, those of its most widespread template first.

        A sitemap's entries are left out.
        """
        return map(Occurrence._make, self._database.execute(_OCCURRENCES, {"kind": kind, **sizes._asdict()}))

    def has_referrers(self, kind: str, elsewhere: bool = False) -> bool:
        """Whether a kind has referrers. With `elsewhere`, those on the finding's own page do not count."""
        query = """SELECT 1 FROM finding g CROSS JOIN referrer ON finding_id = g.id
                   LEFT JOIN url u ON u.id = source_id WHERE kind = ? AND (NOT ? OR u.url IS NOT g.url)"""
        return bool(self._database.value(query, kind, elsewhere))


def finding_row(database: Database, finding_id: int) -> FindingRow:
    query = """SELECT g.url, message, suggestion, is_new, found_on_count, title, link_score FROM finding g
               LEFT JOIN url u ON u.url = g.url LEFT JOIN answer a ON a.url_id = u.id
               LEFT JOIN page_fact f ON f.url_id = u.id WHERE g.id = ?"""
    return FindingRow._make(database.execute(query, (finding_id,)).fetchone())
