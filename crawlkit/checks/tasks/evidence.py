"""The record of a crawl, as the causes read it."""

import re
from array import array
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property
from heapq import nlargest
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from crawlkit import urls
from crawlkit.checks.check import Check
from crawlkit.checks.tasks.task import harm, quoted
from crawlkit.checks.tasks.templates import Templates
from crawlkit.options import Options
from crawlkit.store.database import dumps
from crawlkit.store.reader import CrawlReader
from crawlkit.store.results import Results
from crawlkit.store.scratch import in_order
from crawlkit.store.topology import zeros

GONE = (404, 410)
FEWEST_URLS = 3  # two URLs are alike by chance
_MOST_GROUPS = 20  # of one sort of cause. The findings of smaller groups are left to the other sorts
_FINDINGS = """SELECT g.id, kind, g.url, message, suggestion, g.internal, coalesce(u.id, 0), status, fault, title,
                      description, canonical
               FROM finding g LEFT JOIN url u ON u.url = g.url LEFT JOIN answer ON url_id = u.id"""


class Symptom(NamedTuple):
    """A finding, with the response of its URL."""

    id: int
    kind: str
    url: str
    message: str
    suggestion: str | None
    internal: bool
    url_id: int  # 0: it is not a URL that the crawl met
    status: int | None
    fault: str | None
    title: str | None
    description: str | None
    canonical: str | None

    @property
    def target(self) -> str:
        """The URL that is at fault. For a bad canonical, that is the one which the page names."""
        return self.canonical if self.kind == "bad_canonical" and self.canonical else self.url


class Group(NamedTuple):
    """Findings that have something in common."""

    key: str
    finding_ids: "array[int]"


class Evidence:
    """A crawl's findings and what is known about them. `is_taken` marks those that have their task."""

    def __init__(self, results: Results, options: Options, kinds: Mapping[str, Check], with_places: Collection[str]):
        self.results = results
        self.database = results.database
        self.reader = CrawlReader(self.database)
        self.options = options
        present = results.count_by_kind()
        self.kinds = {kind: check for kind, check in kinds.items() if kind in present}
        self.kinds_with_places = with_places
        self.is_taken = zeros(self.database.value("SELECT coalesce(max(id), 0) FROM finding") + 1, "B")
        base_url = self.database.get("base_url", "")
        self.home: str = self.database.get("moved", {}).get(base_url, base_url)

    def findings(self, kinds: Iterable[str], taken_too: bool = False) -> Iterator[Symptom]:
        """Yield the findings of these kinds that have no task yet, by kind and URL."""
        if wanted := [kind for kind in kinds if kind in self.kinds]:
            query = f"{_FINDINGS} WHERE kind IN (SELECT value FROM json_each(?)) ORDER BY g.id"
            for row in self.database.execute(query, (dumps(wanted),)):
                if taken_too or not self.is_taken[row[0]]:
                    yield Symptom._make(row)

    def with_ids(self, finding_ids: Iterable[int]) -> Iterator[Symptom]:
        query = f"{_FINDINGS} WHERE g.id IN (SELECT value FROM json_each(?)) ORDER BY g.id"
        return map(Symptom._make, self.database.execute(query, (dumps(list(finding_ids)),)))

    def first(self, finding_ids: "array[int]") -> Symptom:
        return next(self.with_ids(finding_ids[:1]))

    def groups(
        self, kinds: Iterable[str], key_of: Callable[[Symptom], str | None], fewest: int = FEWEST_URLS
    ) -> list[Group]:
        """Group the findings that have no task by a key, and give the largest groups of `fewest` URLs or more."""
        keyed = ((key, each.url, each.id) for each in self.findings(kinds) if (key := key_of(each)))
        return nlargest(_MOST_GROUPS, _gathered(keyed, fewest), key=lambda group: len(group.finding_ids))

    def short(self, url: str) -> str:
        """Give a URL without its origin, if that is the site's."""
        origin = urls.origin(self.home) if self.home else ""
        return url.removeprefix(origin) if origin and url.startswith(f"{origin}/") else url

    def name(self, url: str) -> str:
        """Name a URL in a task's text."""
        return quoted(self.short(url))

    def lead(self, finding_ids: Iterable[int]) -> Check:
        """Give the most harmful kind of some findings."""
        query = "SELECT DISTINCT kind FROM finding WHERE id IN (SELECT value FROM json_each(?))"
        kinds = self.database.execute(query, (dumps(list(finding_ids)),))
        return min((self.kinds[kind] for (kind,) in kinds), key=lambda check: (harm(check), check.order()))

    @cached_property
    def templates(self) -> Templates:
        return Templates(self.database, self.kinds_with_places, len(self.is_taken), self.page_count)

    @cached_property
    def page_count(self) -> int:
        return int(self.database.value("SELECT total(is_html) FROM answer"))


def is_address(url: str) -> bool:
    """Tell whether a finding's `url` is one. It may be a link as written, or whatever a user's check gave."""
    return bool(re.match(r"https?://[^/]+/", url))


def _gathered(keyed: Iterable[tuple[str, str, int]], fewest: int) -> Iterator[Group]:
    for key, rows in groupby(in_order(keyed, keys=2), itemgetter(0)):
        finding_ids = array("i")
        url_count = 0
        for _, of_one_url in groupby(rows, itemgetter(1)):
            finding_ids.extend(map(itemgetter(2), of_one_url))
            url_count += 1
        if url_count >= fewest:
            yield Group(key, finding_ids)
