"""A site that leaves all it shows to its scripts, so that nothing of it was checked."""

from array import array
from collections.abc import Iterator

from crawlkit.checks.tasks.evidence import Evidence
from crawlkit.checks.tasks.task import Cause
from crawlkit.store.reader import shells


def empty_shells(evidence: Evidence) -> Iterator[Cause]:
    """Yield the pages that are unverified because they show nothing."""
    shell_ids = {url_id for url_id, _ in shells(evidence.database)}
    finding_ids = array("i", (each.id for each in evidence.findings(["unverified"]) if each.url_id in shell_ids))
    if evidence.options.render:
        advice = "If its scripts or data are on another host, crawl with `--check-external`"
        yield Cause("shells", "The site shows nothing, even in a browser", advice, finding_ids)
    else:
        yield Cause("shells", "The site shows nothing without scripts", "Crawl with `--render`", finding_ids)
