"""What the progress display counts."""

from dataclasses import dataclass

from crawlkit.urls.outcomes import Outcome


@dataclass(slots=True)
class Tally:
    """The crawl so far, and its latest page."""

    done: int = 0
    failed: int = 0
    source: str = ""
    found: int = 0
    new: int = 0

    def add(self, url: str, outcome: Outcome, found: int, new: int) -> None:
        self.done += 1
        self.failed += not 0 < outcome.status < 400
        self.source, self.found, self.new = url, found, new
