"""Applying a stored crawl's edits, and saying what came of them."""

import sys
from collections.abc import Collection, Iterator
from pathlib import Path

from crawlkit.exporters.places import with_paths
from crawlkit.exporters.source import StoredCrawl
from crawlkit.fixing.patch import FileChange, Project, plan
from crawlkit.fixing.queries import Edit, stored_edits
from crawlkit.text import counted, printable


class Mending:
    """The changes that a crawl's edits make. With `write` they are made at once, and `guess` includes the guesses."""

    def __init__(self, source: StoredCrawl, write: bool, guess: bool) -> None:
        edits = stored_edits(source.database)
        project = Project.find(source.options.sources, Path(source.database.get("working_folder", "")), edits)
        planned, left = plan(edits, project, guess)
        self.changes: list[FileChange] = []
        for change in planned:
            try:
                if write:
                    change.write()
            except OSError as error:
                reason = f"the file cannot be written: {error.strerror}"
                left += [edit._replace(new=None, reason=reason) for edit in change.edits]
            else:
                self.changes.append(change)
        self.left = sorted(left, key=lambda edit: (edit.source.file, edit.start))
        self.has_failed = len(self.changes) < len(planned)
        self._was_written = write
        self._stored = set(edits)
        self._git_notes: list[str] = source.database.get("git_notes", [])

    def print_diff(self) -> None:
        """Print the diff: byte for byte, as a patch needs it, but for a terminal without control characters."""
        for change in self.changes:
            diff = change.diff()
            if sys.stdout.isatty():
                lines = diff.decode(errors="replace").replace("\r\n", "\n").expandtabs().split("\n")
                diff = "\n".join(map(printable, lines)).encode()
            sys.stdout.buffer.write(diff)
        sys.stdout.buffer.flush()

    def outcome(self, flag: str) -> str:
        """Say how much was mended, or how much `flag` would mend."""
        if not self.changes:
            return "Nothing to mend"
        edits = [edit for change in self.changes for edit in change.edits]
        amount = f"{counted(len(edits), 'link')} in {counted(len(self.changes), 'file')}"
        if guessed := sum(edit.is_guess for edit in edits):
            amount += f", {guessed:,} by a guess"
        return f"Mended {amount}" if self._was_written else f"{flag} would mend {amount}"

    def closing_lines(self, notices: Collection[str]) -> Iterator[str]:
        """Yield what `crawlkit check` adds to its findings and `notices`: the edits that failed, and the outcome."""
        for edit in self.left:
            if edit not in self._stored:
                yield printable(f"Not mended: {with_paths(describe(edit))}")
        for note in self._git_notes:
            if note not in notices:
                yield printable(f"Note: {note}")
        yield self.outcome("--fix")


def describe(edit: Edit) -> str:
    """Say where a link stands that was left, and why."""
    return f"{edit.source}: {edit.old.decode(errors='replace')}: {edit.reason}"
