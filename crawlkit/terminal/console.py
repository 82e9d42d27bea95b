"""Progress, notices and errors: a live display in a terminal, plain lines anywhere else."""

from __future__ import annotations

import logging
import sys
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, TextIO

from crawlkit.terminal.tally import Tally
from crawlkit.text import counted, printable

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

    from crawlkit.exporters.source import StoredCrawl
    from crawlkit.terminal.live import LiveDisplay

_SECONDS_BETWEEN_LINES = 10.0
_SECONDS_BETWEEN_VERBOSE_LINES = 3.0


class Console:
    def __init__(self, settings: BaseSettings, quiet: bool = False) -> None:
        self._quiet = quiet
        self._silent = settings.getbool("_CRAWLKIT_EMBEDDED")  # the Python API returns and raises instead
        self._log_file: str | None = settings.get("LOG_FILE")  # on scrapyd, the job's log
        to_stdout = any(str(uri) in ("-", "stdout:") for uri in settings.getdict("FEEDS"))
        self._results = sys.stderr if to_stdout else sys.stdout
        self._noticed: set[str] = set()
        self._live: LiveDisplay | None = None
        self._is_verbose = settings.get("LOG_LEVEL") in ("DEBUG", logging.DEBUG)
        self._next_line = monotonic() + (0 if self._is_verbose else _SECONDS_BETWEEN_LINES)

    def notice(self, message: str) -> None:
        if not (self._quiet or message in self._noticed):
            self._noticed.add(message)
            self._print(f"notice: {printable(message)}", sys.stderr)

    def error(self, message: str) -> None:
        if not self._silent:
            self._print(f"crawlkit: error: {printable(message)}", sys.stderr)

    def progress(self, tally: Tally, fringe: int, last: bool = False) -> None:
        if self._quiet:
            return
        if sys.stderr.isatty() and not self._log_file:
            self._show_live(tally, fringe, last)
        elif self._is_verbose:
            if tally.source and (monotonic() >= self._next_line or last):
                self._next_line = monotonic() + _SECONDS_BETWEEN_VERBOSE_LINES
                links = f"found={tally.found} (new={tally.new}, rejected={tally.found - tally.new})"
                self._print(f'fringe={fringe} {links} source="{printable(tally.source)}"', sys.stderr)
        elif monotonic() >= self._next_line and not last:
            self._next_line = monotonic() + _SECONDS_BETWEEN_LINES
            self._print(f"{counted(tally.done, 'URL')} done, {tally.failed:,} failed, {fringe:,} to go", sys.stderr)

    def summary(self, source: StoredCrawl, paths: list[Path], seconds: float) -> None:
        from crawlkit.auth import unapproved
        from crawlkit.core.ending import UNAPPROVED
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
        if self._live is None and not last:
            from crawlkit.terminal.live import LiveDisplay

            self._live = LiveDisplay(tally.done)
        if self._live and last:
            self._live.close()
            self._live = None
        elif self._live:
            self._live.update(tally, fringe)

    def _print(self, text: str, stream: TextIO) -> None:
        """A closed pipe, a full disk or a narrow encoding here must not cost the crawl its outputs."""
        stream = sys.stderr if self._live else stream  # which the live display has taken over
        encoding = getattr(stream, "encoding", None) or "utf-8"
        with suppress(OSError):
            print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
        if self._log_file:
            with suppress(OSError), Path(self._log_file).open("a", encoding="utf-8") as log:
                print(text, file=log)
