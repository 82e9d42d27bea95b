"""Which findings the CI formats show as failures."""

from collections import Counter
from collections.abc import Iterator
from enum import Enum

from crawlkit.core.ending import fails
from crawlkit.exporters.source import StoredCrawl
from crawlkit.store.database import State
from crawlkit.store.listings import Listings
from crawlkit.store.results import Finding

# For a crawl without `fail_on`. A test report in which a dead link passes would mislead.
USUAL_FAILURES = ("broken", "bad_url", "missing_anchor", "soft_404", "trap", "wrong_redirect", "unverified:internal")


class Verdict(Enum):
    FAILING = "failing"
    OTHER = "other"  # not known, but in grace or not of a kind that fails
    KNOWN = "known"  # the baseline has it


class Gate:
    def __init__(self, source: StoredCrawl) -> None:
        self.listings = Listings(source.database)
        self.kinds, self._checked = source.kinds, set(filter(source.selection.includes, source.checked))
        self._options = source.options.model_copy(update={"fail_on": source.options.fail_on or USUAL_FAILURES})
        self.uncompared = source.results.uncompared_kinds()
        self.counts: Counter[tuple[str, Verdict]] = Counter()
        for kind, internal, is_new, in_grace, count in self.listings.finding_groups():
            self.counts[kind, self._verdict(kind, internal, is_new, in_grace)] += count

    def total(self, verdict: Verdict) -> int:
        return sum(self.counts[kind, verdict] for kind in self.kinds)

    def count(self, kind: str) -> int:
        return sum(self.counts[kind, verdict] for verdict in Verdict)

    def is_known(self, kind: str, is_new: bool) -> bool:
        """Whether the baseline has a finding, or one of its places. It has none of a kind that it did not check."""
        return not is_new and kind not in self.uncompared

    def uncompared_total(self) -> int:
        return sum(map(self.count, self.uncompared))

    def watches(self, kind: str) -> bool:
        return kind in self._checked and fails(self._options, kind, True)

    def findings(self, kind: str, verdict: Verdict) -> Iterator[tuple[int, Finding]]:
        if self.counts[kind, verdict]:
            for finding_id, finding in self.listings.findings(kind):
                if self._verdict(kind, finding.internal, finding.is_new, finding.in_grace) is verdict:
                    yield finding_id, finding

    def with_verdict(self, verdict: Verdict) -> Iterator[tuple[int, Finding]]:
        return (found for kind in self.kinds for found in self.findings(kind, verdict))

    def _verdict(self, kind: str, internal: bool, is_new: bool, in_grace: bool) -> Verdict:
        if self.is_known(kind, is_new):
            return Verdict.KNOWN
        return Verdict.FAILING if fails(self._options, kind, internal) and not in_grace else Verdict.OTHER


def why_unfinished(source: StoredCrawl) -> str | None:
    """What keeps an absence of findings from meaning that all is well."""
    if source.state is State.FINISHED:
        return None
    return str(source.database.get("failure") or "it was interrupted")
