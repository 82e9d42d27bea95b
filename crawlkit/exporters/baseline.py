"""baseline.txt: the findings as a file to commit, for the `baseline` option."""

from typing import BinaryIO

from crawlkit.exporters.source import StoredCrawl
from crawlkit.gate.baseline_file import baseline_lines
from crawlkit.gate.gate import why_unfinished
from crawlkit.history.earlier import start_origins
from crawlkit.history.setup import Setup


def write(source: StoredCrawl, file: BinaryIO) -> None:
    """Write the kind and URL of each finding, under comments that say what the crawl looked for."""
    if unfinished := why_unfinished(source):
        source.notices.append(f"the baseline may lack findings, since the crawl did not finish: {unfinished}")
    findings = ((finding.kind, finding.url) for _, finding in source.results.numbered_findings())
    setup = Setup.of(source.database)
    setup = setup._replace(kinds=frozenset(filter(source.selection.includes, setup.kinds)))
    file.writelines(f"{line}\n".encode() for line in baseline_lines(start_origins(source.database), setup, findings))
