"""What every output is written from."""

import weakref
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from crawlkit.checks import Check
from crawlkit.checks.kinds import kinds_of
from crawlkit.exporters.adjacency import Adjacency
from crawlkit.exporters.masked_copy import masked_copy
from crawlkit.exporters.selection import Selection
from crawlkit.inputs.kinds import input_of
from crawlkit.options import Options
from crawlkit.store.database import Database, State
from crawlkit.store.results import Results

if TYPE_CHECKING:
    from crawlkit.checks.tasks import Task


class StoredCrawl:
    """A crawl in its database, with its options and what the outputs have to say about it.

    `selection` says what `database` was reduced to, if it is such a copy.
    """

    def __init__(self, database: Database, options: Options | None = None, selection: Selection | None = None) -> None:
        self.database = database
        self.options = options or Options.from_stored(database.get("options"))
        self.selection = selection or Selection()
        self.results = Results(database)
        self.input = input_of(self.options)
        self.notices: list[str] = []  # what the outputs have to say; the crawl's own are in the database
        self.warnings: list[str] = []  # those of them that `quiet` does not hide

    def warn(self, message: str) -> None:
        """Add a notice that is shown even with `quiet`."""
        self.notices.append(message)
        self.warnings.append(message)

    @property
    def folder(self) -> Path:
        return self.database.path.parent

    @property
    def state(self) -> State:
        return State(self.database.get("state"))

    @property
    def base_url(self) -> str:
        """The first start URL."""
        return str(self.database.get("base_url", ""))

    @property
    def home_url(self) -> str:
        """Where the first start URL's redirects end."""
        return str(self.database.get("moved", {}).get(self.base_url, self.base_url))

    @cached_property
    def kinds(self) -> dict[str, Check]:
        """Every kind, the user's own too, in the order of reports."""
        return kinds_of(self.database)

    @cached_property
    def checked(self) -> frozenset[str]:
        """The kinds that were looked for."""
        return frozenset(self.database.get("checked", ()))

    @cached_property
    def kinds_with_places(self) -> frozenset[str]:
        """The kinds whose referrers are where to edit, and not just links to a faulty page."""
        query = """SELECT 1 FROM finding g CROSS JOIN referrer ON finding_id = g.id
                   LEFT JOIN url u ON u.id = source_id WHERE kind = ? AND (NOT ? OR u.url IS NOT g.url)"""

        def has_places(kind: str) -> bool:
            if not self.database.value(query, kind, False):
                return False
            return self.kinds[kind].place in ("link", "sitemap") or not self.database.value(query, kind, True)

        return frozenset(filter(has_places, self.results.count_by_kind()))

    @cached_property
    def tasks(self) -> "list[Task]":
        """The causes of the findings, the one to mend first leading."""
        if not self.database.value("SELECT 1 FROM finding"):
            return []
        from crawlkit.checks.tasks.evidence import Evidence
        from crawlkit.checks.tasks.ranking import ranked_tasks

        return ranked_tasks(Evidence(self.results, self.options, self.kinds, self.kinds_with_places))

    def fixed(self) -> Iterator[tuple[str, str, str]]:
        """Yield kind, URL and former message of each finding that was fixed since the baseline."""
        return self.database.execute("SELECT kind, url, message FROM fixed_finding ORDER BY kind, url")

    def fixed_count(self) -> int:
        return int(self.database.value("SELECT count(*) FROM fixed_finding"))

    @property
    def masked(self) -> "StoredCrawl":
        """The crawl as it is when first asked for, with the secrets in its URLs masked. Outputs are written from it."""
        return self._masked_copy or self

    @cached_property
    def _masked_copy(self) -> "StoredCrawl | None":
        copy = masked_copy(self.database)
        if copy is None:
            return None
        crawl = StoredCrawl(copy, self.options, self.selection)
        crawl.notices = self.notices
        weakref.finalize(crawl, copy.close)
        return crawl

    @cached_property
    def adjacency(self) -> Adjacency:
        return Adjacency(self.results.topology)
