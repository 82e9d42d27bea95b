"""The formats of `crawlkit report --format`. Each module is imported when it is asked for."""

from importlib import import_module
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

if TYPE_CHECKING:
    from crawlkit.reports.source import Source


class Export(NamedTuple):
    file_name: str
    module: str  # under crawlkit.reports
    function: str = "write"

    def write(self, source: "Source", file: BinaryIO) -> None:
        getattr(import_module(f"crawlkit.reports.{self.module}"), self.function)(source, file)


# Where only one file can be written, it is a format's first.
FORMATS = {
    "csv": [
        Export("findings.csv", "exports.csv", "write_findings"),
        Export("urls.csv", "exports.csv", "write_urls"),
    ],
    "junit": [Export("junit.xml", "exports.junit")],
    "sarif": [Export("findings.sarif", "exports.sarif")],
    "markdown": [Export("report.md", "exports.markdown")],
    "graphml": [Export("graph.graphml", "exports.graphml")],
    "dot": [Export("graph.dot", "exports.dot")],
    "html": [Export("report.html", "html")],
}
