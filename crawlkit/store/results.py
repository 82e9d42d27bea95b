"""Reading what the checks concluded: the findings, their referrers, and the crawl's totals."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

from crawlkit.store.database import Database
from crawlkit.store.topology import Topology

FOUND_ON_LIMIT = 1000
# The kinds that the baseline did not check, as a subquery. Their findings are neither new nor known.
UNCOMPARED_KINDS = "SELECT kinds.value FROM meta, json_each(meta.value) kinds WHERE meta.key = 'uncompared_kinds'"
PAGE_FACTS = ("why_not_indexable", "words", "linking_pages", "link_score")


@dataclass(frozen=True, slots=True)
class Source:
    """Where a link was written. Line and column count from 1."""

    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True, slots=True)
class Referrer:
    """A place where a link stands."""

    url: str
    text: str
    tag: str
    line: int | None
    written: str | None
    source: Source | None


@dataclass(frozen=True, slots=True)
class Finding:
    """Something to fix: one line of findings.jsonl."""

    kind: str
    url: str
    message: str
    found_on: list[Referrer]
    found_on_count: int
    suggestion: str | None
    internal: bool
    is_new: bool
    in_grace: bool = False


class Results:
    """The queries on an analysed crawl that several features share. Rows are streamed, never gathered."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._execute = database.execute

    @cached_property
    def topology(self) -> Topology:
        return Topology(self.database)

    def resource_count(self) -> int:
        return int(self.database.value("SELECT count(*) FROM answer"))

    def pending_count(self) -> int:
        """Count the URLs that were neither requested nor skipped."""
        query = "SELECT count(*) FROM url WHERE skipped ISNULL AND id NOT IN (SELECT url_id FROM answer)"
        return int(self.database.value(query))

    def count_by_reason(self) -> dict[str, int]:
        return dict(self._execute("SELECT skipped, count(*) FROM url WHERE skipped NOTNULL GROUP BY 1 ORDER BY 1"))

    def count_by_kind(self) -> dict[str, int]:
        return dict(self._execute("SELECT kind, count(*) FROM finding GROUP BY 1 ORDER BY 1"))

    def uncompared_kinds(self) -> set[str]:
        """Return the kinds that the baseline did not check."""
        return set(self.database.get("uncompared_kinds", ()))

    def baseline_differences(self) -> list[str]:
        """Say how the baseline's options and checks differ from this crawl's, in sentences."""
        return list(self.database.get("baseline_differences", ()))

    def finding_groups(self) -> list[tuple[str, bool, bool, bool, int]]:
        """Return kind, whether in scope, whether new, whether in grace, and how many findings are all four."""
        query = "SELECT kind, internal, is_new, in_grace, count(*) FROM finding GROUP BY 1, 2, 3, 4"
        return self._execute(query).fetchall()

    def findings(self, kind: str | None = None, referrers: int = FOUND_ON_LIMIT) -> Iterator[Finding]:
        """Yield the findings by kind and then by URL, each with its first `referrers` referrers."""
        for finding_id, finding in self.numbered_findings(kind):
            if finding.found_on_count:
                finding.found_on.extend(islice(self.referrers(finding_id), referrers))
            yield finding

    def numbered_findings(self, kind: str | None = None) -> Iterator[tuple[int, Finding]]:
        """Yield the findings in the same order, each with the id that `referrers` takes. `found_on` is left empty."""
        query = """SELECT id, kind, url, message, found_on_count, suggestion, internal, is_new, in_grace FROM finding
                   WHERE :kind ISNULL OR kind = :kind ORDER BY id"""
        for finding_id, its_kind, url, message, count, suggestion, *flags in self._execute(query, {"kind": kind}):
            yield finding_id, Finding(its_kind, url, message, [], count, suggestion, *map(bool, flags))

    def referrers(self, finding_id: int, new: bool | None = None) -> Iterator[Referrer]:
        """Yield all of a finding's referrers, or only those that the baseline lacks, or only those that it has."""
        query = """SELECT coalesce(u.url, s.url), coalesce(text, ''), coalesce(tag, 'sitemap'), line, written,
                          file, source_line, source_column
                   FROM referrer LEFT JOIN referrer_source USING (finding_id, position)
                   LEFT JOIN url u ON u.id = source_id LEFT JOIN side_file s ON s.id = -source_id
                   LEFT JOIN link f ON f.id = link_id
                   WHERE finding_id = ? AND is_new = coalesce(?, is_new) ORDER BY position"""
        for url, text, tag, line, written, file, source_line, column in self._execute(query, (finding_id, new)):
            source = Source(file, source_line, column) if file else None
            yield Referrer(url, text, tag, line, written, source)

    def referrers_new_first(self, finding_id: int) -> Iterator[Referrer]:
        return chain(self.referrers(finding_id, new=True), self.referrers(finding_id, new=False))
