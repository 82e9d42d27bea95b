"""baseline.txt: the findings as a file to commit, for the `baseline` option."""

from typing import BinaryIO

from crawlkit.exporters.source import StoredCrawl
from crawlkit.gate.baseline_file import baseline_lines
from crawlkit.gate.gate import why_unfinished
from crawlkit.history.comparison import start_origins
from crawlkit.history.setup import Setup
from crawlkit.store.listings import Listings


def write(source: StoredCrawl, file: BinaryIO) -> None:
    if unfinished := why_unfinished(source):
        source.notices.append(f"the baseline may lack findings, since the crawl did not finish: {unfinished}")
    findings = ((finding.kind, finding.url) for _, finding in Listings(source.database).findings())
    setup = Setup.of(source.database)
    setup = setup._replace(kinds=frozenset(filter(source.selection.includes, setup.kinds)))
    file.writelines(f"{line}\n".encode() for line in baseline_lines(start_origins(source.database), setup, findings))
