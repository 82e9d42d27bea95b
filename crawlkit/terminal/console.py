"""Progress, notices and errors: a live display in a terminal, plain lines anywhere else."""

from __future__ import annotations

import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, TextIO

from crawlkit.core.finish_reasons import UNAPPROVED
from crawlkit.text import counted, printable

if TYPE_CHECKING:
    from crawlkit.exporters.source import StoredCrawl
    from crawlkit.terminal.live import LiveDisplay
    from crawlkit.urls.outcomes import Outcome

_SECONDS_BETWEEN_LINES = 10.0
_SECONDS_BETWEEN_VERBOSE_LINES = 3.0


@dataclass(slots=True)
class Tally:
    """Counts the URLs of the crawl so far, and the links of its latest page."""

    done: int = 0
    failed: int = 0
    source: str = ""
    found: int = 0
    new: int = 0

    def add(self, url: str, outcome: Outcome, found: int, new: int) -> None:
        self.done += 1
        if not 0 < outcome.status < 400:
            self.failed += 1
        self.source = url
        self.found = found
        self.new = new


class Console:
    """Prints what a person sees of a crawl.

    `quiet` leaves only errors and warnings. `silent` hides those too, since the Python API returns and raises them.
    Every line also goes to `log_file`, which on scrapyd is the job's log. `results_to_stderr` keeps standard output
    free for a feed.
    """

    def __init__(
        self,
        quiet: bool = False,
        *,
        silent: bool = False,
        verbose: bool = False,
        log_file: str | None = None,
        results_to_stderr: bool = False,
    ) -> None:
        self._quiet = quiet
        self._silent = silent
        self._verbose = verbose
        self._log_file = log_file
        self._results = sys.stderr if results_to_stderr else sys.stdout
        self._noticed: set[str] = set()
        self._live: LiveDisplay | None = None
        self._next_line = monotonic() + (0 if verbose else _SECONDS_BETWEEN_LINES)

    def line(self, text: str) -> None:
        """Print a line of progress."""
        if not self._quiet:
            self._print(text, sys.stderr)

    def notice(self, message: str) -> None:
        """Print a notice, unless it has been printed before."""
        if message not in self._noticed:
            self._noticed.add(message)
            self.line(f"notice: {printable(message)}")

    def error(self, message: str) -> None:
        if not self._silent:
            self._print(f"crawlkit: error: {printable(message)}", sys.stderr)

    def progress(self, tally: Tally, fringe: int, last: bool = False) -> None:
        """Show how far the crawl is. `fringe` is the number of URLs that still wait."""
        if self._quiet:
            return
        is_due = monotonic() >= self._next_line
        if sys.stderr.isatty() and not self._log_file:
            self._show_live(tally, fringe, last)
        elif self._verbose:
            if tally.source and (is_due or last):
                self._next_line = monotonic() + _SECONDS_BETWEEN_VERBOSE_LINES
                links = f"found={tally.found} (new={tally.new}, rejected={tally.found - tally.new})"
                self.line(f'fringe={fringe} {links} source="{printable(tally.source)}"')
        elif is_due and not last:
            self._next_line = monotonic() + _SECONDS_BETWEEN_LINES
            self.line(f"{counted(tally.done, 'URL')} done, {tally.failed:,} failed, {fringe:,} to go")

    def summary(self, source: StoredCrawl, paths: list[Path], seconds: float) -> None:
        """Print how the crawl ended, what it found and which files it wrote."""
        from crawlkit.auth import unapproved
        from crawlkit.terminal.summary import closing_lines

        if not self._quiet:
            colour = self._results.isatty() and not self._log_file
            self._print("\n".join(closing_lines(source, paths, seconds, colour)), self._results)
        elif source.database.get("finish_reason") == UNAPPROVED and not self._silent:
            self._print("\n".join(map(printable, unapproved.advice(source.database, source.options))), sys.stderr)
        if failure := source.database.get("failure"):
            self.error(failure)
        if self._quiet and not self._silent:
            for warning in source.warnings:
                self._print(f"notice: {printable(warning)}", sys.stderr)

    def _show_live(self, tally: Tally, fringe: int, last: bool) -> None:
        if last:
            if self._live:
                self._live.close()
            self._live = None
            return
        if self._live is None:
            from crawlkit.terminal.live import LiveDisplay

            self._live = LiveDisplay(tally.done)
        self._live.update(tally, fringe)

    def _print(self, text: str, stream: TextIO) -> None:
        """Print without raising: a closed pipe, a full disk or a narrow encoding must not cost the outputs."""
        if self._live:
            stream = sys.stderr  # which the live display has taken over
        encoding = getattr(stream, "encoding", None) or "utf-8"
        with suppress(OSError):
            print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
        if self._log_file:
            with suppress(OSError), Path(self._log_file).open("a", encoding="utf-8") as log:
                print(text, file=log)
