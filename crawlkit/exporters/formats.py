"""The formats of `crawlkit report --format`. Each module is imported when it is asked for."""

from importlib import import_module
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

if TYPE_CHECKING:
    from crawlkit.exporters.source import StoredCrawl


class Export(NamedTuple):
    file_name: str
    module: str  # under crawlkit.exporters
    function: str = "write"

    def write(self, source: "StoredCrawl", file: BinaryIO) -> None:
        getattr(import_module(f"crawlkit.exporters.{self.module}"), self.function)(source, file)


# Where only one file can be written, it is a format's first.
FORMATS = {
    "csv": [
        Export("findings.csv", "csv", "write_findings"),
        Export("urls.csv", "csv", "write_urls"),
    ],
    "junit": [Export("junit.xml", "junit")],
    "sarif": [Export("findings.sarif", "sarif")],
    "markdown": [Export("report.md", "markdown")],
    "graphml": [Export("graph.graphml", "graphml")],
    "dot": [Export("graph.dot", "dot")],
    "html": [Export("report.html", "html")],
}
