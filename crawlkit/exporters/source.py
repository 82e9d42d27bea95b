"""What every report is written from."""

import weakref
from functools import cached_property
from pathlib import Path

from crawlkit.checks import Check
from crawlkit.checks.kinds import KINDS
from crawlkit.exporters.adjacency import Adjacency
from crawlkit.inputs.kinds import input_of
from crawlkit.options import Options
from crawlkit.options.checks import chosen_checks
from crawlkit.store.database import Database, State
from crawlkit.store.masked_copy import masked_copy
from crawlkit.store.results import Results
from crawlkit.store.selection import Selection


class StoredCrawl:
    """An analysed crawl."""

    def __init__(self, database: Database, options: Options | None = None, selection: Selection | None = None) -> None:
        """`selection` says what `database` was reduced to, if it is such a copy."""
        self.selection = selection or Selection()
        self.database = database
        self.results = Results(database)
        self.options = options or Options.from_stored(database.get("options"))
        self.input = input_of(self.options)
        self.notices: list[str] = []  # what the reports have to say; the crawl's own are in the database
        self.warnings: list[str] = []  # those of them that `quiet` does not hide
        if database.get("first_format") == 1:
            later = ", ".join(sorted(kind for kind, check in KINDS.items() if check.group and not check.option))
            self.notices.append(
                f"an earlier crawlkit stored this crawl; word counts and these checks need a new one: {later}"
            )

    def warn(self, message: str) -> None:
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
        """Every kind, in the order of reports. A user's own is described in crawl.db, so its code is not needed."""
        custom = (Check(**description) for description in self.database.get("custom_checks", ()))
        return {check.kind: check for check in sorted([*KINDS.values(), *custom], key=Check.order)}

    @cached_property
    def checked(self) -> frozenset[str]:
        """The kinds that were looked for."""
        if stored := self.database.get("checked"):
            return frozenset(stored)
        chosen = frozenset(chosen_checks(self.options, with_custom=False))  # format 1 does not store them
        return chosen if self.options.compares_every_page else chosen - {"soft_404"}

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
        return Adjacency(self.results)
