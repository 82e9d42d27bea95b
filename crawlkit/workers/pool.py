"""The pool: processes on this machine that read pages, so that a crawl uses more than one core."""

import asyncio
import os
import sys
from collections.abc import Callable
from concurrent.futures import Future
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from crawlkit.core.notices import Notices

if TYPE_CHECKING:
    from crawlkit.workers.processes import Processes

T = TypeVar("T")


class Pool:
    """Does batches of jobs. If it cannot start, or a process dies, it says so and the crawl reads the pages itself.

    A job costs its sender ten times as much alone as in a batch of twenty.
    """

    def __init__(self, notices: Notices) -> None:
        self.size = 0  # of the processes that are at work
        self._notices = notices
        self._processes: Processes | None = None

    def start(self, size: int, module: str) -> None:
        """Start so many processes. They import the module of their jobs while the crawl goes on."""
        if size < 1:
            return
        from crawlkit.workers.processes import Processes  # a small crawl does without multiprocessing

        try:
            if not can_start_processes():
                raise OSError("sys.executable is not a Python interpreter")
            self._processes = Processes(size)
        except OSError as error:
            cause = error.strerror or error
            self._tell(f"a process to read pages cannot be started ({cause}), so the crawl does without it")
            return
        self.size = size
        for _ in range(size):
            self.submit(_get_ready, module)

    def submit(self, function: Callable[..., list[T]], *arguments: Any) -> Future[list[T]]:
        """Have one process call the function. Give the future to `results` once it is done."""
        try:
            if not self._processes:
                raise RuntimeError("the pool is closed")
            return self._processes.submit(function, *arguments)
        except RuntimeError as error:
            failed = Future[list[T]]()
            failed.set_exception(error)
            return failed

    def results(self, future: Future[list[T]] | asyncio.Future[list[T]], count: int) -> list[T | None]:
        """Return the results of a batch of `count` jobs. None stands for one that the caller must do itself."""
        try:
            return list(future.result())
        except RuntimeError:
            if self.size:
                self._tell("a process that reads pages has died; the crawl reads them itself, and nothing is lost")
                self.size = 0
            return [None] * count

    def close(self) -> None:
        """Kill the processes, which hold nothing that could be lost."""
        self.size = 0
        if self._processes:
            self._processes.kill()
            self._processes = None

    def _tell(self, message: str) -> None:
        self._notices.add(message, save=False)


def can_start_processes() -> bool:
    """Whether `sys.executable` is Python. In a frozen program, or a server that embeds Python, it is that program."""
    return not getattr(sys, "frozen", False) and Path(sys.executable or "").name.lower().startswith("python")


def spare_cores() -> int:
    """How many cores this process may use, beside the one that it runs on."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return cores - 1


def _get_ready(module: str) -> list[None]:
    import_module(module)
    return []
