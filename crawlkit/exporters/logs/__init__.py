"""The eight logs, on the console and as CSV and XML files."""

from pathlib import Path
from typing import TextIO

from crawlkit.exporters.files import atomic
from crawlkit.exporters.logs.formats import CsvFormat, FileFormat, XmlFormat, show
from crawlkit.exporters.logs.rotation import add_newest
from crawlkit.exporters.logs.tables import LOGS
from crawlkit.exporters.source import StoredCrawl

__all__ = ["write_all"]


def write_all(source: StoredCrawl, console: TextIO) -> list[Path]:
    """Write the logs that the options ask for. Call it after the reports, whose notices `other` holds."""
    options = source.options
    folder = Path(options.log_dir) if options.log_dir else source.folder / "logs"
    logs = [log for log in LOGS if log.name in options.logs]
    formats: list[FileFormat] = [CsvFormat(options.csv_separator), XmlFormat()]
    written = []
    for log in logs:
        for format in (format for format in formats if format.name in options.log_formats):
            path = folder / f"{log.name}.{format.name}"
            if options.log_rewrite:
                with atomic(path) as file:
                    format.write(log, log.rows(source), file)
            else:
                path = add_newest(path, options.log_keep, log, format, log.rows(source))
            written.append(path)
    if "console" in options.log_formats:
        for log in logs:
            show(log, log.rows(source), console)
    return written
