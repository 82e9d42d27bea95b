"""Processes on this machine, run by loky: nothing is forked, and the program's `__main__` is not imported again."""

import os
import signal
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from threading import Thread
from typing import Any, TypeVar

from crawlkit.workers.garbage import collect_seldom

T = TypeVar("T")

SECONDS_TO_LEAVE = 3.0


class Processes:
    """A loky executor whose processes end with this one, however it ends."""

    def __init__(self, count: int) -> None:
        """Start the processes. Raises `OSError` if the system does not allow it."""
        import loky
        import loky.backend

        # Without `pgrep`, loky cannot look for a process's children. It warns, and kills the process all the same.
        warnings.filterwarnings("ignore", "Failed to kill subprocesses", module="loky")
        context = loky.backend.get_context("loky")
        self._their_end, self._lifeline = context.Pipe(duplex=False)
        with _safe_path():
            try:
                self._executor = loky.ProcessPoolExecutor(
                    count, context=context, initializer=_set_up, initargs=(self._their_end,)
                )
            except NotImplementedError as error:  # the system has no semaphores
                raise OSError(str(error)) from None
            with _ctrl_c_held():
                self._executor.submit(os.getpid)  # the first task starts them all

    def submit(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        """Call a function in one of the processes. Once any has died, this and its future raise `BrokenExecutor`."""
        future: Future[T] = self._executor.submit(function, *arguments)
        return future

    def terminate(self) -> None:
        """Have each process send itself SIGTERM, and exit within `SECONDS_TO_LEAVE`."""
        self._lifeline.close()

    def kill(self) -> None:
        """Kill the processes, and wait until they are gone."""
        self._executor.shutdown(kill_workers=True)
        self._lifeline.close()
        self._their_end.close()


@contextmanager
def _safe_path() -> Iterator[None]:
    """Keep new interpreters from importing out of the working folder, which may be a stranger's repository.

    loky's `env` does not reach the helper processes that it starts, so this process's environment has to serve.
    """
    was_set = "PYTHONSAFEPATH" in os.environ
    os.environ.setdefault("PYTHONSAFEPATH", "1")
    try:
        yield
    finally:
        if not was_set:
            os.environ.pop("PYTHONSAFEPATH", None)


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """Hold Ctrl-C back inside. New processes inherit that, and so print no traceback if it comes while they start."""
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # loky would do so inside, which unblocks the signal
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _set_up(lifeline: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    if sys.platform == "win32":
        signal.signal(signal.SIGBREAK, signal.SIG_IGN)
    Thread(target=_exit_when_cut, args=(lifeline,), daemon=True).start()
    collect_seldom()


def _exit_when_cut(lifeline: Connection) -> None:
    """Exit when the parent's end of the pipe closes, which the system sees to even after `kill -9`."""
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    signal.raise_signal(signal.SIGTERM)
    time.sleep(SECONDS_TO_LEAVE)
    os._exit(0)
