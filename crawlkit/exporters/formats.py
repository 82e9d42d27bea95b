"""The formats of `crawlkit report --format`. Each module is imported when it is asked for."""

from importlib import import_module
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

if TYPE_CHECKING:
    from crawlkit.exporters.source import StoredCrawl


class Export(NamedTuple):
    """One file of a format, and the function that writes it."""

    file_name: str
    module: str  # under crawlkit.exporters
    function: str = "write"
    prints: bool = False  # it goes to standard output, unless --output names a place
    has_findings: bool = True

    def write(self, source: "StoredCrawl", file: BinaryIO) -> None:
        getattr(import_module(f"crawlkit.exporters.{self.module}"), self.function)(source.masked, file)


# Where only one file can be written, it is a format's first.
FORMATS = {
    "csv": [
        Export("findings.csv", "csv", "write_findings"),
        Export("urls.csv", "csv", "write_urls"),
    ],
    "xlsx": [Export("report.xlsx", "xlsx")],
    "junit": [Export("junit.xml", "junit")],
    "sarif": [Export("findings.sarif", "sarif")],
    "github": [Export("annotations.txt", "github", prints=True)],
    "baseline": [Export("baseline.txt", "baseline")],
    "markdown": [Export("report.md", "markdown")],
    "graphml": [Export("graph.graphml", "graphml", has_findings=False)],
    "dot": [Export("graph.dot", "dot", has_findings=False)],
    "llms": [
        Export("llms.txt", "content", "write_llms", has_findings=False),
        Export("llms-full.txt", "content", "write_llms_full", has_findings=False),
    ],
    "html": [Export("report.html", "html")],
}
