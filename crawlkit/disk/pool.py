"""Starting the processes that read a folder's pages."""

from importlib import import_module
from typing import TYPE_CHECKING

from crawlkit.inputs.host import FileHost
from crawlkit.options import Options

if TYPE_CHECKING:
    from crawlkit.workers.processes import Processes

_MOST_PROCESSES = 4  # unasked. The crawl's own process stores every page, and cannot keep more busy
_LEAST_SECONDS = 0.4  # of reading: some twice what a process takes to start


class FilePool:
    """The pool of a folder that is large enough to gain from one, or for which `workers` asks for one."""

    def __init__(self, options: Options, host: FileHost) -> None:
        self.processes: Processes | None = None
        self.size = 0
        self.notice: str | None = None  # why there is none after all
        if "workers" in options.given:
            self._start(options.workers - 1)
        elif not options.depends_on_order and host.takes_longer_than(_LEAST_SECONDS):
            self._start(None)

    def close(self) -> None:
        if self.processes:
            self.processes.kill()
            self.processes = None

    def _start(self, size: int | None) -> None:
        """Start so many processes, or one for each spare core."""
        from crawlkit.workers import processes

        if size is None:
            size = min(processes.spare_cores(), _MOST_PROCESSES)
        if size < 1:
            return
        try:
            if not processes.can_start_processes():
                raise OSError("sys.executable is not a Python interpreter")
            self.processes = processes.Processes(size)
        except OSError as error:
            cause = error.strerror or error
            self.notice = f"a process to read pages cannot be started ({cause}), so the crawl does without it"
            return
        self.size = size
        for _ in range(size):
            self.processes.submit(_get_ready)


def _get_ready() -> None:
    """Import the reader in a process of the pool, while the crawl's own process imports the rest."""
    import_module("crawlkit.disk.job")
