"""A part of a crawl's findings, for the exports."""

from collections.abc import Sequence
from typing import NamedTuple

from crawlkit.store.database import Database, dumps
from crawlkit.store.results import UNCOMPARED_KINDS


class Selection(NamedTuple):
    """The findings that an export is limited to."""

    kinds: Sequence[str] = ()  # none means every kind
    only_new: bool = False

    def includes(self, kind: str) -> bool:
        return not self.kinds or kind in self.kinds

    def describe(self) -> str | None:
        """Say what was selected, or return None if that is everything."""
        if not self.kinds and not self.only_new:
            return None
        kinds = f" of kind {', '.join(self.kinds)}" if self.kinds else ""
        return f"the {'new ' if self.only_new else ''}findings{kinds}"

    def copy_from(self, database: Database) -> Database:
        """Make a temporary copy of the crawl without the other findings, so that no export has to filter."""
        copy = database.snapshot()
        with copy.transaction():
            if self.kinds:
                for table in ("finding", "fixed_finding", "fixed_place"):
                    query = f"DELETE FROM {table} WHERE kind NOT IN (SELECT value FROM json_each(?))"
                    copy.execute(query, (dumps(self.kinds),))
            if self.only_new:  # what the baseline did not check stays, since it may fail the run
                compared = f"SELECT id FROM finding WHERE kind NOT IN ({UNCOMPARED_KINDS})"
                copy.execute(f"DELETE FROM referrer WHERE NOT is_new AND finding_id IN ({compared})")
                copy.execute(f"DELETE FROM finding WHERE NOT is_new AND id IN ({compared})")
                copy.execute(
                    "UPDATE finding SET found_on_count = (SELECT count(*) FROM referrer WHERE finding_id = id)"
                )
            copy.execute("DELETE FROM referrer WHERE finding_id NOT IN (SELECT id FROM finding)")
        return copy
