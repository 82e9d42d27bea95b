"""Which links stand in a template. A template is known by what the site repeats."""

from collections.abc import Iterable

from crawlkit.store.database import Database
from crawlkit.store.topology import zeros
from crawlkit.urls.link import IN_ASIDE, IN_FOOTER, IN_HEADER, IN_NAV

# Of a link that is in several, such as a menu in the footer, the first is named.
_LANDMARKS = {IN_FOOTER: "footer", IN_HEADER: "header", IN_ASIDE: "sidebar", IN_NAV: "navigation"}
NO_LANDMARK = "template"
_NAMES = [None, *_LANDMARKS.values(), NO_LANDMARK]

# When the same link is taken for part of a template, by the number of pages that hold it.
_IN_A_LANDMARK = 3
_FEW_PAGES = 5  # if that is most of the site
_MANY_PAGES = 20
_MOST_OF_THE_SITE = 0.8

# A template repeats a link whole, or gives it a target for each page, as with "Edit this page" or a canonical.
# Each finding's links come with those of a template first, the most widespread of them leading.
_LINKS = f"""
    WITH place AS MATERIALIZED (
             SELECT g.id AS finding_id, source_id, flags & {sum(_LANDMARKS)} AS marks,
                    tag, text, iif(target_id, target_id || '#' || fragment, written) AS target
             FROM finding g CROSS JOIN referrer ON finding_id = g.id CROSS JOIN link ON link.id = link_id
             WHERE kind = :kind AND source_id > 0),
         alike AS (SELECT marks, tag, text FROM place WHERE text != '' OR tag = 'link' GROUP BY 1, 2, 3
                   HAVING count(DISTINCT source_id) >= iif(marks, :in_a_landmark, :alike)),
         same AS (SELECT marks, tag, text, target FROM place GROUP BY 1, 2, 3, 4
                  HAVING count(DISTINCT source_id) >= iif(marks, :in_a_landmark, :same))
    SELECT finding_id, marks, (marks, tag, text) IN alike OR (marks, tag, text, target) IN same
    FROM place GROUP BY finding_id, marks, tag, text, target ORDER BY 1, 3 DESC, count(*) DESC, 2 DESC"""


class Templates:
    """Which template holds each finding's links, if one does."""

    def __init__(self, database: Database, kinds: Iterable[str], id_limit: int, page_count: int) -> None:
        self._numbers = zeros(id_limit, "B")  # in `_NAMES`
        self.is_elsewhere_too = zeros(id_limit, "B")
        most = max(_FEW_PAGES, _MOST_OF_THE_SITE * page_count)
        sizes = {"in_a_landmark": _IN_A_LANDMARK, "alike": most, "same": min(_MANY_PAGES, most)}
        for kind in kinds:
            for finding_id, marks, is_repeated in database.execute(_LINKS, {"kind": kind, **sizes}):
                if not is_repeated:
                    self.is_elsewhere_too[finding_id] = True
                elif not self._numbers[finding_id]:
                    name = next((name for bit, name in _LANDMARKS.items() if marks & bit), NO_LANDMARK)
                    self._numbers[finding_id] = _NAMES.index(name)

    def of(self, finding_id: int) -> str | None:
        return _NAMES[self._numbers[finding_id]]
