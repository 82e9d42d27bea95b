"""The spots at which a finding is mended, for the formats that point at a line."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from crawlkit.exporters.places import Places, at_line, link_words
from crawlkit.gate.gate import Gate
from crawlkit.options.files import REPOSITORY_URL
from crawlkit.store.results import Finding


class Spot(NamedTuple):
    page: str
    file: Path | None
    line: int | None  # in the file if there is one, and otherwise in the page
    message: str
    is_known: bool = False
    column: int | None = None

    def describe(self, finding: Finding) -> str:
        """A file that `crawlkit check` has checked goes by its path."""
        return f"{finding.url}: {self.message}".replace(REPOSITORY_URL, "")

    def __str__(self) -> str:
        if self.file is None:
            return at_line(self.page, self.line)
        return f"{self.file.as_posix()}:{self.line}" if self.line else self.file.as_posix()


def spots(gate: Gate, places: Places, finding_id: int, finding: Finding) -> Iterator[Spot]:
    """At least one, and those that the baseline lacks first."""
    listings, own_file = gate.listings, places.file_for(finding.url)
    is_known = gate.is_known(finding.kind, finding.is_new)
    if finding.kind == "bad_html":
        for line, message in listings.markup_errors(finding.url):
            yield Spot(finding.url, own_file, line, message, is_known)
    elif gate.kinds[finding.kind].place != "link" or not finding.found_on_count:
        yield Spot(finding.url, own_file, None, finding.message, is_known)
    else:
        seen = set()
        for is_new in (True, False):
            known = gate.is_known(finding.kind, is_new)
            for link in listings.referrers(finding_id, is_new):
                message = f"{finding.message} ({link_words(link)})"
                if not link.source:
                    yield Spot(link.url, places.file_for(link.url), link.line, message, known)
                elif link.source not in seen:  # a template's link is on many pages, but is mended once
                    seen.add(link.source)
                    yield Spot(link.url, Path(link.source.file), link.source.line, message, known, link.source.column)
