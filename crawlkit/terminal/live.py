"""The progress display for a terminal. No other module imports rich."""

from time import monotonic
from typing import TYPE_CHECKING

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from crawlkit.text import printable

if TYPE_CHECKING:
    from crawlkit.terminal.console import Tally

_LEAST_SECONDS = 0.2  # a rate over less time than this says nothing


class LiveDisplay:
    """Shows a progress bar and the latest URL, which vanish when the crawl ends."""

    def __init__(self, done_before: int) -> None:
        self._began = monotonic()
        self._done_before = done_before
        self._live = Live(console=Console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False)
        self._live.start()

    def update(self, tally: "Tally", fringe: int) -> None:
        seconds = monotonic() - self._began
        counts = Text.assemble(
            (f"{tally.done:,} done", "bold"),
            f"  {fringe:,} to go  ",
            (f"{tally.failed:,} failed", "red" if tally.failed else ""),
            (f"  {(tally.done - self._done_before) / max(seconds, _LEAST_SECONDS):,.0f}/s", "dim"),
            (f"  {int(seconds // 60)}:{int(seconds % 60):02}", "dim"),
        )
        row = Table.grid(padding=(0, 2))
        row.add_row(ProgressBar(total=tally.done + fringe or 1, completed=tally.done, width=24), counts)
        latest = Text(printable(tally.source), "dim", no_wrap=True, overflow="ellipsis")
        self._live.update(Group(row, latest), refresh=True)

    def close(self) -> None:
        self._live.stop()
